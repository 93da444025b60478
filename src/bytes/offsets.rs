//! Finding every place in a text where one of a few bytes stands.

use fearless_simd::Simd;

use super::{Span, WINDOW_LEN, Window};

/// Room for the offsets that a search finds. They are gathered first and visited in a second loop.
/// A loop over each window's own hits would run a different number of times each time, and so be
/// mispredicted.
#[derive(Clone, Default)]
pub struct Offsets(Vec<usize>);

impl Offsets {
    /// Searching this much at a time keeps the room small and in cache.
    pub const BLOCK_LEN: usize = 64 * WINDOW_LEN;

    /// The offsets of `needles` in the block of `text` that begins at `start`.
    ///
    /// `USUAL` offsets are noted for each window, whether it has that many hits or not.
    #[inline(always)]
    pub fn in_block<S: Simd, const USUAL: usize>(
        &mut self,
        simd: S,
        text: Span,
        start: usize,
        needles: &[u8],
    ) -> &[usize] {
        let block = text.slice(start, text.len().min(start + Self::BLOCK_LEN));
        self.0.resize(self.0.len().max(block.len() + WINDOW_LEN), 0);
        let (slots, mut count, mut at) = (&mut *self.0, 0, 0);
        for bytes in block.bytes().as_chunks().0 {
            count = note_offsets::<USUAL>(
                slots,
                count,
                start + at,
                Window::new(simd, bytes).any_of(needles),
            );
            at += WINDOW_LEN;
        }
        count = note_offsets::<USUAL>(
            slots,
            count,
            start + at,
            block.window(simd, at).any_of(needles) & block.inside(at),
        );
        &slots[..count]
    }
}

/// Adds the hits of the window at `offset` to the first `count` slots, and returns the new count.
#[inline(always)]
pub fn note_offsets<const USUAL: usize>(
    slots: &mut [usize],
    count: usize,
    offset: usize,
    mut hits: u64,
) -> usize {
    let (mut next, new_count) = (count, count + hits.count_ones() as usize);
    // Checking the bound in this way costs one comparison for each turn of the loop.
    let last = slots.len().checked_sub(USUAL).expect("there is room for a window's hits");
    loop {
        assert!(next <= last);
        for slot in &mut slots[next..][..USUAL] {
            *slot = offset + hits.trailing_zeros() as usize;
            hits &= hits.wrapping_sub(1);
        }
        if hits == 0 {
            return new_count;
        }
        next += USUAL;
    }
}
