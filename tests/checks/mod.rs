//! Checks that hold for any bytes at all, so that a fuzzer can drive them as well as the tests.
//! Each runs on every vector back end that the machine has.

pub mod page_rules;
pub mod reading;
#[path = "../reference/mod.rs"]
mod reference;
