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

use super::dialect::Dialect;
use crate::bytes::{Span, WINDOW_LEN, low_bits};

/// Marks the rows from `start` on as far as they are whole and regular, and returns where they end.
/// A bare CR must end no line.
#[inline(always)]
pub fn try_mark_rows<S: Simd>(
    simd: S,
    text: Span,
    start: usize,
    dialect: Dialect,
    marks: &mut [u64],
) -> usize {
    let quote_mask = if dialect.has_quotes { !0 } else { 0 };
    // What the last byte of the window before was.
    let (mut was_inside, mut was_end, mut was_closer, mut was_cr) =
        (0_u64, 1 << (start % WINDOW_LEN), 0, 0);
    let (mut word, mut ours, mut sound_len) =
        (start / WINDOW_LEN, !low_bits(start % WINDOW_LEN), text.len());
    while word * WINDOW_LEN < sound_len {
        let window = text.window(simd, word * WINDOW_LEN);
        let (quotes, line_feeds) =
            (window.equal_to(b'"') & quote_mask & ours, window.equal_to(b'\n'));
        let inside = running_xor(quotes) ^ was_inside.wrapping_neg();
        let cell_ends = (window.equal_to(dialect.delimiters[0]) | line_feeds) & !inside & ours;
        let (openers, closers) = (quotes & inside, quotes & !inside);
        let follows_closer = closers << 1 | was_closer;
        // After a closing quote, a CR must be half of a line end.
        let crs = window.equal_to(b'\r') & follows_closer;
        let irregular = openers & !(cell_ends << 1 | was_end | follows_closer)
            | follows_closer & !(cell_ends | openers | crs)
            | (crs << 1 | was_cr) & !line_feeds;
        marks[word] |= cell_ends;
        if irregular != 0 {
            sound_len = sound_len.min(word * WINDOW_LEN + irregular.trailing_zeros() as usize);
        }
        (was_inside, was_end) = (inside >> 63, cell_ends >> 63);
        (was_closer, was_cr, word, ours) = (closers >> 63, crs >> 63, word + 1, !0);
    }
    let end = last_row_end(&text.bytes()[..sound_len], start, marks);
    for (word, marks) in marks[..word].iter_mut().enumerate().skip(end / WINDOW_LEN) {
        *marks &= low_bits(end.saturating_sub(word * WINDOW_LEN));
    }
    end
}

/// The end of the last marked row from `start` on, or else `start`.
fn last_row_end(text: &[u8], start: usize, marks: &[u64]) -> usize {
    let is_marked = |at: &usize| marks[at / WINDOW_LEN] >> (at % WINDOW_LEN) & 1 != 0;
    let line_feeds = memchr::memrchr_iter(b'\n', &text[start..]);
    line_feeds.map(|at| start + at).find(is_marked).map_or(start, |at| at + 1)
}

#[inline(always)]
fn running_xor(mut bits: u64) -> u64 {
    for shift in [1, 2, 4, 8, 16, 32] {
        bits ^= bits << shift;
    }
    bits
}
