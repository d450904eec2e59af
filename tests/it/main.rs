//! Integration tests. They are one binary because each one more costs a link of the whole server.

mod appearance;
mod arrival;
mod assets;
pub mod binary;
mod bodies;
mod commands;
mod durability;
mod estates;
mod everyday;
mod expression;
mod firestorm;
mod groups;
mod handovers;
pub mod harness;
mod inventory;
mod map;
mod network;
mod parallelism;
mod parcels;
mod presence;
mod scenery;
mod serving;
mod sitting;
mod social;
mod teleport;
