//! Standard output and standard error.

use std::fmt::Display;
use std::fs::File;
use std::io::{self, ErrorKind, IoSlice, IsTerminal, Write};

use crate::cli::terminal::{escaped, escaped_lines};
use anyhow::{Context, Result};

use super::os::unbuffered;
use super::progress;

/// The page cache takes whole, aligned blocks about a quarter faster than ragged ones.
const BLOCK_LEN: usize = 128 << 10;
const WRITE_FAILED: &str = "cannot write the output";

/// Standard output. A terminal is never sent a control character from the input.
pub enum Output {
    Terminal,
    Stream { file: File, held_back: Vec<u8> },
}

impl Output {
    pub fn open() -> Result<Self> {
        if io::stdout().is_terminal() {
            return Ok(Self::Terminal);
        }
        Ok(Self::Stream {
            file: unbuffered(io::stdout()).context(WRITE_FAILED)?,
            held_back: Vec::new(),
        })
    }

    /// Writes whole lines. If more are sure to follow at once, some may wait for those.
    pub fn write(&mut self, lines: &[u8], more_follows: bool) -> Result<()> {
        let Self::Stream { file, held_back } = self else {
            let mut stdout = io::stdout();
            return stdout
                .write_all(escaped_lines(lines).as_bytes())
                .and_then(|()| stdout.flush())
                .context(WRITE_FAILED);
        };
        let ragged_len = if more_follows { (held_back.len() + lines.len()) % BLOCK_LEN } else { 0 };
        let (now, later) = lines.split_at(lines.len().saturating_sub(ragged_len));
        if ragged_len <= lines.len() {
            write_both(file, held_back, now).context(WRITE_FAILED)?;
            held_back.clear();
        }
        held_back.extend(later);
        Ok(())
    }
}

fn write_both(file: &mut File, first: &[u8], second: &[u8]) -> io::Result<()> {
    let mut parts = &mut [IoSlice::new(first), IoSlice::new(second)][..];
    IoSlice::advance_slices(&mut parts, 0);
    while !parts.is_empty() {
        match file.write_vectored(parts) {
            Ok(0) => return Err(ErrorKind::WriteZero.into()),
            Ok(len) => IoSlice::advance_slices(&mut parts, len),
            Err(error) if error.kind() == ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
    }
    Ok(())
}

/// Writes whole lines to standard output.
pub fn print(lines: &[u8]) -> Result<()> {
    Output::open()?.write(lines, false)
}

/// Writes one line to standard error. If that fails, there is nowhere left to say so.
pub fn warn(message: impl Display) {
    let line = format!("pageid: {}\n", escaped(message.to_string().as_bytes()));
    progress::suspend(|| io::stderr().write_all(line.as_bytes()).ok());
}
