//! Runs the regions.
