//! The people whom the operator keeps out of every region of this server.

use super::ServiceResult;
use region_format::AgentId;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Ban {
    /// As it was then. A grid may since have renamed or deleted the account.
    pub name: String,
    pub id: AgentId,
    /// Seconds since 1970 began.
    pub since: u32,
    /// Shown to them.
    pub message: Option<String>,
}

impl Ban {
    pub fn notice(&self) -> String {
        let notice = "You are banned from this server.";
        self.message.as_ref().map_or(notice.into(), |message| format!("{notice} {message}"))
    }
}

/// They are this server's own, even on a grid.
pub trait Bans: Send + Sync {
    /// In the order of their names.
    fn all(&self) -> ServiceResult<Vec<Ban>>;

    /// Takes the place of any earlier ban of that person.
    fn add(&self, ban: &Ban) -> ServiceResult<()>;

    fn remove(&self, agent: AgentId) -> ServiceResult<()>;
}
