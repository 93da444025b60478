//! Cutting an input into chunks of lines, and the format `lines`, in which each line is a text.

use super::{Chunk, Cutter, Layout, Opening, Purpose, Request, Splitter};
use crate::cli::engine::{Failure, Feed, Framer, Pending};
use crate::cli::records::{Blanks, LineEnds, Records};

pub(super) fn open(opening: &Opening) -> Result<Box<dyn Cutter>, Failure> {
    Ok(cut_lines(opening, WholeLines))
}

#[derive(Clone)]
struct WholeLines;

impl Splitter for WholeLines {
    fn split(&mut self, records: &mut Records, request: &Request) {
        records.split_lines(request.level, Blanks::Lines);
    }
}

/// A cutter that gives each chunk of lines a clone of `splitter`.
pub(super) fn cut_lines(
    opening: &Opening,
    splitter: impl Splitter + Clone + 'static,
) -> Box<dyn Cutter> {
    Box::new((LineCutter::new(opening), splitter))
}

impl<S: Splitter + Clone + 'static> Cutter for (LineCutter, S) {
    fn cut(&mut self, feed: &mut Feed, chunk: &mut Chunk) -> Result<(), Failure> {
        chunk.splitter = Some(Box::new(self.1.clone()));
        self.0.cut(feed, chunk)
    }
}

pub struct LineCutter {
    line_ends: LineEnds,
    /// Whether line endings are printed. If so, a final CR must wait to see if an LF follows it.
    keeps_endings: bool,
    /// Whether the last chunk ended in a CR. If so, the next may start with the LF of that ending.
    follows_cr: bool,
}

impl LineCutter {
    pub(super) fn new(Opening { request, layout, .. }: &Opening) -> Self {
        let keeps_endings = request.purpose == Purpose::Filter
            || (request.purpose.prints_rows() && *layout != Layout::Lines);
        Self { line_ends: LineEnds::Undecided, keeps_endings, follows_cr: false }
    }

    /// For the rest of an input whose first line has been read.
    pub fn carrying_on(line_ends: LineEnds) -> Self {
        Self { line_ends, keeps_endings: true, follows_cr: false }
    }

    fn skip_rest_of_ending(&mut self, feed: &mut Feed) -> Result<(), Failure> {
        while self.follows_cr {
            let Pending { text, is_whole } = feed.pending();
            let joined = [b"\r", &text.bytes()[..text.len().min(3)]].concat();
            match self.line_ends.first_ending(&joined, 0, is_whole) {
                Some(ending) => {
                    feed.skip(ending.end - 1);
                    self.follows_cr = false;
                }
                None => feed.read_more(0)?,
            }
        }
        Ok(())
    }

    pub fn cut(&mut self, feed: &mut Feed, chunk: &mut Chunk) -> Result<(), Failure> {
        self.skip_rest_of_ending(feed)?;
        let mut framer = LineFramer { cutter: self, scanned: 0, whole_len: 0 };
        let outcome = chunk.read(feed, &mut framer);
        chunk.records.line_ends = self.line_ends;
        outcome
    }
}

struct LineFramer<'a> {
    cutter: &'a mut LineCutter,
    scanned: usize,
    whole_len: usize,
}

impl Framer for LineFramer<'_> {
    fn advance(&mut self, Pending { text, is_whole }: Pending) -> Result<(), Failure> {
        let (text, LineCutter { line_ends, keeps_endings, follows_cr }) =
            (text.bytes(), &mut *self.cutter);
        if std::mem::take(follows_cr) {
            self.whole_len = 0;
        }
        if let Some(ending) = line_ends.last_ending(text, self.scanned, is_whole) {
            self.whole_len = ending.end;
        }
        self.scanned = line_ends.settled_len(text, is_whole);
        if is_whole {
            self.whole_len = text.len();
        } else if self.whole_len == 0
            && self.scanned < text.len()
            && *line_ends != LineEnds::Lf
            && !*keeps_endings
        {
            // Whatever follows this CR, the line is whole, and someone may be waiting for its answer.
            (self.whole_len, *follows_cr) = (self.scanned + 1, true);
        }
        Ok(())
    }

    fn whole_len(&self) -> usize {
        self.whole_len
    }

    fn open_len(&self, rest: &[u8]) -> usize {
        self.cutter.line_ends.settled_len(rest, false)
    }
}
