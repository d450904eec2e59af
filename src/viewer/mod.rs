//! Everything that viewers talk to: login, capabilities, and their messages to a region.

mod allowance;
pub mod caps;
mod dispatch;
pub mod grid_info;
pub mod login;
pub mod map_tiles;
mod region;
mod router;
mod session;
mod simulator;
mod survey;
mod topics;

pub use dispatch::Handled;
pub use region::{Farewell, Inbox, Mailbox, Papers, Region, Stage, Viewer, Viewers, Wire};
pub use router::Router;
pub use session::{Session, Sessions};
pub use simulator::{LocalRegion, Published, Simulator};
pub use survey::Visitors;
pub use topics::inventory;
pub use topics::on_frame;
pub use topics::stats::FrameCost;

use std::time::SystemTime;

/// Seconds since 1970, as messages carry them.
pub fn unix_time() -> u32 {
    SystemTime::UNIX_EPOCH.elapsed().map_or(0, |since| since.as_secs() as u32)
}
