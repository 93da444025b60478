//! The command line. Each module here imports only those that are listed after it.

mod commands;

mod options;

mod keys;
mod links;
mod pages;
mod shards;

mod job;

pub mod output;

pub mod formats;

pub mod records;

pub mod engine;

mod json;
mod terminal;

use std::process::ExitCode;

use anyhow::Context;
use fearless_simd::Level;

use crate::bytes::{OUT_OF_MEMORY, named_levels};
use engine::{is_closed_pipe, warn};
use output::Status;

/// Runs the `pageid` command on the process's arguments. It is no part of the library's API.
pub fn main() -> ExitCode {
    // With no unwinding in a release build, a panic would otherwise abort.
    std::panic::set_hook(Box::new(|panic| {
        let report = panic.to_string().replace('\n', " ");
        warn(if report.contains(OUT_OF_MEMORY) { OUT_OF_MEMORY } else { &report });
        std::process::exit(Status::Failure as i32);
    }));
    let status = level().and_then(commands::run).unwrap_or_else(|error| {
        if is_closed_pipe(&error) {
            return Status::Success;
        }
        warn(format_args!("{error:#}"));
        Status::Failure
    });
    ExitCode::from(status as u8)
}

/// The widest back end, unless a benchmark asks for another.
fn level() -> anyhow::Result<Level> {
    let Some(wanted) = std::env::var_os("PAGEID_CPU") else { return Ok(Level::new()) };
    let (names, levels): (Vec<_>, Vec<_>) = named_levels().into_iter().unzip();
    let found = names.iter().position(|&name| wanted == name).map(|index| levels[index]);
    found.with_context(|| format!("PAGEID_CPU must be one of {}", names.join(", ")))
}
