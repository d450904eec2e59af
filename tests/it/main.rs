//! Integration tests. They are one binary because each one more costs a link of the whole server.

mod arrival;
pub mod binary;
mod commands;
mod network;
mod serving;
pub mod harness;
mod parallelism;
mod presence;
mod scenery;
