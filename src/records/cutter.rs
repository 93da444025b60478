//! Cutting one input into chunks of whole records, as soon as they arrive.

use super::Failure;
use super::scanner::{LineEnds, Scanner, Syntax};
use crate::input::{Bytes, HEAD_LEN, Readiness, UTF8_MARK};
use crate::text::{Buffer, Extent, Span};

const MAX_RECORD_LEN: usize = 16 << 20;
/// Large enough that threads rarely meet, and small enough to stay in a core's cache.
const READ_LEN: usize = 128 << 10;
/// Less than this is someone waiting for an answer, who is spared the wait for more.
const MIN_GATHERED_LEN: usize = 1024;

/// How a command wants its input cut.
#[derive(Clone, Copy, Default)]
pub struct CutOptions {
    /// Keep reading up to this many bytes while more have arrived.
    pub gather_len: usize,
    /// Whether line endings are written out again. If so, a CR must wait for the byte after it.
    pub keeps_endings: bool,
}

pub struct Cutter {
    text: Bytes,
    readiness: Readiness,
    options: CutOptions,
    pub line_ends: LineEnds,
    /// From `start` on, the bytes that are read but not yet in a chunk.
    buffer: Buffer,
    start: usize,
    has_ended: bool,
    /// The last chunk ended in a CR, so an LF that comes next is the rest of that ending.
    follows_cr: bool,
    /// Found after whole records that had to go out first.
    failure: Option<Failure>,
}

impl Cutter {
    pub fn new(text: Bytes, readiness: Readiness, options: CutOptions) -> Self {
        Self {
            text,
            readiness,
            options,
            line_ends: LineEnds::Undecided,
            buffer: Buffer::default(),
            start: 0,
            has_ended: false,
            follows_cr: false,
            failure: None,
        }
    }

    /// Passes over a byte-order mark, and returns it, or nothing.
    pub fn skip_mark(&mut self) -> Result<&'static [u8], Failure> {
        while !self.has_ended
            && self.buffer.len() < UTF8_MARK.len()
            && UTF8_MARK.starts_with(&self.buffer)
        {
            self.read(HEAD_LEN)?;
        }
        let mark = if self.buffer.starts_with(UTF8_MARK) { UTF8_MARK } else { b"" };
        self.start = mark.len();
        Ok(mark)
    }

    /// The bytes that are not yet in a chunk, and whether they are all that is left.
    pub fn pending(&self) -> (Span<'_>, bool) {
        (self.buffer.span_from(self.start), self.has_ended)
    }

    pub fn skip(&mut self, len: usize) {
        self.start += len;
    }

    /// Reads more of the record that starts `offset` bytes into what is pending.
    pub fn read_more(&mut self, offset: usize, scanner: &Scanner) -> Result<(), Failure> {
        let record = &self.buffer[self.start + offset..];
        if record.strip_suffix(b"\r").unwrap_or(record).len() > MAX_RECORD_LEN {
            return Err(if scanner.is_in_quotes() {
                Failure::TooLongInQuotes
            } else {
                Failure::TooLong
            });
        }
        // Shorter reads near the limit, so that no record can pass it and end in one read.
        self.read(MAX_RECORD_LEN.saturating_sub(record.len()).clamp(1, READ_LEN))
    }

    fn read(&mut self, limit: usize) -> Result<(), Failure> {
        self.has_ended = self.buffer.read_once(&mut self.text, limit)? == 0;
        if self.follows_cr && !self.has_ended {
            let is_crlf = self.buffer[self.start] == b'\n';
            self.line_ends.decide(if is_crlf { LineEnds::Lf } else { LineEnds::Cr });
            self.start += usize::from(is_crlf);
            self.follows_cr = false;
        }
        Ok(())
    }

    /// Puts the next whole records in `chunk` and returns where they lie, or `None` at the end.
    pub fn next_chunk(
        &mut self,
        syntax: Syntax,
        chunk: &mut Buffer,
    ) -> Result<Option<Extent>, Failure> {
        if let Some(failure) = self.failure.take() {
            return Err(failure);
        }
        // Reads go into the caller's buffer, which is the one in this thread's cache.
        self.start = chunk
            .restart_aligned(&self.buffer[self.start..], if self.has_ended { 0 } else { READ_LEN });
        std::mem::swap(&mut self.buffer, chunk);
        let mut scanner = Scanner::new(syntax, self.line_ends);
        let outcome = self.read_records(&mut scanner);
        std::mem::swap(&mut self.buffer, chunk);

        let records = Extent::new(self.start, self.start + scanner.row_start);
        self.buffer.clear();
        self.start = self.buffer.extend(&chunk[records.end..]).start;
        chunk.truncate(records.end);
        if records.is_empty() {
            return outcome.map(|()| None);
        }
        self.failure = outcome.err();
        Ok(Some(records))
    }

    /// Reads until `scanner` has passed at least one record, or there are no more.
    fn read_records(&mut self, scanner: &mut Scanner) -> Result<(), Failure> {
        loop {
            let (pending, is_whole) = self.pending();
            let (ends_in_cr, len) = (pending.bytes().ends_with(b"\r"), pending.len());
            scanner.line_ends = self.line_ends;
            let scanned = scanner.skip_rows(pending, is_whole);
            self.line_ends = scanner.line_ends;
            scanned?;
            let wants_more = len >= MIN_GATHERED_LEN
                && scanner.row_start < self.options.gather_len
                && self.readiness.is_ready();
            if is_whole {
                return Ok(());
            }
            if ends_in_cr
                && !wants_more
                && !self.options.keeps_endings
                && self.line_ends != LineEnds::Lf
            {
                (scanner.row_start, self.follows_cr) = (len, true);
            }
            if scanner.row_start > 0 && !wants_more {
                return Ok(());
            }
            self.read_more(scanner.row_start, scanner)?;
        }
    }
}
