//! Cuts source into tokens, and follows the `yoption` lines that switch keywords on.

use super::super::value::Type;
use super::{Position, Result};
use std::collections::HashSet;
use std::fmt;

const MAX_NAME_BYTES: usize = 255;

const KEYWORDS: [&str; 9] =
    ["default", "do", "else", "for", "if", "jump", "return", "state", "while"];
const FLOW_KEYWORDS: [&str; 5] = ["break", "case", "constant", "continue", "switch"];
/// YEngine's extensions that are not supported: each one's option, and the words that begin a use.
const UNSUPPORTED: [(&str, &[&str]); 4] = [
    ("trycatch", &["try", "throw", "exception", "scriptexception"]),
    ("arrays", &["array", "foreach", "object", "undef"]),
    ("objects", &["class", "delegate", "interface", "new", "partial", "typedef"]),
    ("chars", &["char"]),
];
/// The longer before the shorter.
const SYMBOLS: &str = "... &&& ||| <<= >>= <= >= == != ++ -- && || += &= -= *= /= %= |= ^= << >> \
                       ~ ! @ % ^ & * ( ) - + = { } [ ] ; : < > , . ? / |";

#[derive(Clone, Debug, PartialEq)]
pub enum Token<'a> {
    Name(&'a str),
    /// Punctuation or a keyword.
    Symbol(&'a str),
    Type(Type),
    Integer(i32),
    Float(f64),
    Text(String),
    Character(char),
    End,
}

impl fmt::Display for Token<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Name(text) | Self::Symbol(text) => write!(f, "`{text}`"),
            Self::Type(kind) => write!(f, "`{kind}`"),
            Self::Integer(_) | Self::Float(_) => f.write_str("a number"),
            Self::Text(_) => f.write_str("a string"),
            Self::Character(_) => f.write_str("a character"),
            Self::End => f.write_str("the end of the script"),
        }
    }
}

struct Lexer<'a> {
    rest: &'a str,
    at: Position,
    tokens: Vec<(Token<'a>, Position)>,
    options: HashSet<String>,
    /// A lone CR ends a line only in a file that has no LF.
    line_end: char,
}

pub struct Tokens<'a> {
    /// The last is [`Token::End`].
    pub tokens: Vec<(Token<'a>, Position)>,
    pub reads_late: bool,
}

pub fn tokens(source: &str) -> Result<Tokens<'_>> {
    let rest = source.strip_prefix('\u{feff}').unwrap_or(source);
    let line_end = if rest.contains('\n') { '\n' } else { '\r' };
    check_language(rest)?;
    let mut lexer =
        Lexer { rest, at: Position::START, tokens: Vec::new(), options: HashSet::new(), line_end };
    loop {
        lexer.skip_blanks();
        let at = lexer.at;
        match lexer.token()? {
            Token::End => {
                lexer.tokens.push((Token::End, at));
                return Ok(Tokens {
                    reads_late: lexer.options.contains("norighttoleft"),
                    tokens: lexer.tokens,
                });
            }
            Token::Symbol(";") if lexer.option() => {}
            token => lexer.tokens.push((token, at)),
        }
    }
}

/// A first line such as `//XEngine:lsl` picks an engine and a language. The engine makes no
/// difference here.
fn check_language(source: &str) -> Result<()> {
    let first =
        source.strip_prefix("//").and_then(|rest| rest.split(['\n', '\r']).next()?.split_once(':'));
    match first.map(|(engine, language)| (engine.trim(), language.trim())) {
        Some(("MRM", _)) => Position::START.fail("this is a C# region module, not LSL"),
        Some(("YEngine", language))
            if language.len() > 1 && !language.eq_ignore_ascii_case("lsl") =>
        {
            Position::START.fail("the first line asks for a language other than LSL")
        }
        _ => Ok(()),
    }
}

impl<'a> Lexer<'a> {
    fn take(&mut self, bytes: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(bytes);
        for character in taken.chars() {
            if character == self.line_end {
                self.at = Position { line: self.at.line + 1, column: 1 };
            } else {
                self.at.column += 1;
            }
        }
        self.rest = rest;
        taken
    }

