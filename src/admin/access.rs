//! The two files by which a command finds the running server and shows that it may ask.

use crate::host::data_folder::DataFolder;
use anyhow::{Context, Result};
use sha2::{Digest, Sha256};
use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind, Write};
use std::net::SocketAddr;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use tempfile::NamedTempFile;
use uuid::Uuid;

const ADDRESS_FILE: &str = "admin.address";
const TOKEN_FILE: &str = "admin.token";

#[derive(Clone)]
pub struct Token(Uuid);

impl Token {
    /// It outlasts restarts, so that monitoring can be set up once. One that is damaged, or that
    /// other users could have read, is replaced.
    pub fn keep_or_make(folder: &DataFolder) -> Result<Self> {
        let path = folder.root().join(TOKEN_FILE);
        let is_private = path.metadata().is_ok_and(|it| it.permissions().mode() & 0o077 == 0);
        if is_private && let Ok(token) = Self::read(folder.root()) {
            return Ok(token);
        }
        let token = Self(Uuid::new_v4());
        publish(folder, &path, &token.reveal())?;
        Ok(token)
    }

    pub fn read(data: &Path) -> Result<Self> {
        let path = data.join(TOKEN_FILE);
        let read = || anyhow::Ok(Self(fs::read_to_string(&path)?.trim().parse()?));
        read().with_context(|| format!("cannot read the admin token in {}", path.display()))
    }

    pub fn reveal(&self) -> String {
        self.0.simple().to_string()
    }

    pub fn authorization(&self) -> String {
        format!("Bearer {}", self.reveal())
    }

    /// Compares hashes, so that the time taken tells nothing of the token.
    pub fn is_shown_by(&self, authorization: &str) -> bool {
        let hash = |header: &str| Sha256::digest(header.to_ascii_lowercase());
        hash(authorization) == hash(&self.authorization())
    }
}

/// The address file, locked for as long as the server runs. So one that a killed server left is
/// known to be stale, and the token never goes to whoever has its port now.
pub struct Announcement {
    path: PathBuf,
    _locked: File,
}

impl Announcement {
    pub fn make(folder: &DataFolder, address: SocketAddr) -> Result<Self> {
        let path = folder.root().join(ADDRESS_FILE);
        Ok(Self { _locked: publish(folder, &path, &address.to_string())?, path })
    }

    /// `None` if no server is running on the folder.
    pub fn find(data: &Path) -> Result<Option<SocketAddr>> {
        let path = data.join(ADDRESS_FILE);
        let read = || {
            let file = match File::open(&path) {
                Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
                opened => opened?,
            };
            match file.try_lock_shared() {
                Ok(()) => Ok(None),
                Err(TryLockError::WouldBlock) => {
                    Ok(Some(io::read_to_string(file)?.trim().parse()?))
                }
                Err(TryLockError::Error(error)) => Err(anyhow::Error::from(error)),
            }
        };
        read().with_context(|| format!("cannot read {}", path.display()))
    }
}

impl Drop for Announcement {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.path);
    }
}

/// The file appears whole, locked, and readable by its owner alone.
fn publish(folder: &DataFolder, path: &Path, line: &str) -> Result<File> {
    let write = || {
        let mut file = NamedTempFile::new_in(folder.root())?;
        writeln!(file, "{line}")?;
        file.as_file().lock()?;
        anyhow::Ok(file.persist(path)?)
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}
