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

use std::io::{self, BufReader, Cursor, Read};
use std::time::Duration;

use encoding_rs::Encoding;

use super::decode::{HEAD_LEN, UTF8_BOM, decoder};
use super::late::read_within;
use super::{Bytes, Decoded, Readiness};
use crate::bytes::{Buffer, Extent, Span};

const MAX_RECORD_LEN: usize = 16 << 20;
/// Large enough that threads rarely meet, and small enough to stay in a core's cache.
const READ_LEN: usize = 128 << 10;
/// Less than this is someone waiting for an answer, who is spared the wait for more.
const MIN_GATHERED_LEN: usize = 1024;
/// An input that is silent for this long is waiting for an answer, so looking ahead must stop.
const PATIENCE: Duration = Duration::from_millis(250);

/// How large a chunk may be. The shortest record is one byte, and its answer can be far longer.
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
        Self { record_cost: 224, read_budget: 32 << 20, gather_budget: 0 }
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

    /// The most records that can end in `text`.
    fn most_records(text: &[u8]) -> usize;
}

pub struct Feed {
    text: Bytes,
    /// Looking ahead was given up once, and is not tried again.
    has_stalled: bool,
    /// If so, U+FFFD stands for bytes that could not be decoded.
    pub is_decoded: bool,
    readiness: Readiness,
    pace: Pace,
    /// What is pending lies from `start` on.
    buffer: Buffer,
    start: usize,
    has_ended: bool,
}

impl Feed {
    pub fn new(Decoded { text, is_decoded, .. }: Decoded, readiness: Readiness) -> Self {
        let (has_stalled, pace, buffer, start, has_ended) = Default::default();
        Self { text, has_stalled, is_decoded, readiness, pace, buffer, start, has_ended }
    }

    /// Sets the size of chunks. What looking ahead has read is then given out at that pace too.
    pub fn set_pace(&mut self, pace: Pace) {
        self.pace = pace;
        if self.pending().text.len() > pace.read_len() || pace.read_len() < HEAD_LEN {
            self.text = Box::new(BufReader::with_capacity(HEAD_LEN, self.take_rest()));
        }
    }

    /// Reads all that is left in `encoding`.
    pub fn decode(&mut self, encoding: &'static Encoding) -> Result<(), ReadError> {
        (self.text, self.is_decoded) = (decoder(self.take_rest(), encoding)?, true);
        Ok(())
    }

    /// A reader of what is pending and of all that follows it.
    fn take_rest(&mut self) -> Bytes {
        let pending = Cursor::new(self.pending().text.bytes().to_vec());
        (self.buffer, self.start) = Default::default();
        let text = std::mem::replace(&mut self.text, Box::new(io::empty()));
        if std::mem::take(&mut self.has_ended) {
            Box::new(pending)
        } else {
            Box::new(pending.chain(text))
        }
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

    /// Makes the end of the last chunk pending again.
    pub fn put_back(&mut self, bytes: &[u8]) {
        let joined = [bytes, self.pending().text.bytes()].concat();
        self.buffer.clear();
        self.start = self.buffer.extend(&joined).start;
    }

    /// Reads more of a record that has `open_len` bytes so far.
    pub fn read_more(&mut self, open_len: usize) -> Result<(), ReadError> {
        Ok(self.read(self.read_limit(open_len)?)?)
    }

    /// The same, but gives up and returns false if the input stays silent or fails. An error is
    /// kept for the read that would have met it.
    pub fn look_further(&mut self, open_len: usize) -> bool {
        let Ok(limit) = self.read_limit(open_len) else { return false };
        self.try_look_further(limit).unwrap_or_else(|error| {
            (self.text, self.has_stalled) = (Box::new(Failing(Some(error))), true);
            false
        })
    }

    fn try_look_further(&mut self, limit: usize) -> io::Result<bool> {
        if self.has_stalled {
            return Ok(false);
        } else if self.readiness.never_waits() {
            return self.read(limit).map(|()| true);
        }
        let text = std::mem::replace(&mut self.text, Box::new(io::empty()));
        match read_within(text, limit, PATIENCE) {
            Ok(arrival) => {
                let bytes;
                (self.text, bytes) = arrival?;
                self.has_ended = self.buffer.extend(&bytes).is_empty();
            }
            Err(late) => (self.text, self.has_stalled) = (late, true),
        }
        Ok(!self.has_stalled)
    }

    /// Shorter near the limit on records, so that none can pass it and end in one read.
    fn read_limit(&self, open_len: usize) -> Result<usize, ReadError> {
        let room = MAX_RECORD_LEN.checked_sub(open_len).ok_or(ReadError::TooLong)?;
        Ok(room.clamp(1, self.pace.read_len()))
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
    ) -> (Extent, Result<(), F::Error>) {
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
    fn read_records<F: Framer>(&mut self, framer: &mut F) -> Result<(), F::Error> {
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
            self.read_more(framer.open_len(&pending.text.bytes()[whole_len..]))?;
        }
    }
}

struct Failing(Option<io::Error>);

impl Read for Failing {
    fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
        self.0.take().map_or(Ok(0), Err)
    }
}
