//! A table's rows and cells, as a bit for each byte of its text.

use fearless_simd::{Level, dispatch};

use crate::bytes::{Extent, WINDOW_LEN, note_offsets};
use crate::cli::records::LineEnds;

/// How many words of marks are turned into offsets at a time.
const BLOCK_WORDS: usize = 64;

/// A bit is set at each delimiter and at the last byte of each row's line ending. A last row that
/// has no ending has its bit just past the text.
#[derive(Default)]
pub struct Marks(pub Vec<u64>);

pub struct Row<'a> {
    /// The row, without its line ending.
    pub extent: Extent,
    /// The marks that end its cells.
    pub ends: &'a [usize],
}

impl Row<'_> {
    #[inline(always)]
    pub fn cell(&self, column: usize) -> Option<Extent> {
        let end = self.extent.end.min(*self.ends.get(column)?);
        Some(Extent::new(
            if column == 0 { self.extent.start } else { self.ends[column - 1] + 1 },
            end,
        ))
    }
}

impl Marks {
    pub fn make_room(&mut self, text_len: usize) {
        self.0.resize(text_len / WINDOW_LEN + 1, 0);
    }

    pub fn set(&mut self, at: usize) {
        self.0[at / WINDOW_LEN] |= 1 << (at % WINDOW_LEN);
    }

    /// Visits each row of `text`. A row with more than `width` cells may lack some of the extra ones.
    #[inline(always)]
    pub fn for_each_row(
        &self,
        level: Level,
        text: &[u8],
        mut line_ends: LineEnds,
        width: usize,
        mut visit: impl FnMut(Row),
    ) {
        let (mut ends, mut count, mut start) = (Vec::new(), 0, 0);
        for (first, words) in
            (0..).step_by(BLOCK_WORDS * WINDOW_LEN).zip(self.0.chunks(BLOCK_WORDS))
        {
            ends.resize(ends.len().max(count + (words.len() + 1) * WINDOW_LEN), 0);
            dispatch!(level, _ => for (at, &word) in (first..).step_by(WINDOW_LEN).zip(words) {
                count = note_offsets::<4>(&mut ends, count, at, word);
            });
            let mut row_first = 0;
            for (index, &at) in ends[..count].iter().enumerate() {
                let end = match text.get(at) {
                    Some(b'\n' | b'\r') => {
                        line_ends.ending_at(text, at).map_or(at, |ending| ending.start)
                    }
                    Some(_) => continue,
                    None if start >= text.len() => return,
                    None => text.len(),
                };
                visit(Row { extent: Extent::new(start, end), ends: &ends[row_first..=index] });
                (start, row_first) = (at + 1, index + 1);
            }
            let kept_count = width.min(count - row_first);
            ends.copy_within(row_first..row_first + kept_count, 0);
            count = kept_count;
        }
    }
}
