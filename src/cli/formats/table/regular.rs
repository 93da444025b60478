//! The fast route through rows whose quotes are all where CSV puts them.
//!
//! There, a byte is inside quotes if an odd number come before it, which a running XOR tells for a
//! whole window. The delimiters and line feeds that are left end cells:
//!
//! ```text
//! text     "a,b",c,"""d"
//! quotes   1...1...111.1
//! inside   1111....1.11.
//! ends     .....1.1.....
//! ```
//!
//! A quote that opens must follow such an end or a quote that closes, and one that closes must come
//! before a delimiter, a line end or a quote. At any other, this route stops.

use fearless_simd::Simd;

use crate::bytes::{Offsets, Span, WINDOW_LEN, Window};

/// The offsets of what ends each cell, or each row, in the block of `text` that begins with a row
/// at `start`. They stop short of any irregular quote. A bare CR must end no line.
#[inline(always)]
pub fn try_ends<'a, S: Simd, const CELLS: bool>(
    simd: S,
    text: Span,
    start: usize,
    delimiter: u8,
    offsets: &'a mut Offsets,
) -> &'a [usize] {
    let block = text.slice(start, text.len().min(start + Offsets::BLOCK_LEN));
    let mut ends = offsets.gather(block.len() + WINDOW_LEN);
    // What the last byte of the window before was.
    let (mut was_inside, mut was_end, mut was_closer, mut was_cr) = (0_u64, 1, 0, 0);
    let windows = block.lengthened(WINDOW_LEN - 1).bytes().as_chunks().0;
    for (at, window) in (start..).step_by(WINDOW_LEN).zip(windows) {
        let window = Window::new(simd, window);
        let (quotes, line_feeds) = (window.equal_to(b'"'), window.equal_to(b'\n'));
        let inside = running_xor(quotes) ^ was_inside.wrapping_neg();
        let cell_ends = (window.equal_to(delimiter) | line_feeds) & !inside;
        let (openers, closers) = (quotes & inside, quotes & !inside);
        let follows_closer = closers << 1 | was_closer;
        // After a closing quote, a CR must be half of a line end.
        let crs = window.equal_to(b'\r') & follows_closer;
        let irregular = openers & !(cell_ends << 1 | was_end | follows_closer)
            | follows_closer & !(cell_ends | openers | crs)
            | (crs << 1 | was_cr) & !line_feeds;
        let sound = irregular.wrapping_sub(1) & !irregular;
        if CELLS {
            ends.note::<4>(at, cell_ends & sound);
        } else {
            ends.note::<1>(at, line_feeds & cell_ends & sound);
        }
        if irregular != 0 {
            break;
        }
        (was_inside, was_end) = (inside >> 63, cell_ends >> 63);
        (was_closer, was_cr) = (closers >> 63, crs >> 63);
    }
    let ends = ends.finish();
    &ends[..ends.iter().rposition(|&end| text.get(end) == Some(b'\n')).map_or(0, |last| last + 1)]
}

#[inline(always)]
fn running_xor(mut bits: u64) -> u64 {
    for shift in [1, 2, 4, 8, 16, 32] {
        bits ^= bits << shift;
    }
    bits
}
