//! The types a world is stored as, and the files that hold them.
//!
//! **This library is internal** to Heartland: anything in it may change in any release. The files
//! that it writes are stable.
#![doc(hidden)]

mod ids;
mod snapshot;
mod world;

pub use ids::*;
pub use snapshot::*;
pub use world::*;
