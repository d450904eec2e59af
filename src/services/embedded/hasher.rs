//! Argon2id over the viewer's digest, in bounded memory that is used again.

use crate::services::{Password, ServiceError, ServiceResult};
use argon2::password_hash::{self, phc::Output, phc::Salt};
use argon2::{Algorithm, Argon2, Block, Params, PasswordHash, Version};
use parking_lot::{Condvar, Mutex};

/// OWASP's minimum: 19 MiB, two passes, one lane.
const PARAMS: Params = match Params::new(19 * 1024, 2, 1, None) {
    Ok(params) => params,
    Err(_) => panic!("argon2 rejects the parameters"),
};
const VERSION: Version = Version::V0x13;
/// Further callers wait, so a rush of logins takes no more cores or memory than this many.
const MAX_HASHES_AT_ONCE: usize = 2;

pub struct Hasher {
    /// Working memory, allocated at first use. Last in, first out: a quiet server fills only one.
    idle: Mutex<Vec<Vec<Block>>>,
    returned: Condvar,
}

impl Default for Hasher {
    fn default() -> Self {
        Self { idle: Mutex::new(vec![Vec::new(); MAX_HASHES_AT_ONCE]), returned: Condvar::new() }
    }
}

impl Hasher {
    /// A PHC string, which names its algorithm and parameters.
    pub fn hash(&self, password: &Password) -> ServiceResult<String> {
        let hash = || -> password_hash::Result<_> {
            let salt = Salt::new(&rand::random::<[u8; 16]>())?;
            let argon2 = Argon2::new(Algorithm::Argon2id, VERSION, PARAMS);
            Ok(PasswordHash {
                algorithm: Algorithm::Argon2id.ident(),
                version: Some(VERSION.into()),
                params: PARAMS.try_into()?,
                salt: Some(salt),
                hash: Some(self.compute(&argon2, password, &salt)?),
            })
        };
        hash().map(|hash| hash.to_string()).map_err(failure)
    }

    /// With no stored hash it does the same work, so that timing does not tell which names exist.
    pub fn verify(&self, password: &Password, stored: Option<&str>) -> ServiceResult<bool> {
        let Some(stored) = stored else {
            return self.hash(password).map(|_| false);
        };
        let verify = || -> password_hash::Result<_> {
            let stored = PasswordHash::new(stored)?;
            let version = stored.version.map_or(Ok(VERSION), Version::try_from)?;
            let algorithm = Algorithm::new(stored.algorithm.as_str())?;
            let argon2 = Argon2::new(algorithm, version, (&stored).try_into()?);
            let salt = stored.salt.ok_or(password_hash::Error::SaltInvalid)?;
            // `Output` compares in constant time.
            Ok(stored.hash == Some(self.compute(&argon2, password, &salt)?))
        };
        verify().map_err(failure)
    }

    fn compute(
        &self,
        argon2: &Argon2,
        password: &Password,
        salt: &[u8],
    ) -> password_hash::Result<Output> {
        let mut memory = {
            let mut idle = self.idle.lock();
            self.returned.wait_while(&mut idle, |idle| idle.is_empty());
            idle.pop().unwrap_or_default()
        };
        memory.resize(argon2.params().block_count(), Block::default());
        let mut output = [0; Params::DEFAULT_OUTPUT_LEN];
        let digest = password.digest().as_bytes();
        let outcome = argon2.hash_password_into_with_memory(digest, salt, &mut output, &mut memory);
        self.idle.lock().push(memory);
        self.returned.notify_one();
        outcome?;
        Ok(Output::new(&output)?)
    }
}

fn failure(error: password_hash::Error) -> ServiceError {
    ServiceError::Failed(format!("cannot use a password hash: {error}"))
}

#[cfg(test)]
mod tests {
    use super::*;
    use argon2::PasswordVerifier;

    #[test]
    fn hashes_are_salted_standard_argon2id() {
        let (hasher, password) = (Hasher::default(), Password::new("secret").unwrap());
        let hash = hasher.hash(&password).unwrap();
        assert!(hash.starts_with("$argon2id$v=19$m=19456,t=2,p=1$"), "{hash}");
        assert!(Argon2::default().verify_password(password.digest().as_bytes(), &*hash).is_ok());
        assert_ne!(hash, hasher.hash(&password).unwrap());
    }

    #[test]
    fn a_hash_of_an_unknown_kind_is_an_error() {
        let password = Password::new("secret").unwrap();
        assert!(Hasher::default().verify(&password, Some("$other$c2FsdHNhbHQ")).is_err());
    }
}
