//! A region's state and rules.
