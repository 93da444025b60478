//! One file for each subcommand: its flags, and its steps.

pub mod audit;
pub mod expand;
pub mod explain;
pub mod generate;
pub mod hash;
pub mod id;
pub mod key;
pub mod shard;
pub mod short;
pub mod unique;
