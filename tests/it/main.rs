//! Integration tests. They are one binary because each one more costs a link of the whole server.

mod arrival;
pub mod binary;
mod commands;
pub mod harness;
mod network;
mod parallelism;
mod presence;
mod scenery;
mod serving;
