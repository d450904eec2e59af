//! The figures of a run.
//!
//! While it lasts, each bot only writes its own [`Journal`]. The journals are compared afterwards,
//! so bots share nothing as they receive.

mod journal;
mod process;
#[cfg(test)]
mod tests;
mod turns;

pub use journal::{Fix, Journal};
pub use process::Usage;
pub use turns::Turns;
