//! The command line: flags to checked settings, one file a subcommand, messages and exit status.

mod commands;
pub mod engine;
pub mod formats;
mod json;
mod keys;
mod links;
mod options;
mod pages;
pub mod run;
mod shards;
mod terminal;
mod usage;

use std::io;
use std::process::ExitCode;

use anyhow::Context;
use fearless_simd::Level;

use crate::bytes::{OUT_OF_MEMORY, named_levels};
use engine::output::warn;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Status {
    Success = 0,
    /// A bad line, two URLs that differ, or a collision.
    Flagged = 1,
    Failure = 2,
}

impl Status {
    fn flagged_if(condition: bool) -> Self {
        if condition { Self::Flagged } else { Self::Success }
    }
}

/// Runs the `pageid` command on the process's arguments. It is no part of the library's API.
pub fn main() -> ExitCode {
    // With no unwinding in a release build, a panic would otherwise abort.
    std::panic::set_hook(Box::new(|panic| {
        let report = panic.to_string().replace('\n', " ");
        warn(if report.contains(OUT_OF_MEMORY) { OUT_OF_MEMORY } else { &report });
        std::process::exit(Status::Failure as i32);
    }));
    let status = level().and_then(|level| usage::parse().run(level)).unwrap_or_else(|error| {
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

fn is_closed_pipe(error: &anyhow::Error) -> bool {
    let mut causes = error.chain().filter_map(|cause| cause.downcast_ref::<io::Error>());
    causes.any(|cause| cause.kind() == io::ErrorKind::BrokenPipe)
}
