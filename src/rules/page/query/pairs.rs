//! Cutting a respelled query into its `key=value` pairs.

use fearless_simd::Simd;

use crate::bytes::{Span, WINDOW_LEN, note_offsets};

const USUAL_PAIRS_IN_WINDOW: usize = 4;

#[derive(Clone, Copy)]
pub struct Pairs<'a> {
    pub query: Span<'a>,
    /// Where each pair starts, and where one more would.
    starts: &'a [usize],
    /// Whether each has one `=`, and no escape before it. If not, they need mending.
    pub are_finished: bool,
}

impl<'a> Pairs<'a> {
    #[inline(always)]
    pub fn count(self) -> usize {
        self.starts.len() - 1
    }

    #[inline(always)]
    pub fn get(self, index: usize) -> Span<'a> {
        self.query.slice(self.starts[index], self.starts[1..][index] - 1)
    }

    /// The first eight bytes from the start of a pair, lowest first. `index` may be the count.
    #[inline(always)]
    pub fn head(self, index: usize) -> u64 {
        u64::from_le_bytes(*self.query.load(self.starts[index]))
    }
}

#[derive(Clone, Default)]
pub struct PairCutter {
    starts: Vec<usize>,
}

impl PairCutter {
    /// Cuts the query, and checks with one subtraction that each pair has exactly one `=`.
    /// Subtracting the bit of a pair's start from the bit of its `=` sets the bits of its key. If a
    /// pair has a second `=`, that bit stays set. If it has none, the run of bits reaches a `&` or
    /// the end. Here the lowest bit is on the left:
    ///
    /// ```text
    /// query       ab=1&cde=2    ab&c=1    a=b=c
    /// signs       ..1.....1.    ....1.    .1.1.
    /// starts      1....1....    1..1..    1....
    /// difference  11...111..    111...    1..1.
    /// verdict     finished      hits &    hits =
    /// ```
    #[inline(always)]
    pub fn cut<'a, S: Simd>(&'a mut self, simd: S, query: Span<'a>) -> Pairs<'a> {
        let (mut faults, mut starts_piece, mut in_key) = (0, 1, false);
        let (mut at, mut count) = (0, 1);
        loop {
            let (window, inside) = (query.window(simd, at), query.inside(at));
            let (ampersands, signs) =
                (window.equal_to(b'&') & inside, window.equal_to(b'=') & inside);
            let (keys, borrowed) = signs.overflowing_sub(ampersands << 1 | starts_piece);
            let (keys, borrowed_again) = keys.overflowing_sub(in_key.into());
            faults |= keys & window.any_of(b"&=%");
            (starts_piece, in_key) = (ampersands >> 63, borrowed | borrowed_again);

            if self.starts.len() < count + 2 * WINDOW_LEN {
                self.starts.resize(count + 4 * WINDOW_LEN, 0);
            }
            count =
                note_offsets::<USUAL_PAIRS_IN_WINDOW>(&mut self.starts, count, at + 1, ampersands);
            at += WINDOW_LEN;
            if at >= query.len() {
                break;
            }
        }
        self.starts[count] = query.len() + 1;
        Pairs {
            query,
            starts: &self.starts[..count + 1],
            are_finished: faults | starts_piece == 0 && !in_key,
        }
    }
}
