//! Moving over from an OpenSimulator installation, which is only ever read.

mod installation;
pub mod settings;

pub use installation::{Installation, Mode, Value};
pub use settings::{Carried, Note};
