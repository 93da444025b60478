//! Finding every place in a text where one of a few bytes stands.

use std::ops::ControlFlow;

use fearless_simd::Simd;

use crate::text::{Span, WINDOW_LEN};

const BLOCK_LEN: usize = 64 * WINDOW_LEN;
/// This many places are noted for each window whether it has them or not.
const USUAL_MARKS: usize = 4;

/// Calls `visit` with each offset from `start` on that holds one of `needles`, until it breaks.
///
/// Offsets are gathered for a block at a time, and visited in a second loop. A loop over each
/// window's own marks would end at a different count each time, and be mispredicted.
#[inline(always)]
pub fn for_each_mark<S: Simd, B, const N: usize>(
    simd: S,
    text: Span,
    start: usize,
    needles: [u8; N],
    mut visit: impl FnMut(usize) -> ControlFlow<B>,
) -> ControlFlow<B> {
    let mut offsets = [0_u16; BLOCK_LEN + USUAL_MARKS];
    for block in (start..text.len()).step_by(BLOCK_LEN) {
        let mut count = 0;
        for at in (block..text.len().min(block + BLOCK_LEN)).step_by(WINDOW_LEN) {
            let mut marks = text.window(simd, at).any_of(needles) & text.inside(at);
            let mut next = count;
            count += marks.count_ones() as usize;
            loop {
                for offset in &mut offsets[next..][..USUAL_MARKS] {
                    *offset = (at - block) as u16 + marks.trailing_zeros() as u16;
                    marks &= marks.wrapping_sub(1);
                }
                if marks == 0 {
                    break;
                }
                next += USUAL_MARKS;
            }
        }
        for &offset in &offsets[..count] {
            visit(block + usize::from(offset))?;
        }
    }
    ControlFlow::Continue(())
}
