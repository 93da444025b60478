//! Hashes of keys, and the Redis nodes that they lead to.

mod hash;
mod ring;

pub use hash::{Algorithm, Hasher};
pub use ring::{Naming, Ring, key_tag, parse_nodes};
