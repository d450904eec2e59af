//! As much of .NET's binary serialisation (MS-NRBF) as classes and arrays of numbers need.

use std::collections::HashMap;
use std::rc::Rc;

const MAX_DEPTH: usize = 8;
/// Of one class. They are searched one by one.
const MAX_MEMBERS: i32 = 64;

const HEADER: u8 = 0;
const CLASS_BY_ID: u8 = 1;
const SYSTEM_CLASS: u8 = 4;
const CLASS: u8 = 5;
const ARRAY: u8 = 7;
const REFERENCE: u8 = 9;
const NULL: u8 = 10;
const END: u8 = 11;
const LIBRARY: u8 = 12;

/// Each with its name and, if it is a bare number, the code of its type.
type Members<'a> = Rc<[(&'a [u8], Option<u8>)]>;

pub enum Node<'a> {
    Null,
    Number(f64),
    Reference(i32),
    Class(Members<'a>, Vec<Node<'a>>),
    Array(Vec<Node<'a>>),
}

impl Node<'_> {
    /// Always finite.
    pub fn number(&self) -> Option<f64> {
        if let Self::Number(number) = *self { number.is_finite().then_some(number) } else { None }
    }
}

pub struct Stream<'a> {
    rest: &'a [u8],
    root: i32,
    classes: HashMap<i32, Members<'a>>,
    objects: HashMap<i32, Node<'a>>,
}

impl<'a> Stream<'a> {
    pub fn read(bytes: &'a [u8]) -> Option<Self> {
        let rest = bytes.strip_prefix(&[HEADER])?;
        let mut stream = Self { rest, root: 0, classes: HashMap::new(), objects: HashMap::new() };
        stream.root = stream.integer()?;
        stream.bytes::<12>()?;
        while stream.rest.first()? != &END {
            let (id, node) = stream.record(0)?;
            stream.objects.insert(id, node);
        }
        Some(stream)
    }

    pub fn root(&self) -> Option<&Node<'a>> {
        self.objects.get(&self.root)
    }

    /// Follows the names of members.
    pub fn at<'s>(&'s self, from: &'s Node<'a>, path: &[&str]) -> Option<&'s Node<'a>> {
        path.iter().try_fold(from, |node, name| {
            let Node::Class(members, values) = node else { return None };
            match values.get(members.iter().position(|it| it.0 == name.as_bytes())?)? {
                Node::Reference(id) => self.objects.get(id),
                value => Some(value),
            }
        })
    }

    fn bytes<const N: usize>(&mut self) -> Option<[u8; N]> {
        self.rest.split_off(..N)?.try_into().ok()
    }

    fn byte(&mut self) -> Option<u8> {
        self.rest.split_off_first().copied()
    }

    fn integer(&mut self) -> Option<i32> {
        self.bytes().map(i32::from_le_bytes)
    }

    /// Its length comes first, seven bits to a byte.
    fn text(&mut self) -> Option<&'a [u8]> {
        let mut length = 0;
        for shift in [0, 7, 14] {
            let byte = self.byte()?;
            length |= usize::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return self.rest.split_off(..length);
            }
        }
        None
    }

    /// Gives its id too.
    fn record(&mut self, depth: usize) -> Option<(i32, Node<'a>)> {
        let mut kind = self.byte().filter(|_| depth < MAX_DEPTH)?;
        while kind == LIBRARY {
            self.integer()?;
            self.text()?;
            kind = self.byte()?;
        }
        let id = if kind == NULL { 0 } else { self.integer()? };
        let members = match kind {
            NULL => return Some((id, Node::Null)),
            REFERENCE => return Some((0, Node::Reference(id))),
            ARRAY => return Some((id, self.array(depth)?)),
            CLASS_BY_ID => self.integer().and_then(|like| self.classes.get(&like).cloned())?,
            CLASS | SYSTEM_CLASS => self.class(id, kind == CLASS)?,
            _ => return None,
        };
        let values = members.iter().map(|&(_, number)| self.value(number, depth));
        let values = values.collect::<Option<_>>()?;
        Some((id, Node::Class(members, values)))
    }

    fn class(&mut self, id: i32, has_library: bool) -> Option<Members<'a>> {
        self.text()?;
        let count = self.integer().filter(|&count| count <= MAX_MEMBERS)?;
        let names: Vec<_> = (0..count).map(|_| self.text()).collect::<Option<_>>()?;
        let kinds = names.iter().zip(self.rest.split_off(..names.len())?);
        let members = kinds.map(|(&name, &kind)| Some((name, self.type_of(kind)?)));
        let members: Members = members.collect::<Option<_>>()?;
        if has_library {
            self.integer()?;
        }
        self.classes.insert(id, members.clone());
        Some(members)
    }

    /// Reads what more is said of a type, and gives the code of a bare number.
    fn type_of(&mut self, kind: u8) -> Option<Option<u8>> {
        match kind {
            0 => self.byte().map(Some),
            3 => self.text().map(|_| None),
            4 => self.text().and_then(|_| self.integer()).map(|_| None),
            _ => None,
        }
    }

    /// Of one dimension, counted from zero.
    fn array(&mut self, depth: usize) -> Option<Node<'a>> {
        self.bytes().filter(|&form| form == [0, 1, 0, 0, 0])?;
        let (length, kind) = (self.integer()?, self.byte()?);
        let number = self.type_of(kind)?;
        (0..length).map(|_| self.value(number, depth)).collect::<Option<_>>().map(Node::Array)
    }

    fn value(&mut self, number: Option<u8>, depth: usize) -> Option<Node<'a>> {
        Some(Node::Number(match number {
            None => return Some(self.record(depth + 1)?.1),
            Some(1) => self.byte()?.into(),
            Some(6) => f64::from_le_bytes(self.bytes()?),
            Some(8) => self.integer()?.into(),
            Some(11) => f32::from_le_bytes(self.bytes()?).into(),
            Some(_) => return None,
        }))
    }
}
