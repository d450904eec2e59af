//! What a grid provides to its regions.
//!
//! Every call may block on a disk or the network, so none belongs in a frame or the event loop.

mod accounts;
mod asset_cache;
mod assets;
mod authorization;
mod avatar_pairs;
mod avatars;
mod backlog;
mod bakes;
mod bans;
pub mod defaults;
pub mod embedded;
mod estates;
mod friends;
mod grid;
mod grid_users;
mod groups;
pub mod http;
mod inventory;
mod land;
pub mod library;
mod messages;
mod mutes;
mod name;
mod password;
mod preferences;
mod presence;
mod profiles;
pub mod remote;
pub mod robust;
mod simulation;
mod workers;

pub use accounts::*;
pub use asset_cache::*;
pub use assets::*;
pub use authorization::*;
pub use avatar_pairs::*;
pub use avatars::*;
pub use backlog::*;
pub use bakes::*;
pub use bans::*;
pub use estates::*;
pub use friends::*;
pub use grid::*;
pub use grid_users::*;
pub use groups::*;
pub use inventory::*;
pub use land::*;
pub use messages::*;
pub use mutes::*;
pub use name::*;
pub use password::*;
pub use preferences::*;
pub use presence::*;
pub use profiles::*;
pub use simulation::*;
pub use workers::*;

use std::sync::Arc;

#[derive(Clone)]
pub struct Services {
    pub accounts: Arc<dyn Accounts>,
    /// Few grids have one.
    pub authorization: Option<Arc<dyn Authorization>>,
    pub avatars: Arc<dyn Avatars>,
    pub backlog: Backlog,
    pub bakes: Arc<dyn Bakes>,
    pub bans: Arc<dyn Bans>,
    pub preferences: Arc<dyn AgentPreferences>,
    pub presence: Arc<dyn Presence>,
    pub groups: Arc<dyn Groups>,
    pub grid: Arc<dyn Grid>,
    pub grid_users: Arc<dyn GridUsers>,
    pub profiles: Arc<dyn Profiles>,
    pub mutes: Arc<dyn Mutes>,
    pub friends: Arc<dyn Friends>,
    pub offline_messages: Arc<dyn OfflineMessages>,
    pub assets: Arc<dyn Assets>,
    pub inventory: Arc<dyn Inventory>,
    pub library: Arc<library::Library>,
    pub estates: Arc<dyn Estates>,
}

/// Not finding something is no error: look-ups answer `None`.
#[derive(Debug, thiserror::Error)]
pub enum ServiceError {
    /// The request breaks a rule, and nothing was changed.
    #[error("{0}")]
    Refused(String),
    /// The store or peer behind the service did not do its work.
    #[error("{0}")]
    Failed(String),
    /// As `Failed`, but for want of an answer from the grid, and in words for the person.
    #[error("{0}")]
    Unavailable(String),
}

pub type ServiceResult<T> = Result<T, ServiceError>;

fn refuse<T>(reason: impl Into<String>) -> ServiceResult<T> {
    Err(ServiceError::Refused(reason.into()))
}

/// Seconds since 1970, as messages and items carry them.
pub fn unix_time() -> u32 {
    std::time::UNIX_EPOCH.elapsed().map_or(0, |since| since.as_secs() as u32)
}
