//! A load tester whose bots log in and speak the viewer's protocols over real sockets.
//!
//! A `client` is one viewer and a `behaviour` decides what its avatar does. [`crowd`] runs many of
//! them, `measure` turns what they noted into figures, and [`report`] presents and judges those.

mod behaviour;
mod client;
pub mod crowd;
mod measure;
pub mod report;
pub mod town;

/// Gives the same numbers for a seed on every platform.
type Random = rand::rngs::Xoshiro256PlusPlus;