    fn take_while(&mut self, wanted: impl Fn(char) -> bool) -> &'a str {
        self.take(self.rest.find(|character| !wanted(character)).unwrap_or(self.rest.len()))
    }

    fn skip_blanks(&mut self) {
        loop {
            self.take_while(|character| character <= ' ');
            // A preprocessor leaves lines such as `# 12 "file"`.
            let marker = self.rest.strip_prefix('#').map(|rest| rest.trim_start_matches(' '));
            if self.rest.starts_with("//") || marker.is_some_and(starts_with_digit) {
                self.take(self.rest.find(self.line_end).unwrap_or(self.rest.len()));
            } else if let Some(comment) = self.rest.strip_prefix("/*") {
                self.take(comment.find("*/").map_or(self.rest.len(), |end| end + 4));
            } else {
                return;
            }
        }
    }

    fn token(&mut self) -> Result<Token<'a>> {
        let at = self.at;
        let Some(first) = self.rest.chars().next() else { return Ok(Token::End) };
        let dollars = self.has("dollarsigns");
        let in_name = |c: char| c.is_ascii_alphanumeric() || c == '_' || (dollars && c == '$');
        if starts_with_digit(self.rest.strip_prefix('.').unwrap_or(self.rest)) {
            self.number()
        } else if first == '"' {
            self.quoted(first, "    ").map(Token::Text)
        } else if first == '\'' {
            let character = self.quoted(first, "\t")?.parse().map(Token::Character);
            character.or_else(|_| {
                at.fail("single quotes hold one character; a string needs double quotes")
            })
        } else if in_name(first) {
            let word = self.take_while(in_name);
            self.word(word, at)
        } else if let Some(symbol) = SYMBOLS.split(' ').find(|symbol| self.rest.starts_with(symbol))
        {
            Ok(Token::Symbol(self.take(symbol.len())))
        } else {
            at.fail(match first {
                '\u{a0}' => {
                    "a non-breaking space (U+00A0) stands here; use an ordinary space".into()
                }
                '“' | '”' => "a curly quote stands here; use a straight one".into(),
                '#' => "a `#` directive needs the viewer's preprocessor".into(),
                '\u{fffd}' => "the text here is not UTF-8".into(),
                _ => format!(
                    "the character {first:?} (U+{:04X}) cannot stand here",
                    u32::from(first)
                ),
            })
        }
    }

    fn word(&self, word: &'a str, at: Position) -> Result<Token<'a>> {
        let name = if word == "quaternion" { "rotation" } else { word };
        if word.len() > MAX_NAME_BYTES {
            at.fail(format!("a name may have {MAX_NAME_BYTES} characters at most"))
        } else if let Some(kind) = Type::ALL.into_iter().find(|kind| kind.name() == name) {
            Ok(Token::Type(kind))
        } else if KEYWORDS.contains(&word)
            || (FLOW_KEYWORDS.contains(&word) && self.has("advflowctl"))
        {
            Ok(Token::Symbol(word))
        } else if let Some((option, _)) =
            UNSUPPORTED.iter().find(|(option, words)| words.contains(&word) && self.has(option))
        {
            at.fail(format!(
                "`{word}` belongs to YEngine's option `{option}`, which is not supported"
            ))
        } else {
            Ok(Token::Name(word))
        }
    }

    fn has(&self, option: &str) -> bool {
        self.options.contains(option) || self.options.contains("allowall")
    }

    /// At a semicolon: takes back the tokens before it, if they were an option.
    fn option(&mut self) -> bool {
        let (length, options) = match self.tokens[..] {
            [.., (Token::Name(word), _)] if word.eq_ignore_ascii_case("yoptions") => {
                (1, vec!["advflowctl", "trycatch"])
            }
            [.., (Token::Name(word), _), (Token::Name(option), _)]
                if word.eq_ignore_ascii_case("yoption") =>
            {
                (2, vec![option])
            }
            _ => return false,
        };
        self.options.extend(options.into_iter().map(str::to_ascii_lowercase));
        self.tokens.truncate(self.tokens.len() - length);
        true
    }

    fn quoted(&mut self, quote: char, tab: &str) -> Result<String> {
        let mut text = String::new();
        let mut characters = self.rest.char_indices().skip(1);
        while let Some((offset, character)) = characters.next() {
            match character {
                '\\' => match characters.next() {
                    Some((_, 'n')) => text.push('\n'),
                    Some((_, 't')) => text.push_str(tab),
                    escaped => text.extend(escaped.map(|(_, character)| character)),
                },
                _ if character == quote => {
                    self.take(offset + 1);
                    return Ok(text);
                }
                _ => text.push(character),
            }
        }
        self.at.fail("this quote is never closed")
    }

    fn number(&mut self) -> Result<Token<'a>> {
        let at = self.at;
        let integer = |digits, radix| match u32::from_str_radix(digits, radix) {
            Ok(number) => Ok(Token::Integer(number.cast_signed())),
            Err(_) => at.fail("this is not an integer of 32 bits"),
        };
        if self.rest.starts_with("0x") || self.rest.starts_with("0X") {
            self.take(2);
            return integer(self.take_while(|digit| digit.is_ascii_hexdigit()), 16);
        }
        let digits = self.take_while(|digit| digit.is_ascii_digit() || digit == '.');
        if digits.matches('.').count() > 1 {
            return at.fail("this number has more than one decimal point");
        }
        let mut exponent = 0;
        if self.rest.starts_with(['e', 'E']) {
            self.take(1);
            let sign = self.take(self.rest.starts_with(['+', '-']).into());
            let size = self.take_while(|digit| digit.is_ascii_digit()).parse::<i16>();
            exponent = i32::from(
                size.or_else(|_| at.fail("this number's exponent is missing or too large"))?,
            );
            exponent *= if sign == "-" { -1 } else { 1 };
        } else if !digits.contains('.') {
            return integer(digits, 10);
        }
        self.take(self.rest.starts_with(['f', 'F']).into());
        Ok(Token::Float(float(digits, exponent)))
    }
}

fn starts_with_digit(text: &str) -> bool {
    text.starts_with(|character: char| character.is_ascii_digit())
}

/// YEngine scales by one power of ten after another, which can leave the last bit off. Scripts
/// that truncate or compare such a number see that.
fn float(digits: &str, mut exponent: i32) -> f64 {
    exponent -= digits.split_once('.').map_or(0, |(_, decimals)| decimals.len() as i32);
    let mut whole = 0u64;
    for digit in digits.chars().filter_map(|digit| digit.to_digit(10)) {
        match whole.checked_mul(10).and_then(|tens| tens.checked_add(digit.into())) {
            Some(more) => whole = more,
            None => exponent += 1,
        }
    }
    let (mut number, mut power) = (whole as f64, 10.0);
    for bit in 0..u32::BITS {
        if whole != 0 && exponent.unsigned_abs() >> bit & 1 == 1 {
            number = if exponent < 0 { number / power } else { number * power };
        }
        power *= power;
    }
    number
}
