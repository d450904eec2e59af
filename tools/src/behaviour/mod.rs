//! What bots do with their avatars.

mod walk;

pub use walk::{LONGEST_LEG, Walker};
