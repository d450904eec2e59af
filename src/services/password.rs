//! A password in the form that viewers send: the MD5 digest of what was typed.

use md5::{Digest, Md5};

/// All that Firestorm's password field takes on an OpenSimulator grid. It trims nothing.
pub const MAX_PASSWORD_CHARS: usize = 255;

const PREFIX: &str = "$1$";

/// As good as the typed password to whoever holds it, so it has no `Debug`.
#[derive(Clone)]
pub struct Password(String);

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum BadPassword {
    #[error("the password is empty, and viewers do not log in without one")]
    Empty,
    #[error("viewers take a password of at most {MAX_PASSWORD_CHARS} characters")]
    TooLong,
    #[error("the password holds {0:?}, which cannot be typed into a viewer")]
    Character(char),
}

impl Password {
    /// Accepts only what can be typed into a viewer.
    pub fn new(typed: &str) -> Result<Self, BadPassword> {
        if typed.is_empty() {
            return Err(BadPassword::Empty);
        }
        if typed.chars().count() > MAX_PASSWORD_CHARS {
            return Err(BadPassword::TooLong);
        }
        match typed.chars().find(|&c| c.is_control() || c == '\u{feff}') {
            Some(character) => Err(BadPassword::Character(character)),
            None => Ok(Self::digest_of(typed)),
        }
    }

    /// Reads a login's `passwd`. Without the prefix it is the typed text, as in OpenSimulator.
    pub fn from_login(passwd: &str) -> Self {
        match passwd.strip_prefix(PREFIX) {
            Some(digest) => Self(digest.to_ascii_lowercase()),
            None => Self::digest_of(passwd),
        }
    }

    pub fn to_login(&self) -> String {
        format!("{PREFIX}{}", self.0)
    }

    /// Lower-case hexadecimal.
    pub fn digest(&self) -> &str {
        &self.0
    }

    fn digest_of(typed: &str) -> Self {
        Self(format!("{:032x}", u128::from_be_bytes(Md5::digest(typed).into())))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn typed_and_sent_forms_agree() {
        // RFC 1321's digest of "a", which begins with a zero.
        let sent = "$1$0cc175b9c0f1b6a831c399e269772661";
        assert_eq!(Password::new("a").unwrap().to_login(), sent);
        assert_eq!(Password::from_login(&sent.to_uppercase()).to_login(), sent);
        assert_eq!(Password::from_login("a").to_login(), sent);
        assert_ne!(Password::new("a ").unwrap().to_login(), sent);
    }

    #[test]
    fn what_a_viewer_cannot_send_is_refused() {
        assert_eq!(Password::new("").err(), Some(BadPassword::Empty));
        assert_eq!(Password::new("a\r").err(), Some(BadPassword::Character('\r')));
        assert_eq!(Password::new(&"é".repeat(256)).err(), Some(BadPassword::TooLong));
        assert!(Password::new(&"é".repeat(255)).is_ok());
    }
}
