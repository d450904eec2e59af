//! An avatar's first and last name.

use std::fmt;
use std::str::FromStr;

/// The longest first or last name, in characters. OpenSimulator's tables hold as many.
pub const MAX_NAME_CHARS: usize = 64;

/// Keeps the letter case that it was given, and compares without regard to it.
#[derive(Clone, Debug)]
pub struct AvatarName {
    first: String,
    last: String,
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum BadName {
    #[error("a name is two words, a first and a last name, such as \"Ada Lake\"")]
    NotTwoWords,
    #[error("a first or last name has at most {MAX_NAME_CHARS} characters")]
    TooLong,
    #[error("a name cannot hold {0:?}")]
    Character(char),
}

impl AvatarName {
    pub fn new(first: &str, last: &str) -> Result<Self, BadName> {
        Ok(Self { first: checked(first)?, last: checked(last)? })
    }

    /// A grid may hold names that we would not give out. Their bearers still come and own things.
    pub fn from_grid(first: &str, last: &str) -> Result<Self, BadName> {
        let is_unfit = |it: char| it.is_whitespace() || it.is_control() || ".@:\"".contains(it);
        let [first, last] = [first, last].map(|word| word.trim().replace(is_unfit, "_"));
        Self::new(&first, &last)
    }

    pub fn first(&self) -> &str {
        &self.first
    }

    pub fn last(&self) -> &str {
        &self.last
    }

    /// The same text for all spellings of one name.
    pub fn key(&self) -> String {
        self.to_string().to_lowercase()
    }
}

fn checked(word: &str) -> Result<String, BadName> {
    let word = word.trim();
    if word.is_empty() || word.contains(char::is_whitespace) {
        return Err(BadName::NotTwoWords);
    }
    if word.chars().count() > MAX_NAME_CHARS {
        return Err(BadName::TooLong);
    }
    // Viewers split what is typed at '.' and '@', and grids mark visitors with those and ':'.
    match word.chars().find(|&c| c.is_control() || ".@:\"\u{feff}".contains(c)) {
        Some(character) => Err(BadName::Character(character)),
        None => Ok(word.to_owned()),
    }
}

impl FromStr for AvatarName {
    type Err = BadName;

    fn from_str(name: &str) -> Result<Self, BadName> {
        let (first, last) =
            name.trim().split_once(char::is_whitespace).ok_or(BadName::NotTwoWords)?;
        Self::new(first, last)
    }
}

impl PartialEq for AvatarName {
    fn eq(&self, other: &Self) -> bool {
        self.key() == other.key()
    }
}

impl Eq for AvatarName {}

impl fmt::Display for AvatarName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.first, self.last)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn case_and_spacing_do_not_make_another_name() {
        let name: AvatarName = "  Åsa \t O'Lake\r\n".parse().unwrap();
        assert_eq!(name.to_string(), "Åsa O'Lake");
        assert_eq!(name, AvatarName::new("åSA", "o'lake").unwrap());
        assert_ne!(name, AvatarName::new("Asa", "O'Lake").unwrap());
    }

    #[test]
    fn names_that_a_viewer_cannot_send_are_refused() {
        let refusal = |name: &str| name.parse::<AvatarName>().unwrap_err();
        assert_eq!(refusal("Ada"), BadName::NotTwoWords);
        assert_eq!(refusal("Ada van Lake"), BadName::NotTwoWords);
        assert_eq!(refusal("A.da Lake"), BadName::Character('.'));
        assert_eq!(refusal("Ada Lake@grid"), BadName::Character('@'));
        assert_eq!(refusal("Ada La\0ke"), BadName::Character('\0'));
        assert_eq!(refusal(&format!("Ada {}", "e".repeat(65))), BadName::TooLong);
    }
}
