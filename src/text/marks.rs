//! Finding every place in a text where one of a few bytes stands.

use fearless_simd::Simd;

use super::{Span, WINDOW_LEN};

const ROOM_LEN: usize = 2 * WINDOW_LEN;

/// Room for the places found. They are gathered first and visited in a second loop, because a
/// loop over each window's own marks would end at a different count each time, and be mispredicted.
#[derive(Clone, Default)]
pub struct Marks(Vec<usize>);

impl Marks {
    pub const BLOCK_LEN: usize = 8192;

    /// The offsets from `start` on that hold one of `needles`, and then the length of `text`.
    ///
    /// `USUAL` places are noted for each window, whether it has that many marks or not.
    #[inline(always)]
    pub fn find<S: Simd, const USUAL: usize>(
        &mut self,
        simd: S,
        text: Span,
        start: usize,
        needles: &[u8],
    ) -> &[usize] {
        let mut count = 0;
        for at in (start..text.len()).step_by(WINDOW_LEN) {
            let mut marks = text.window(simd, at).any_of(needles) & text.inside(at);
            let room = self.room(count);
            count += marks.count_ones() as usize;
            for offsets in room.as_chunks_mut::<USUAL>().0 {
                for offset in offsets {
                    *offset = at + marks.trailing_zeros() as usize;
                    marks &= marks.wrapping_sub(1);
                }
                if marks == 0 {
                    break;
                }
            }
        }
        self.room(count)[0] = text.len();
        &self.0[..=count]
    }

    /// The marks in the block of `text` at `start`. Going by blocks keeps the room in cache.
    #[inline(always)]
    pub fn find_in_block<S: Simd, const USUAL: usize>(
        &mut self,
        simd: S,
        text: Span,
        start: usize,
        needles: &[u8],
    ) -> &[usize] {
        let marks = self.find::<S, USUAL>(
            simd,
            text.slice(0, text.len().min(start + Self::BLOCK_LEN)),
            start,
            needles,
        );
        &marks[..marks.len() - 1]
    }

    #[inline(always)]
    fn room(&mut self, start: usize) -> &mut [usize] {
        if self.0.len() < start + ROOM_LEN {
            self.0.resize(start + 2 * ROOM_LEN, 0);
        }
        &mut self.0[start..start + ROOM_LEN]
    }
}
