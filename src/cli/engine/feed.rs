//! Cutting one input into chunks of whole records, as soon as they arrive.
//!
//! A chunk is what one read gave, less the record that it cut short, which starts the next:
//!
//! ```text
//! read               pending             chunk            carried over
//! "a.com\nb.c"       "a.com\nb.c"        "a.com\n"        "b.c"
//! "om/long"          "b.com/long"        none: read on
//! "er\nc.com\n"      "b.com/longer\n…"   all of it        nothing
//! ```

use std::io;

use super::decode::{HEAD_LEN, UTF8_BOM};
use super::{Bytes, Readiness};
use crate::bytes::{Buffer, Extent, Span};

const MAX_RECORD_LEN: usize = 16 << 20;
/// Large enough that threads rarely meet, and small enough to stay in a core's cache.
const READ_LEN: usize = 128 << 10;
/// Less than this is someone waiting for an answer, who is spared the wait for more.
const MIN_GATHERED_LEN: usize = 1024;

#[derive(Debug, thiserror::Error)]
pub enum ReadError {
    #[error("{0}")]
    Io(#[from] io::Error),
    #[error("a line or row is longer than the limit of 16 MiB")]
    TooLong,
}

/// The bytes that are read, but not yet in a chunk.
#[derive(Clone, Copy)]
pub struct Pending<'a> {
    pub text: Span<'a>,
    /// Whether they are all that is left.
    pub is_whole: bool,
}

/// Finds the end of the last whole record in a text that grows. Each serves one chunk.
pub trait Framer {
    type Error: From<ReadError>;

    /// Takes in what is new. The records before an error still count.
    fn advance(&mut self, pending: Pending) -> Result<(), Self::Error>;

    fn whole_len(&self) -> usize;

    /// How much of `rest`, which follows the whole records, is surely inside the next one.
    fn open_len(&self, rest: &[u8]) -> usize;
}

pub struct Feed {
    text: Bytes,
    readiness: Readiness,
    /// Keep reading up to this many bytes while more have arrived.
    gather_len: usize,
    /// What is pending lies from `start` on.
    buffer: Buffer,
    start: usize,
    has_ended: bool,
}

impl Feed {
    pub fn new(text: Bytes, readiness: Readiness, gather_len: usize) -> Self {
        Self { text, readiness, gather_len, buffer: Buffer::default(), start: 0, has_ended: false }
    }

    /// Passes over a byte-order mark, and returns it, or nothing.
    pub fn skip_bom(&mut self) -> Result<&'static [u8], ReadError> {
        while !self.has_ended
            && self.buffer.len() < UTF8_BOM.len()
            && UTF8_BOM.starts_with(&self.buffer)
        {
            self.read(HEAD_LEN)?;
        }
        let bom = if self.buffer.starts_with(UTF8_BOM) { UTF8_BOM } else { b"" };
        self.start = bom.len();
        Ok(bom)
    }

    pub fn pending(&self) -> Pending<'_> {
        Pending { text: self.buffer.span_from(self.start), is_whole: self.has_ended }
    }

    pub fn is_spent(&self) -> bool {
        self.has_ended && self.start == self.buffer.len()
    }

    pub fn skip(&mut self, len: usize) {
        self.start += len;
    }

    /// Reads more of a record that has `open_len` bytes so far.
    pub fn read_more(&mut self, open_len: usize) -> Result<(), ReadError> {
        // Shorter reads near the limit, so that no record can pass it and end in one read.
        let room = MAX_RECORD_LEN.checked_sub(open_len).ok_or(ReadError::TooLong)?;
        self.read(room.clamp(1, READ_LEN))
    }

    fn read(&mut self, limit: usize) -> Result<(), ReadError> {
        self.has_ended = self.buffer.read_once(&mut self.text, limit)? == 0;
        Ok(())
    }

    /// Puts the next whole records in `chunk`. Returns where they lie, and any error after them.
    pub fn next_chunk<F: Framer>(
        &mut self,
        framer: &mut F,
        chunk: &mut Buffer,
    ) -> (Extent, Result<(), F::Error>) {
        // Reads go into the caller's buffer, which is the one in this thread's cache.
        let next_read_len = if self.has_ended { 0 } else { READ_LEN };
        self.start = chunk.restart_aligned(&self.buffer[self.start..], next_read_len);
        std::mem::swap(&mut self.buffer, chunk);
        let outcome = self.read_records(framer);
        std::mem::swap(&mut self.buffer, chunk);

        let records = Extent::new(self.start, self.start + framer.whole_len());
        self.buffer.clear();
        self.start = self.buffer.extend(&chunk[records.end..]).start;
        chunk.truncate(records.end);
        (records, outcome)
    }

    /// Reads until `framer` has passed at least one record, or there are no more.
    fn read_records<F: Framer>(&mut self, framer: &mut F) -> Result<(), F::Error> {
        loop {
            let pending = self.pending();
            framer.advance(pending)?;
            let whole_len = framer.whole_len();
            let wants_more = || {
                pending.text.len() >= MIN_GATHERED_LEN
                    && whole_len < self.gather_len
                    && self.readiness.is_ready()
            };
            if pending.is_whole || (whole_len > 0 && !wants_more()) {
                return Ok(());
            }
            self.read_more(framer.open_len(&pending.text.bytes()[whole_len..]))?;
        }
    }
}
