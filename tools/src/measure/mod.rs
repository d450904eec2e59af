//! The figures of a run.
//!
//! While it lasts, each bot only writes its own [`Diary`] and [`Journal`]s. They are compared
//! afterwards, so bots share nothing as they receive.

mod diary;
mod journal;
mod positions;
mod process;
mod spread;
#[cfg(test)]
mod tests;
mod turns;

pub use diary::{Action, Diary};
pub use journal::{Fix, Journal};
pub use positions::{BANDS_METRES, position_errors};
pub use process::Usage;
pub use spread::{Spread, Tally};
pub use turns::Turns;
