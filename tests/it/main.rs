//! Integration tests. They are one binary because each one more costs a link of the whole server.

pub mod binary;
mod commands;
mod network;
mod serving;
