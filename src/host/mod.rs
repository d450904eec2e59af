//! Runs the regions: their frames, their sleep, their backups, and the wiring between all parts.

mod awake;
mod backup;
pub mod check;
pub mod config;
mod control;
pub mod copy;
pub mod data_folder;
pub mod export;
pub mod health;
mod heartbeat;
pub mod import;
pub mod import_inventory;
pub mod jobs;
pub mod membership;
pub mod notify;
pub mod opensim;
mod person;
pub mod publisher;
pub mod region_edits;
mod rejection;
mod runner;
mod scheduler;
mod server;
pub mod slow_frames;
pub mod status;
pub mod timing;
mod watchdog;
mod wiring;
mod workshop;

pub use control::{Control, MAX_RESTARTS};
pub use rejection::Rejection;
pub use runner::{RegionControl, Runner};
pub use scheduler::{Next, Task};
pub use server::Server;
pub use wiring::{Wiring, new_content};
