//! The format in which each line is a text, and the cutter of every format that has lines.

use super::line_ends::LineEnds;
use super::outcomes::Blanks;
use super::{Cutter, Failure, InputFormat, Opened, ReadOptions, Records};
use crate::cli::engine::{Feed, Framer, Pending};

pub fn open(options: &ReadOptions) -> Opened {
    Opened::new(LineCutter::new(options.keeps_endings), Lines)
}

struct Lines;

impl InputFormat for Lines {
    fn split(&self, records: &mut Records) {
        records.split_lines(Blanks::EmptyOrComment);
    }

    fn is_whole_lines(&self) -> bool {
        true
    }
}

pub struct LineCutter {
    line_ends: LineEnds,
    /// If endings are written out again, a CR must wait for the byte after it.
    keeps_endings: bool,
    /// The last chunk ended in a CR that did not wait, so the next may start with the rest of
    /// that ending.
    follows_cr: bool,
}

impl LineCutter {
    pub fn new(keeps_endings: bool) -> Self {
        Self { line_ends: LineEnds::Undecided, keeps_endings, follows_cr: false }
    }

    /// For the rest of an input whose first line has been read.
    pub fn carrying_on(line_ends: LineEnds) -> Self {
        Self { line_ends, ..Self::new(true) }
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
}

impl Cutter for LineCutter {
    fn cut(&mut self, feed: &mut Feed, records: &mut Records) -> Result<(), Failure> {
        self.skip_rest_of_ending(feed)?;
        let mut framer = LineFramer { cutter: self, scanned: 0, whole_len: 0 };
        let outcome = records.take_chunk(feed, &mut framer);
        records.line_ends = self.line_ends;
        outcome
    }
}

struct LineFramer<'a> {
    cutter: &'a mut LineCutter,
    scanned: usize,
    whole_len: usize,
}

impl Framer for LineFramer<'_> {
    type Error = Failure;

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

    fn most_records(text: &[u8]) -> usize {
        LineEnds::most_in(text)
    }
}
