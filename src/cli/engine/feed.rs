//! Cutting one input into chunks of whole records, as soon as they arrive.
//!
//! A chunk is what one read gave. If the read ended inside a record, that record is carried over to
//! start the next chunk:
//!
//! ```text
//! read               pending             chunk            carried over
//! "a.com\nb.c"       "a.com\nb.c"        "a.com\n"        "b.c"
//! "om/long"          "b.com/long"        none: read on
//! "er\nc.com\n"      "b.com/longer\n…"   all of it        nothing
//! ```

use std::io::{self, BufReader, Cursor, Read};

use super::decode::{HEAD_LEN, UTF8_BOM};
use super::{Bytes, Failure, Readiness};
use crate::bytes::{Buffer, Extent, Span};

pub const MAX_RECORD_LEN: usize = 16 << 20;
/// Large enough that threads rarely meet, and small enough to stay in a core's cache.
const READ_LEN: usize = 192 << 10;
/// A read shorter than this suggests that someone waits for an answer, so no more is gathered.
const MIN_GATHERED_LEN: usize = 1024;

/// Limits on the size of a chunk. They count records, because a record of one byte can have a long
/// answer.
#[derive(Clone, Copy)]
pub struct Pace {
    /// The most memory that a record needs beyond a few times its own length.
    pub record_cost: usize,
    /// The memory that the records of one read may need.
    pub read_budget: usize,
    /// While more input has arrived, read on until the records need this much.
    pub gather_budget: usize,
}

impl Default for Pace {
    fn default() -> Self {
        Self { record_cost: 224, read_budget: 64 << 20, gather_budget: 0 }
    }
}

impl Pace {
    fn read_len(self) -> usize {
        match (self.read_budget / self.record_cost).clamp(1, READ_LEN) {
            len @ HEAD_LEN.. => len - len % HEAD_LEN,
            len => len,
        }
    }
}

/// The bytes that are read, but not yet in a chunk.
#[derive(Clone, Copy)]
pub struct Pending<'a> {
    pub text: Span<'a>,
    /// Whether the input has ended, so that no more will follow them.
    pub is_whole: bool,
}

/// Finds the end of the last whole record in a text that grows. Each chunk gets a new framer.
pub trait Framer {
    /// Scans the bytes that have arrived since the last call. The records before an error still
    /// count.
    fn advance(&mut self, pending: Pending) -> Result<(), Failure>;

    fn whole_len(&self) -> usize;

    /// `rest` follows the last whole record. This says how much of it surely belongs to the next
    /// record.
    fn open_len(&self, rest: &[u8]) -> usize;

    /// The failure for a record that has passed the limit.
    fn too_long(&self) -> Failure {
        Failure::TooLong
    }

    /// The most records that can end in `text`.
    fn most_records(text: &[u8]) -> usize {
        memchr::memchr_iter(b'\n', text).count() + memchr::memchr_iter(b'\r', text).count()
    }
}

pub struct Feed {
    text: Bytes,
    readiness: Readiness,
    pace: Pace,
    /// What is pending lies from `start` on.
    buffer: Buffer,
    start: usize,
    has_ended: bool,
}

impl Feed {
    pub fn new(text: Bytes, readiness: Readiness) -> Self {
        let (pace, buffer, start, has_ended) = Default::default();
        Self { text, readiness, pace, buffer, start, has_ended }
    }

    /// Sets the size of chunks. It also applies to the bytes that were read to detect the format.
    pub fn set_pace(&mut self, pace: Pace) {
        self.pace = pace;
        if self.pending().text.len() > pace.read_len() || pace.read_len() < HEAD_LEN {
            let pending = Cursor::new(self.pending().text.bytes().to_vec());
            (self.buffer, self.start) = Default::default();
            let mut rest = std::mem::replace(&mut self.text, Box::new(io::empty()));
            if std::mem::take(&mut self.has_ended) {
                rest = Box::new(io::empty());
            }
            self.text = Box::new(BufReader::with_capacity(HEAD_LEN, pending.chain(rest)));
        }
    }

    /// Passes over a byte-order mark, and returns it, or nothing.
    pub fn skip_bom(&mut self) -> Result<&'static [u8], Failure> {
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
    pub fn read_more(&mut self, open_len: usize) -> Result<(), Failure> {
        let room = MAX_RECORD_LEN.checked_sub(open_len).ok_or(Failure::TooLong)?;
        // Near the size limit a read is shorter, so that a record cannot pass the limit and end
        // unseen.
        Ok(self.read(room.clamp(1, self.pace.read_len()))?)
    }

    fn read(&mut self, limit: usize) -> io::Result<()> {
        self.has_ended = self.buffer.read_once(&mut self.text, limit)? == 0;
        Ok(())
    }

    /// Puts the next whole records in `chunk`. Returns where they lie, and any error after them.
    pub fn next_chunk<F: Framer>(
        &mut self,
        framer: &mut F,
        chunk: &mut Buffer,
    ) -> (Extent, Result<(), Failure>) {
        // Reads go into the caller's buffer, which is the one in this thread's cache.
        let next_read_len = if self.has_ended { 0 } else { self.pace.read_len() };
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
    fn read_records<F: Framer>(&mut self, framer: &mut F) -> Result<(), Failure> {
        let (mut weighed_len, mut cost) = (0, 0);
        loop {
            let pending = self.pending();
            framer.advance(pending)?;
            let whole_len = framer.whole_len();
            let mut wants_more = || {
                let fresh = &pending.text.bytes()[weighed_len..];
                weighed_len += fresh.len();
                cost += 3 * fresh.len() + F::most_records(fresh) * self.pace.record_cost;
                weighed_len >= MIN_GATHERED_LEN
                    && cost < self.pace.gather_budget
                    && self.readiness.is_ready()
            };
            let is_enough = whole_len > 0 && !(self.pace.gather_budget > 0 && wants_more());
            if pending.is_whole || is_enough {
                return Ok(());
            }
            match self.read_more(framer.open_len(&pending.text.bytes()[whole_len..])) {
                Err(Failure::TooLong) => return Err(framer.too_long()),
                outcome => outcome?,
            }
        }
    }
}
