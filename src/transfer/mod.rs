//! The rules of travel: teleports, crossings and child agents.
//!
//! Nothing here sends or waits. Each part takes the time and what has happened, and says what is
//! to be done; `viewer/topics/travel` does it.

mod children;
mod counts;
mod frames;
mod gateway;
mod machine;
mod neighbours;
pub mod shipping;
mod shunned;

pub use children::{Child, Children, MIN_REACH, Order, throttle_share};
pub use counts::{Counts, Tally};
pub use frames::{distance_to, inside, offset_between};
pub use gateway::{Gateway, SameGrid};
pub use machine::{Action, Ending, Event, Kind, Transfer, Whereabouts};
pub use machine::{CROSSING_WINDOW, TELEPORT_WINDOW};
pub use neighbours::{EmptyPlaces, Neighbours};
pub use shunned::Shunned;
