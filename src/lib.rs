//! Heartland's internals, shared with its bots, tests and benchmarks.
//!
//! **This library is internal.** Anything in it may change in any release. The stable interface is
//! the `heartland` command, its settings and its routes.
#![doc(hidden)]

pub mod admin;
pub mod cli;
pub mod host;
pub mod interest;
pub mod net;
pub mod physics;
pub mod profiler;
pub mod protocol;
pub mod scene;
pub mod script;
pub mod services;
pub mod settings;
pub mod transfer;
pub mod viewer;
