//! Finding every place in a text where one of a few bytes stands.

use fearless_simd::Simd;

use crate::text::{Span, WINDOW_LEN};

const BLOCK_LEN: usize = 64 * WINDOW_LEN;
/// This many places are noted for each window, whether it has them or not.
const USUAL_MARKS: usize = 3;

/// Marks are gathered for a block at a time, to be visited in a second loop. A loop over each
/// window's own marks would end at a different count each time, and be mispredicted.
pub struct Marks<'a, const N: usize> {
    text: Span<'a>,
    needles: [u8; N],
    block_start: usize,
    block_end: usize,
    offsets: [u16; BLOCK_LEN + USUAL_MARKS],
    count: usize,
}

impl<'a, const N: usize> Marks<'a, N> {
    /// Prepares to find `needles` from `start` on.
    #[inline(always)]
    pub fn new(text: Span<'a>, start: usize, needles: [u8; N]) -> Self {
        Self { text, needles, block_start: start, block_end: start, offsets: [0; _], count: 0 }
    }

    /// Searches the next block, if there is one.
    #[inline(always)]
    pub fn advance<S: Simd>(&mut self, simd: S) -> bool {
        (self.block_start, self.block_end) =
            (self.block_end, self.text.len().min(self.block_end + BLOCK_LEN));
        let block = self.text.slice(self.block_start, self.block_end);
        let mut count = 0;
        for at in (0..block.len()).step_by(WINDOW_LEN) {
            let mut marks = block.window(simd, at).any_of(self.needles) & block.inside(at);
            let mut next = count;
            count += marks.count_ones() as usize;
            loop {
                for offset in &mut self.offsets[next..next + USUAL_MARKS] {
                    *offset = at as u16 + marks.trailing_zeros() as u16;
                    marks &= marks.wrapping_sub(1);
                }
                if marks == 0 {
                    break;
                }
                next += USUAL_MARKS;
            }
        }
        self.count = count;
        !block.is_empty()
    }

    /// Where in the text the marks of the current block are.
    #[inline(always)]
    pub fn in_block(&self) -> impl Iterator<Item = usize> {
        let start = self.block_start;
        self.offsets[..self.count].iter().map(move |&offset| start + usize::from(offset))
    }
}
