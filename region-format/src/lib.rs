//! The types a world is stored as, and the files that hold them.
//!
//! **This library is internal** to Heartland: anything in it may change in any release. The files
//! that it writes are stable.
#![doc(hidden)]

mod estate;
mod group;
pub mod iar;
mod ids;
pub mod oar;
mod snapshot;
pub mod terrain_file;
mod warnings;
mod world;
pub mod xml;

pub use estate::*;
pub use group::*;
pub use ids::*;
pub use snapshot::*;
pub use world::*;
