//! Everything that viewers talk to: login, capabilities, and their messages to a region.

mod addresses;
mod allowance;
pub mod caps;
pub mod census;
mod dispatch;
pub mod grid_info;
pub mod login;
pub mod map_tiles;
mod peers;
mod quotas;
mod region;
mod restrictions;
mod router;
pub mod scripting;
mod session;
mod simulator;
mod survey;
mod topics;
mod whereabouts;

pub use crate::services::unix_time;
pub use addresses::{Addresses, Visitor};
pub use dispatch::Handled;
pub use peers::Peers;
pub use region::{Farewell, Inbox, Mailbox, Papers, Region, Stage, Viewer, Viewers, Wire};
pub use router::Router;
pub use session::{Session, Sessions};
pub use simulator::{LocalRegion, Published, Simulator};
pub use survey::Visitors;
pub use topics::handover::Claim;
pub use topics::handshake::access_level;
pub use topics::inventory;
pub use topics::on_frame;
pub use topics::restart;
pub use topics::stats::FrameCost;
pub use topics::travel;
pub use whereabouts::Whereabouts;
