//! What a grid provides to its regions.
