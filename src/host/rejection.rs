//! Errors that are the asker's to mend, as distinct from faults of the server.

use std::fmt::Display;

/// Wherever one stands in an error's chain, it gives the admin port its status.
#[derive(Debug, thiserror::Error)]
pub enum Rejection {
    /// The request, or a file that it names, is no good.
    #[error("{0}")]
    Invalid(String),
    /// It names something that does not exist.
    #[error("{0}")]
    Unknown(String),
    /// It cannot be done as things stand.
    #[error("{0}")]
    Conflict(String),
}

/// Each takes a text or an error, and keeps all of an error's causes.
impl Rejection {
    pub fn invalid(cause: impl Display) -> anyhow::Error {
        Self::Invalid(format!("{cause:#}")).into()
    }

    pub fn unknown(cause: impl Display) -> anyhow::Error {
        Self::Unknown(format!("{cause:#}")).into()
    }

    pub fn conflict(cause: impl Display) -> anyhow::Error {
        Self::Conflict(format!("{cause:#}")).into()
    }
}
