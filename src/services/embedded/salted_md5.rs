//! OpenSimulator's password hash. An account that was moved over has it until its first login.

use crate::services::Password;
use md5::{Digest, Md5};

const PREFIX: &str = "$opensim-md5$";

/// The MD5 of the viewer's digest, a colon and the salt.
pub struct SaltedMd5 {
    hash: u128,
    salt: String,
}

impl SaltedMd5 {
    pub fn new(hash: &str, salt: &str) -> Option<Self> {
        let hash = u128::from_str_radix(hash, 16).ok().filter(|_| hash.len() == 32)?;
        Some(Self { hash, salt: salt.into() })
    }

    /// One that no known password matches.
    pub(super) fn locked() -> Self {
        Self { hash: rand::random(), salt: String::new() }
    }

    pub(super) fn from_stored(stored: &str) -> Option<Self> {
        let (salt, hash) = stored.strip_prefix(PREFIX)?.rsplit_once('$')?;
        Self::new(hash, salt)
    }

    pub(super) fn to_stored(&self) -> String {
        format!("{PREFIX}{}${:032x}", self.salt, self.hash)
    }

    pub(super) fn matches(&self, password: &Password) -> bool {
        let digest = Md5::digest(format!("{}:{}", password.digest(), self.salt));
        u128::from_be_bytes(digest.into()) == self.hash
    }
}
