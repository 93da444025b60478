//! The binary, as people and scripts run it.
#![cfg(unix)]

mod apache;
mod audit;
mod encodings;
mod explain;
mod hash;
mod help;
mod id;
mod key;
mod lines;
mod links;
mod manual;
mod pipelines;
mod shard;
mod short;
mod support;
mod tables;
mod terminal;
mod unique;
