//! JSON as OpenSimulator reads and writes it: keys keep their order, and single quotes, comments
//! and raw line breaks in strings are accepted. That is why serde_json does not serve.

use std::collections::HashMap;
use std::fmt::{self, Display, Write};

pub const MAX_DEPTH: usize = 100;

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Json {
    #[default]
    Null,
    Boolean(bool),
    Integer(i64),
    Float(f64),
    String(String),
    Array(Vec<Self>),
    Object(Vec<(String, Self)>),
}

pub fn parse(text: &str) -> Option<Json> {
    let mut reader = Reader(text);
    let json = reader.value(0)?;
    reader.skip_blanks();
    reader.0.is_empty().then_some(json)
}

struct Reader<'a>(&'a str);

impl Reader<'_> {
    fn skip_blanks(&mut self) {
        loop {
            self.0 = self.0.trim_ascii_start();
            let end = match self.0.get(..2) {
                Some("//") => "\n",
                Some("/*") => "*/",
                _ => return,
            };
            self.0 = self.0[2..].split_once(end).map_or("", |(_, rest)| rest);
        }
    }

    fn eat(&mut self, word: &str) -> bool {
        self.skip_blanks();
        self.0.strip_prefix(word).inspect(|rest| self.0 = rest).is_some()
    }

    fn items(&mut self, close: &str, mut item: impl FnMut(&mut Self) -> Option<()>) -> Option<()> {
        let mut is_first = true;
        while !self.eat(close) {
            (std::mem::take(&mut is_first) || self.eat(",")).then(|| item(self))??;
        }
        Some(())
    }

    fn value(&mut self, depth: usize) -> Option<Json> {
        if depth > MAX_DEPTH {
            None
        } else if self.eat("[") {
            let mut items = Vec::new();
            self.items("]", |reader| reader.value(depth + 1).map(|item| items.push(item)))?;
            Some(Json::Array(items))
        } else if self.eat("{") {
            let (mut members, mut places) = (Vec::new(), HashMap::new());
            self.items("}", |reader| {
                let key = reader.string().filter(|_| reader.eat(":"))?;
                let place = *places.entry(key.clone()).or_insert(members.len());
                if place == members.len() {
                    members.push((key, Json::Null));
                }
                reader.value(depth + 1).map(|value| members[place].1 = value)
            })?;
            Some(Json::Object(members))
        } else if self.0.starts_with(['"', '\'']) {
            self.string().map(Json::String)
        } else {
            let words = [
                ("null", Json::Null),
                ("true", Json::Boolean(true)),
                ("false", Json::Boolean(false)),
            ];
            words
                .into_iter()
                .find(|(word, _)| self.eat(word))
                .map(|(_, json)| json)
                .or_else(|| self.number())
        }
    }

    fn number(&mut self) -> Option<Json> {
        let length = self.0.bytes().take_while(|byte| b"0123456789+-.eE".contains(byte)).count();
        let (text, rest) = self.0.split_at(length);
        self.0 = rest;
        let float = serde_json::from_str(text).ok()?;
        Some(text.parse().map_or(Json::Float(float), Json::Integer))
    }

    fn string(&mut self) -> Option<String> {
        self.skip_blanks();
        let mut characters = self.0.chars();
        let quote = characters.next().filter(|quote| matches!(quote, '"' | '\''))?;
        let mut units = Vec::new();
        loop {
            let character = match characters.next()? {
                '\\' => match characters.next()? {
                    'u' => {
                        units.push((0..4).try_fold(0, |unit, _| {
                            Some(unit * 16 + characters.next()?.to_digit(16)? as u16)
                        })?);
                        continue;
                    }
                    same @ ('"' | '\'' | '\\' | '/') => same,
                    letter => ESCAPES.iter().find(|(_, known)| *known == letter)?.0,
                },
                character if character == quote => break,
                character => character,
            };
            units.extend_from_slice(character.encode_utf16(&mut [0; 2]));
        }
        self.0 = characters.as_str();
        Some(String::from_utf16_lossy(&units))
    }
}

const ESCAPES: [(char, char); 7] = [
    ('"', '"'),
    ('\\', '\\'),
    ('\u{8}', 'b'),
    ('\t', 't'),
    ('\n', 'n'),
    ('\u{c}', 'f'),
    ('\r', 'r'),
];

/// `is_plain` says which characters need no `\u` escape.
pub fn quote(text: &str, is_plain: fn(char) -> bool) -> String {
    let mut quoted = String::from('"');
    for character in text.chars() {
        if let Some((_, letter)) = ESCAPES.iter().find(|(known, _)| *known == character) {
            quoted.extend(['\\', *letter]);
        } else if is_plain(character) {
            quoted.push(character);
        } else {
            for unit in character.encode_utf16(&mut [0; 2]) {
                let _ = write!(quoted, "\\u{unit:04X}");
            }
        }
    }
    quoted + "\""
}

/// A finite number in as few digits as tell it apart, in .NET's notation.
pub fn shortest(number: f64) -> String {
    let scientific = format!("{number:e}");
    match scientific
        .split_once('e')
        .and_then(|(digits, exponent)| Some((digits, exponent.parse::<i32>().ok()?)))
    {
        Some((digits, exponent)) if !(-5 < exponent && exponent < 17) => {
            format!("{digits}E{exponent:+03}")
        }
        _ => number.to_string(),
    }
}

impl Display for Json {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let string = |text| quote(text, |character| (' '..='~').contains(&character));
        let comma = |index| if index == 0 { "" } else { "," };
        match self {
            Self::Null => f.write_str("null"),
            Self::Boolean(truth) => write!(f, "{truth}"),
            Self::Integer(number) => write!(f, "{number}"),
            Self::Float(number) => {
                let text = shortest(*number);
                write!(f, "{text}{}", if text.contains(['.', 'E']) { "" } else { ".0" })
            }
            Self::String(text) => f.write_str(&string(text)),
            Self::Array(items) => {
                f.write_str("[")?;
                items
                    .iter()
                    .enumerate()
                    .try_for_each(|(index, item)| write!(f, "{}{item}", comma(index)))?;
                f.write_str("]")
            }
            Self::Object(members) => {
                f.write_str("{")?;
                for (index, (key, value)) in members.iter().enumerate() {
                    write!(f, "{}{}:{value}", comma(index), string(key))?;
                }
                f.write_str("}")
            }
        }
    }
}
