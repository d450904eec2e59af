//! Runs the regions.

pub mod config;
pub mod data_folder;
pub mod import;
pub mod status;
pub mod timing;
