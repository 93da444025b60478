//! Standard output and standard error.

use std::fmt::Display;
use std::fs::File;
use std::io::{self, ErrorKind, IoSlice, IsTerminal, Write};
use std::sync::{Mutex, MutexGuard, Once};
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result};

use super::os::{MAX_PIPE_LEN, set_pipe_len, unbuffered};
use super::{progress, signals};
use crate::cli::terminal::{escaped, escaped_lines};

/// The page cache takes whole, aligned blocks about a quarter faster than ragged ones.
const BLOCK_LEN: usize = 64 << 10;
const WRITE_FAILED: &str = "cannot write the output";

/// A pipe takes this much whole or not at all.
const ATOMIC_LEN: usize = 512;
/// How long a signal waits for a write that the reader of a pipe is holding up.
const GRACE_MILLIS: usize = 500;

/// The end of the last write, which waits to fill a block. Its lock is held during each write.
static HELD_BACK: Mutex<Vec<u8>> = Mutex::new(Vec::new());
/// Held by a signal, so that no further write starts.
static GATE: Mutex<()> = Mutex::new(());

/// Standard output. A terminal is never sent a control character from the input.
pub enum Output {
    Terminal,
    Stream { file: File, is_regular: bool },
}

impl Output {
    pub fn open() -> Result<Self> {
        if io::stdout().is_terminal() {
            return Ok(Self::Terminal);
        }
        let file = unbuffered(io::stdout()).context(WRITE_FAILED)?;
        Ok(Self::Stream { is_regular: file.metadata().is_ok_and(|about| about.is_file()), file })
    }

    /// Writes whole records. If more are sure to follow at once, some may wait for those.
    pub fn write(&mut self, records: &[u8], more_follows: bool) -> Result<()> {
        if records.len() > ATOMIC_LEN {
            keep_records_whole();
        }
        let held_back = &mut *uninterrupted();
        let Self::Stream { file, is_regular } = self else {
            let mut stdout = io::stdout();
            return stdout
                .write_all(escaped_lines(records).as_bytes())
                .and_then(|()| stdout.flush())
                .context(WRITE_FAILED);
        };
        let may_wait = more_follows && *is_regular;
        let ragged_len = if may_wait { (held_back.len() + records.len()) % BLOCK_LEN } else { 0 };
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

/// A signal waits a moment for the guard to go. Nothing may be printed while it is held.
pub fn uninterrupted() -> MutexGuard<'static, Vec<u8>> {
    drop(GATE.lock());
    HELD_BACK.lock().expect("a panic ends the process")
}

/// From now on, a signal lets the output end on a whole record. Call it before starting threads.
pub fn keep_records_whole() {
    static ONCE: Once = Once::new();
    ONCE.call_once(|| signals::defer(finish_writing));
}

/// Lets the write under way end, adds what it held back, and returns the locks that stop the next.
fn finish_writing() -> impl Sized {
    let gate = GATE.lock();
    set_pipe_len(io::stdout(), MAX_PIPE_LEN);
    let mut held_back = (0..GRACE_MILLIS).find_map(|_| {
        HELD_BACK.try_lock().inspect_err(|_| thread::sleep(Duration::from_millis(1))).ok()
    });
    if let (Some(bytes), Ok(mut file)) = (&mut held_back, unbuffered(io::stdout())) {
        file.write_all(bytes).ok();
        bytes.clear();
    }
    (gate, held_back)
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
