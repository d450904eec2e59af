//! Login, capabilities and viewer messages.

pub mod grid_info;
pub mod login;
