//! Compiles a whole script: its globals, functions and states.

use super::super::program::{DEFAULT_STATE, Op, Program, Routine, Slot, State};
use super::super::table;
use super::super::value::{Type, Value};
use super::calls::{Signature, parameter_list};
use super::emitter::{Emitter, Label};
use super::operands::{Operand, Place};
use super::syntax::{Function, Name, Source, Variable};
use super::{Position, Result, suggestion};
use std::collections::{HashMap, HashSet};
use std::hash::{Hash, Hasher};
use std::mem;

const MAX_OVERLOADS: usize = 32;
/// How long a chain of constants may be in which each names a later one.
const CONSTANT_PASSES: usize = 8;

#[derive(Default)]
pub struct Compiler<'a> {
    pub code: Emitter,
    pub constants: Vec<Value>,
    pub folded_bytes: usize,
    /// For each name, the innermost last.
    pub variables: HashMap<&'a str, Vec<Operand>>,
    /// In order, so that a scope can take its own back.
    pub declared: Vec<&'a str>,
    pub functions: HashMap<&'a str, Vec<Signature>>,
    pub states: HashMap<&'a str, u16>,
    pub labels: HashMap<&'a str, Label>,
    pub breaks: Option<Label>,
    pub continues: Option<Label>,
    pub result: Option<Type>,
    pub reachable: bool,
    pub reads_late: bool,
    /// Whether an error is final, and so worth the search for a similar name.
    explains: bool,
    routines: Vec<Routine>,
}

pub fn program(source: &Source, digest: [u8; 16]) -> Result<Program> {
    let mut compiler = Compiler { reads_late: source.reads_late, ..Compiler::default() };
    let mut order: Vec<_> = source.states.iter().collect();
    order.sort_by_key(|(name, _)| name.text != "default");
    compiler.name_states(order.iter().map(|(name, _)| *name))?;
    compiler.name_functions(&source.functions)?;
    let globals = compiler.globals(&source.globals)?;
    for function in &source.functions {
        compiler.function(function)?;
    }
    let states = order
        .iter()
        .map(|(name, handlers)| compiler.state(*name, handlers))
        .collect::<Result<Vec<_>>>()?;

    let Compiler { routines, constants, .. } = compiler;
    let fingerprint = fingerprint(&routines);
    Ok(Program { routines, states, globals, constants, digest, fingerprint })
}

/// It is stored, so it depends on neither the table's order nor a hash that may change.
fn fingerprint(routines: &[Routine]) -> u64 {
    let hasher = &mut crc32fast::Hasher::new();
    for routine in routines {
        for op in &routine.code {
            if let Op::Library(result, arguments, index) = *op {
                let function = &table::functions()[usize::from(index)];
                (result, arguments, function.name, &function.parameters).hash(hasher);
            } else {
                op.hash(hasher);
            }
        }
        (&routine.operands, &routine.registers).hash(hasher);
    }
    hasher.finish()
}

fn twice<T>(sort: &str, name: Name) -> Result<T> {
    name.at.fail(format!("the {sort} `{}` is declared twice", name.text))
}

impl<'a> Compiler<'a> {
    pub fn declare(&mut self, name: &'a str, operand: Operand) {
        self.variables.entry(name).or_default().push(operand);
        self.declared.push(name);
    }

