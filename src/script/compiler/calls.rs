//! Picks the function that a call means, among the script's own and then the library's.

use super::super::library::Implementation;
use super::super::program::Op;
use super::super::table;
use super::super::value::Type;
use super::declarations::Compiler;
use super::operands::{Flavour, Operand, Place};
use super::syntax::Expression;
use super::{Position, Result};

#[derive(Clone)]
pub struct Signature {
    pub index: u16,
    pub parameters: Vec<Type>,
    pub result: Option<Type>,
}

/// The overload of exactly these types, or else the only one to which they convert.
fn choose(
    overloads: &[Signature],
    arguments: &[Operand],
    name: &str,
    at: Position,
) -> Result<Option<Signature>> {
    let matching = |accepts: fn(&Operand, Type) -> bool| {
        overloads.iter().filter(move |overload| {
            overload.parameters.len() == arguments.len()
                && arguments
                    .iter()
                    .zip(&overload.parameters)
                    .all(|(argument, kind)| accepts(argument, *kind))
        })
    };
    let is_exact = |argument: &Operand, kind: Type| {
        argument.kind.stored() == kind.stored()
            && matches!(argument.flavour, Flavour::Plain | Flavour::Truth)
    };
    if let Some(exact) = matching(is_exact).next() {
        return Ok(Some(exact.clone()));
    }
    let mut possible = matching(Operand::fits);
    match (possible.next(), possible.next()) {
        (_, Some(_)) => at.fail(format!("more than one `{name}` takes these arguments; cast them")),
        (only, None) => Ok(only.cloned()),
    }
}

pub fn parameter_list(types: &[Type]) -> String {
    format!("({})", types.iter().map(|kind| kind.name()).collect::<Vec<_>>().join(", "))
}

impl<'a> Compiler<'a> {
    pub fn call(
        &mut self,
        name: &str,
        parts: &[Expression<'a>],
        at: Position,
    ) -> Result<Option<Operand>> {
        let arguments =
            parts.iter().map(|part| self.expression(part)).collect::<Result<Vec<_>>>()?;
        self.code.line = at.line;
        let (signature, is_own) = self.resolve(name, &arguments, at)?;
        let library = table::functions().get(usize::from(signature.index)).filter(|_| !is_own);
        let changed = match (library.map(|function| function.implementation), arguments.first()) {
            (
                Some(Implementation::InPlace(_)),
                Some(&Operand { kind: Type::List, place: Place::Variable(slot), .. }),
            ) => Some(slot),
            _ => None,
        };
        let pairs = arguments.into_iter().zip(&signature.parameters);
        let arguments = pairs
            .map(|(argument, kind)| self.convert(argument, *kind, at))
            .collect::<Result<_>>()?;
        let arguments = self.slots(arguments);
        let op = |to| {
            if is_own {
                Op::Call(to, arguments, signature.index)
            } else {
                Op::Library(to, arguments, signature.index)
            }
        };
        if signature.result.is_none() {
            self.code.emit(op(changed));
        }
        Ok(signature.result.map(|kind| self.compute(kind, |to| op(Some(to)))))
    }

    /// Also whether the function is the script's own.
    fn resolve(
        &self,
        name: &str,
        arguments: &[Operand],
        at: Position,
    ) -> Result<(Signature, bool)> {
        let own = self.functions.get(name).map_or(&[][..], Vec::as_slice);
        if let Some(signature) = choose(own, arguments, name, at)? {
            return Ok((signature, true));
        }
        let library = table::overloads(name).iter().map(|function| Signature {
            index: function.index,
            parameters: function.parameters.clone(),
            result: function.result,
        });
        let library: Vec<_> = library.collect();
        if let Some(signature) = choose(&library, arguments, name, at)? {
            return Ok((signature, false));
        }
        let wanted: Vec<_> = own
            .iter()
            .chain(&library)
            .map(|overload| parameter_list(&overload.parameters))
            .collect();
        if wanted.is_empty() {
            let known = self
                .functions
                .keys()
                .copied()
                .chain(table::functions().iter().map(|function| function.name));
            return at
                .fail(format!("there is no function `{name}`{}", self.suggestion(name, known)));
        }
        let given: Vec<_> = arguments.iter().map(Operand::type_name).collect();
        at.fail(format!(
            "`{name}` takes {}, but is given ({})",
            wanted.join(" or "),
            given.join(", ")
        ))
    }
}
