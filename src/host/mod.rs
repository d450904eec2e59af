//! Runs the regions.

pub mod config;
pub mod data_folder;
pub mod status;
pub mod timing;