    pub fn suggestion<'n>(&self, name: &str, known: impl Iterator<Item = &'n str>) -> String {
        if self.explains { suggestion(name, known) } else { String::new() }
    }

    fn name_states(&mut self, names: impl Iterator<Item = Name<'a>>) -> Result<()> {
        for (index, name) in names.enumerate() {
            if self.states.insert(name.text, self.code.index(index)).is_some() {
                return twice("state", name);
            }
        }
        if self.states.get("default") != Some(&DEFAULT_STATE) {
            return Position::START.fail("the script has no `default` state");
        }
        Ok(())
    }

    /// Their routines follow the initialiser's.
    fn name_functions(&mut self, functions: &[Function<'a>]) -> Result<()> {
        for (place, function) in functions.iter().enumerate() {
            let parameters: Vec<_> =
                function.parameters.iter().map(|(kind, _)| kind.stored()).collect();
            let overloads = self.functions.entry(function.name.text).or_default();
            if overloads.iter().any(|overload| overload.parameters == parameters) {
                return twice("function", function.name);
            } else if overloads.len() == MAX_OVERLOADS {
                return function
                    .name
                    .at
                    .fail(format!("at most {MAX_OVERLOADS} functions may share a name"));
            }
            overloads.push(Signature {
                index: self.code.index(place + 1),
                parameters,
                result: function.result,
            });
        }
        Ok(())
    }

    /// Every global is in scope everywhere, and is blank until its turn to be set.
    fn globals(&mut self, variables: &[Variable<'a>]) -> Result<Vec<Type>> {
        let (mut types, mut values, mut constants, mut names) =
            (Vec::new(), Vec::new(), Vec::new(), HashSet::new());
        for variable in variables {
            let (Variable::Typed(_, name, _) | Variable::Constant(name, _)) = variable;
            if !names.insert(name.text) {
                return twice("variable", *name);
            }
            match variable {
                Variable::Constant(_, value) => constants.push((name.text, value)),
                Variable::Typed(kind, _, value) => {
                    let global = Operand::new(
                        *kind,
                        Place::Variable(Slot::Global(self.code.index(types.len()))),
                    );
                    types.push(kind.stored());
                    values.extend(value.as_ref().map(|value| (global.clone(), value)));
                    self.declare(name.text, global);
                }
            }
        }
        for pass in 1..=CONSTANT_PASSES {
            for (name, value) in mem::take(&mut constants) {
                self.explains = pass == CONSTANT_PASSES;
                match self.constant(value) {
                    Ok(constant) => self.declare(name, constant),
                    Err(_) if pass < CONSTANT_PASSES => constants.push((name, value)),
                    Err(error) => return Err(error),
                }
            }
        }
        self.explains = true;
        for (global, value) in values {
            self.code.start_statement();
            self.initialise(&global, Some(value), value.at)?;
        }
        self.finish_routine(Position::START)?;
        Ok(types)
    }

    fn state(&mut self, name: Name, functions: &[Function<'a>]) -> Result<State> {
        let mut handlers = vec![None; table::events().len()];
        for function in functions {
            let Name { text, at } = function.name;
            let Some(event) = table::event(text) else {
                let known = table::events().iter().map(|event| event.name);
                return at.fail(format!("there is no event `{text}`{}", suggestion(text, known)));
            };
            // A handler may leave out parameters from the end.
            let wanted =
                event.parameters.iter().take(function.parameters.len()).map(|kind| kind.stored());
            if !wanted.eq(function.parameters.iter().map(|(kind, _)| kind.stored())) {
                return at.fail(format!(
                    "the event `{text}` takes {}",
                    parameter_list(&event.parameters)
                ));
            }
            if handlers[event.index].replace(self.code.index(self.routines.len())).is_some() {
                return twice("event", function.name);
            }
            self.function(function)?;
        }
        Ok(State { name: name.text.into(), handlers })
    }

    fn function(&mut self, function: &Function<'a>) -> Result<()> {
        (self.result, self.reachable, self.code.line) =
            (function.result, true, function.name.at.line);
        self.scoped(|this| {
            let mut names = HashSet::new();
            for &(kind, name) in &function.parameters {
                if !names.insert(name.text) {
                    return twice("parameter", name);
                }
                let slot = this.code.variable(kind);
                this.code.routine.parameters.push(slot);
                this.declare(name.text, Operand::new(kind, Place::Variable(slot)));
            }
            this.block(&function.body)
        })?;
        let Name { text, at } = function.name;
        if let Some(kind) = function.result.filter(|_| self.reachable) {
            return at.fail(format!("`{text}` can reach its end without returning {kind}"));
        }
        self.finish_routine(at)
    }

    fn finish_routine(&mut self, at: Position) -> Result<()> {
        self.code.emit(Op::Return(None));
        let code = mem::take(&mut self.code);
        if code.overflowed {
            return at.fail(format!(
                "the script has over {} variables, constants or functions",
                u16::MAX
            ));
        }
        let routine =
            code.finish().ok_or_else(|| at.error("a jump here leads into code that never runs"))?;
        self.routines.push(routine);
        Ok(())
    }
}
