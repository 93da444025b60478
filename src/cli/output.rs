//! Standard output and standard error.

use std::fmt::Display;
use std::io::{self, IsTerminal, Write};
use std::sync::LazyLock;

use anyhow::{Context, Result};
use pageid::terminal::{escaped, escaped_lines};

use super::progress;

/// Writes whole lines at once. A terminal is never sent a control character from the input.
pub fn print(lines: &[u8]) -> Result<()> {
    static IS_TERMINAL: LazyLock<bool> = LazyLock::new(|| io::stdout().is_terminal());
    let mut stdout = io::stdout().lock();
    let written = if *IS_TERMINAL {
        stdout.write_all(escaped_lines(lines).as_bytes())
    } else {
        stdout.write_all(lines)
    };
    written.and_then(|()| stdout.flush()).context("cannot write the output")
}

/// Writes one line to standard error. If that fails, there is nowhere left to say so.
pub fn warn(message: impl Display) {
    let line = format!("pageid: {}\n", escaped(message.to_string().as_bytes()));
    progress::suspend(|| io::stderr().write_all(line.as_bytes()).ok());
}
