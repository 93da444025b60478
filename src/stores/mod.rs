//! Maps and lists that hold millions of entries.

pub mod flat_table;
mod huge;
mod name_map;
mod text_store;

pub use huge::HugeVec;
pub use name_map::{Entry, NameHash, NameMap};
pub use text_store::TextStore;
