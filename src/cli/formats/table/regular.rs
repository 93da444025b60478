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

/// Regular rows that follow each other.
#[derive(Clone, Default)]
pub struct RegularRows {
    start: usize,
    /// Just past the last line feed that ends one.
    pub end: usize,
    /// A bit for each byte from `start` on, set if it ends a cell.
    cell_ends: Vec<u64>,
}

impl RegularRows {
    /// Finds those in `text` that begin with the row at `start`. A bare CR must end no line.
    #[inline(always)]
    pub fn find<S: Simd>(&mut self, simd: S, text: Span, start: usize, delimiter: u8) {
        self.cell_ends.resize((text.len() - start).div_ceil(WINDOW_LEN), 0);
        let len = mark_cell_ends(simd, text.skip(start), delimiter, &mut self.cell_ends);
        (self.start, self.end) = (start, start + len);
    }

    /// The offsets of what ends each cell, a block at a time, as far as `limit`.
    #[inline(always)]
    pub fn ends_in_block<'a>(
        &self,
        block: usize,
        limit: usize,
        offsets: &'a mut Offsets,
    ) -> &'a [usize] {
        let mut ends = offsets.gather(Offsets::BLOCK_LEN);
        let words = &self.cell_ends[(block - self.start) / WINDOW_LEN..];
        for (at, &word) in
            (block..limit.min(block + Offsets::BLOCK_LEN)).step_by(WINDOW_LEN).zip(words)
        {
            ends.note::<4>(at, word);
        }
        let ends = ends.finish();
        &ends[..ends.iter().rposition(|&end| end < limit).map_or(0, |last| last + 1)]
    }
}

/// Stops short of any irregular quote, and returns the length of the whole rows before that.
#[inline(always)]
fn mark_cell_ends<S: Simd>(simd: S, text: Span, delimiter: u8, marks: &mut [u64]) -> usize {
    // What the last byte of the window before was.
    let (mut was_inside, mut was_end, mut was_closer, mut was_cr) = (0_u64, 1, 0, 0);
    let mut sound_len = text.len();
    let windows = text.lengthened(WINDOW_LEN - 1).bytes().as_chunks().0;
    for (index, (window, marks)) in windows.iter().zip(&mut *marks).enumerate() {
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
        *marks = cell_ends;
        if irregular != 0 {
            sound_len = sound_len.min(index * WINDOW_LEN + irregular.trailing_zeros() as usize);
            break;
        }
        (was_inside, was_end) = (inside >> 63, cell_ends >> 63);
        (was_closer, was_cr) = (closers >> 63, crs >> 63);
    }
    rows_len(&text.bytes()[..sound_len], marks)
}

/// As far as the last line feed that is outside quotes.
fn rows_len(text: &[u8], cell_ends: &[u64]) -> usize {
    let ends_cell = |at: &usize| cell_ends[at / WINDOW_LEN] >> (at % WINDOW_LEN) & 1 != 0;
    memchr::memrchr_iter(b'\n', text).find(ends_cell).map_or(0, |at| at + 1)
}

#[inline(always)]
fn running_xor(mut bits: u64) -> u64 {
    for shift in [1, 2, 4, 8, 16, 32] {
        bits ^= bits << shift;
    }
    bits
}
