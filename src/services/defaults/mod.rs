//! The assets that every world has, made by this code when they are first asked for.

mod content;

pub use content::*;
