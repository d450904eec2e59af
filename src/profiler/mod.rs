//! Records where each frame's time goes. It uses no other module, so any of them may use it.
//!
//! The heartbeat runs each phase under its [`Recorder`]. Code inside a phase needs no handle to it:
//! [`Profiled::profiled`] marks a parallel pass, and [`lap`] ends an item that may be to blame.
//! Outside a phase both do nothing. The clock is the real one, even when frames run on a virtual one.

mod frame;
mod laps;
mod passes;
mod process;
mod recorder;

pub use frame::{Frame, Nanos, Phase, Span, Worker};
pub use laps::{Lap, Suspect, lap};
pub use passes::Profiled;
pub use process::process_status;
pub use recorder::{Probe, Recorder};
