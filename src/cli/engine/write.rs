//! Standard output and standard error.

use std::fmt::Display;
use std::fs::File;
use std::io::{self, IoSlice, IsTerminal, Write};

use anyhow::{Context, Result};

use super::os::unbuffered;
use super::{progress, signals};
use crate::cli::terminal::{escaped, escaped_lines};

const WRITE_FAILED: &str = "cannot write the output";
/// The page cache takes whole, aligned blocks faster than writes of any length.
const BLOCK_LEN: usize = 64 << 10;
/// A write of up to this many bytes to a pipe is never split.
const ATOMIC_LEN: usize = 512;

/// Standard output. A terminal is never sent a control character from the input.
pub enum Output {
    Terminal,
    Stream { file: File, is_file: bool },
}

impl Output {
    pub fn open() -> Result<Self> {
        if io::stdout().is_terminal() {
            return Ok(Self::Terminal);
        }
        let file = unbuffered(io::stdout()).context(WRITE_FAILED)?;
        Ok(Self::Stream { is_file: file.metadata().is_ok_and(|about| about.is_file()), file })
    }

    /// Writes whole records. A signal waits until they are written.
    pub fn write(&mut self, records: &[u8]) -> Result<()> {
        self.write_blocks(records, 1)
    }

    /// Writes records that nobody is waiting for. What does not fill a block is kept for the next
    /// write.
    pub fn write_unhurried(&mut self, records: &[u8]) -> Result<()> {
        let is_file = matches!(self, Self::Stream { is_file: true, .. });
        self.write_blocks(records, if is_file { BLOCK_LEN } else { 1 })
    }

    fn write_blocks(&mut self, records: &[u8], block_len: usize) -> Result<()> {
        if records.len() > ATOMIC_LEN {
            signals::watch();
        }
        let held_back = &mut *signals::hold_off();
        let Self::Stream { file, .. } = self else {
            let outcome = io::stdout().write_all(escaped_lines(records).as_bytes());
            return outcome.and_then(|()| io::stdout().flush()).context(WRITE_FAILED);
        };
        let ragged_len = (held_back.len() + records.len()) % block_len;
        let (now, later) = records.split_at(records.len().saturating_sub(ragged_len));
        if ragged_len <= records.len() {
            let outcome = write_both(file, held_back, now);
            held_back.clear();
            outcome.context(WRITE_FAILED)?;
        }
        held_back.extend(later);
        Ok(())
    }
}

fn write_both(file: &mut File, first: &[u8], second: &[u8]) -> io::Result<()> {
    if first.is_empty() {
        return file.write_all(second);
    }
    // An error is ignored here, since the writes below will meet it again.
    let len = file.write_vectored(&[IoSlice::new(first), IoSlice::new(second)]).unwrap_or(0);
    file.write_all(&first[len.min(first.len())..])?;
    file.write_all(&second[len.saturating_sub(first.len())..])
}

/// Writes whole lines to standard output.
pub fn print(lines: &[u8]) -> Result<()> {
    Output::open()?.write(lines)
}

/// Writes one line to standard error. If that fails, there is nowhere left to say so.
pub fn warn(message: impl Display) {
    let line = format!("pageid: {}\n", escaped(message.to_string().as_bytes()));
    progress::suspend(|| io::stderr().write_all(line.as_bytes()).ok());
}

/// Whether the output was closed, as `head` closes it.
pub fn is_closed_pipe(error: &anyhow::Error) -> bool {
    let mut causes = error.chain().filter_map(|cause| cause.downcast_ref::<io::Error>());
    causes.any(|cause| cause.kind() == io::ErrorKind::BrokenPipe)
}
