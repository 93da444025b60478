//! Looking at the first lines of an input, without using them up.

use super::opening::{MAX_TOP_LEN, MAX_TOP_LINES};
use crate::bytes::Extent;
use crate::cli::engine::{Failure, Feed, Pending};
use crate::cli::records::LineEnds;

#[derive(Default)]
pub struct TopLines {
    line_ends: LineEnds,
    /// Where the next line starts, and how many came before it.
    pub start: usize,
    pub count: usize,
}

impl TopLines {
    /// Waits for the next line, and returns where it lies in what is pending.
    pub fn next(&mut self, feed: &mut Feed) -> Result<Option<Extent>, Failure> {
        let mut scanned = self.start;
        while self.count < MAX_TOP_LINES && self.start < MAX_TOP_LEN {
            let Pending { text, is_whole } = feed.pending();
            let ending = self.line_ends.first_ending(text.bytes(), scanned, is_whole);
            if let Some(ending) = ending.or(is_whole.then_some(Extent::empty_at(text.len()))) {
                let start = std::mem::replace(&mut self.start, ending.end);
                self.count += 1;
                return Ok((start < ending.end).then_some(Extent::new(start, ending.start)));
            }
            scanned = self.line_ends.settled_len(text.bytes(), false).max(self.start);
            feed.read_more(scanned - self.start)?;
        }
        Ok(None)
    }
}
