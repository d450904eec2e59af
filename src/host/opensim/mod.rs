//! Moving over from an OpenSimulator installation, which is only ever read.

mod data;
mod installation;
pub mod settings;

pub use data::{Address, Lines, Report, decode_prim, decode_terrain, move_over};
pub use installation::{Installation, Mode, Value};
pub use settings::{Carried, Note};
