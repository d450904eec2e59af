//! A region's state and rules.

pub mod locomotion;
