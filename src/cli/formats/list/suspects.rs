//! Finding the few lines of a list that any check could concern, at almost no cost to the rest.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, u8x16, u8x64};

use crate::bytes::{Extent, Span, WINDOW_LEN};
use crate::cli::formats::Records;

/// Indices of lines.
#[derive(Default)]
pub struct Suspects {
    pub doubtful: Vec<usize>,
    pub with_amp: Vec<usize>,
}

pub fn suspects(records: &Records, runs: &mut dyn Iterator<Item = Range<usize>>) -> Suspects {
    let (all, lines) = (records.texts.buffer.span_from(0), records.extents());
    let (mut doubtful, mut with_amp) = (Hits::new(lines), Hits::new(lines));
    dispatch!(records.level(), simd => for run in runs.filter(|run| !run.is_empty()) {
        let start = lines[run.start].start;
        let (text, mut looked) = (all.slice(start, lines[run.end - 1].end), 0);
        (doubtful.next, with_amp.next) = (run.start, run.start);
        for (at, window) in (0..).step_by(WINDOW_LEN).zip(text.lengthened(WINDOW_LEN - 1).bytes().as_chunks().0) {
            if has_odd_byte(simd, window) {
                // What an odd byte belongs to may have started in the window before, or end in the next.
                looked = looked.max(at - WINDOW_LEN.min(at));
                while looked < text.len().min(at + 2 * WINDOW_LEN) {
                    let (doubts, amps) = look_closely(simd, text, looked);
                    doubtful.add(start + looked, doubts & text.inside(looked));
                    with_amp.add(start + looked, amps & text.inside(looked));
                    looked += WINDOW_LEN;
                }
            }
        }
        for index in run {
            // A second scheme has no odd byte, but a `t` as the tenth. Trimmed VT, FF or CR would move it.
            let [first, .., ninth, tenth, eleventh] = *all.load::<11>(lines[index].start);
            let is_t = |byte: u8| byte | 0x20 == b't';
            if (is_t(tenth) & (is_t(ninth) | is_t(eleventh))) | (0x0b..=0x0d).contains(&first) {
                doubtful.indices.push(index);
            }
        }
    });
    Suspects { doubtful: doubtful.indices, with_amp: with_amp.indices }
}

/// Whether any byte is one of those below, or can start a character that is white space or invisible.
#[inline(always)]
fn has_odd_byte<S: Simd>(simd: S, window: &[u8; WINDOW_LEN]) -> bool {
    // Each at the index of its low half, where alone it can equal the byte that looks it up.
    const ODD: [u8; 16] = *b" \0\"\0\0\0\0\0\0\t\0;<\0\0\0";
    let bytes = u8x64::from_slice(simd, window);
    let odd =
        u8x64::block_splat(u8x16::from_slice(simd, &ODD)).swizzle_dyn_within_blocks(bytes & 15);
    (odd.simd_eq(bytes) | bytes.simd_eq(0xc2) | bytes.simd_ge(0xe0)).any_true()
}

/// The first mask has spaces, each `&#`, each `/http`, and the bytes that can start other white space
/// or an invisible mark. The second has each `&amp;`.
#[inline(always)]
fn look_closely<S: Simd>(simd: S, text: Span, at: usize) -> (u64, u64) {
    let bytes: &[u8; WINDOW_LEN + 4] = text.load(at);
    macro_rules! shifted {
        ($by:literal) => {
            u8x64::from_slice(simd, &bytes[$by..$by + WINDOW_LEN])
        };
    }
    let (first, second, fifth) = (shifted!(0), shifted!(1), shifted!(4));
    let starts_mark = first.simd_eq(0xc2) | (first & 0xfc).simd_eq(0xe0);
    let starts_scheme =
        first.simd_eq(b'/') & (second | 0x20).simd_eq(b'h') & (fifth | 0x20).simd_eq(b'p');
    let ampersands = first.simd_eq(b'&');
    let doubts =
        first.simd_eq(b' ') | starts_mark | starts_scheme | (ampersands & second.simd_eq(b'#'));
    let amps = ampersands
        & second.simd_eq(b'a')
        & shifted!(2).simd_eq(b'm')
        & shifted!(3).simd_eq(b'p')
        & fifth.simd_eq(b';');
    (doubts.to_bitmask(), amps.to_bitmask())
}

/// The lines that hits fall in.
struct Hits<'a> {
    lines: &'a [Extent],
    indices: Vec<usize>,
    /// A hit before this line is passed over.
    next: usize,
}

impl<'a> Hits<'a> {
    fn new(lines: &'a [Extent]) -> Self {
        Self { lines, indices: Vec::new(), next: 0 }
    }

    #[inline(always)]
    fn add(&mut self, start: usize, mut hits: u64) {
        while hits != 0 {
            let hit = start + hits.trailing_zeros() as usize;
            let begun_count =
                self.lines[self.next..].iter().take_while(|line| line.start <= hit).count();
            self.next += begun_count;
            self.indices.extend((begun_count > 0).then(|| self.next - 1));
            hits &= hits - 1;
        }
    }
}
