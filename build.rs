//! Links the binary at a fixed address on Linux.
//!
//! Otherwise the loader rewrites thousands of pointers on every start, mostly in the Unicode tables of
//! `regex`, which slows any script that looks up one URL at a time. The heap, the stack and the
//! system's libraries still get random addresses.

use std::env;

fn main() {
    let setting = |name| env::var(name).unwrap_or_default();
    let is_static = setting("CARGO_CFG_TARGET_FEATURE").contains("crt-static");
    if setting("TARGET").ends_with("-linux-gnu") && !is_static {
        println!("cargo::rustc-link-arg-bins=-no-pie");
    }
    println!("cargo::rerun-if-changed=build.rs");
}
