//! Finding the few lines of a list that any check could concern, at little cost to the rest.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x16, u8x64};

use crate::bytes::{WINDOW_LEN, set_bits};
use crate::cli::records::Records;

/// Indices of lines, in order.
#[derive(Default)]
pub struct Suspects {
    pub doubtful: Vec<usize>,
    pub with_amp: Vec<usize>,
}

pub fn suspects(level: Level, records: &Records) -> Suspects {
    let (buffer, lines) = (records.texts.buffer.span_from(0), &*records.texts.extents);
    let (mut found, mut line) = (Suspects::default(), 0);
    let mut judge = |hit: usize| {
        let list = match &buffer.bytes()[..=hit] {
            [.., b'&', b'a', b'm', b'p', b';'] => &mut found.with_amp,
            // The ends of `&#38;` and `&#x26;`.
            [.., b'3', b'8', b';'] | [.., b'2', b'6', b';'] => &mut found.doubtful,
            [.., b';'] => return,
            _ => &mut found.doubtful,
        };
        line += lines[line..].iter().take_while(|line| line.end <= hit).count();
        list.extend((list.last() != Some(&line)).then_some(line));
    };
    let text = records.texts.buffer.span(records.bytes);
    let windows = text.lengthened(WINDOW_LEN - 1).bytes().as_chunks::<WINDOW_LEN>().0;
    dispatch!(level, simd => for (at, window) in (0..).step_by(WINDOW_LEN).zip(windows) {
        // This finds a space, the `;` of an entity, and the first byte of any other white space or
        // invisible mark. Each such byte stands in the table at the index of its low four bits, so
        // one look-up tests for them all.
        let odd = u8x16::from_slice(simd, b" \xe1\xe2\xe3\0\0\0\0\0\0\0;\0\0\0\0");
        let bytes = u8x64::from_slice(simd, window);
        let hits = u8x64::block_splat(odd).swizzle_dyn_within_blocks(bytes & 15).simd_eq(bytes) | bytes.simd_eq(0xc2);
        if hits.any_true() {
            set_bits(hits.to_bitmask() & text.inside(at)).for_each(|hit| judge(records.bytes.start + at + hit));
        }
    });
    let twice =
        lines.iter().enumerate().filter(|(_, line)| may_have_scheme_twice(buffer.load(line.start)));
    twice.for_each(|(index, _)| found.doubtful.push(index));
    found.doubtful.sort_unstable();
    found.doubtful.dedup();
    found
}

/// Whether a second `http` is where the first scheme would end.
#[inline(always)]
fn may_have_scheme_twice(start: &[u8; 13]) -> bool {
    let is_http = |at: usize| {
        let word = u32::from_le_bytes(*start[at..].first_chunk().expect("4 bytes fit"));
        word | 0x2020_2020 == u32::from_le_bytes(*b"http")
    };
    // A quote before the URL moves it by one place, and white space could move it anywhere.
    let is_moved = || is_http(9) || !start[0].is_ascii_graphic() || !start[1].is_ascii_graphic();
    is_http(7) || is_http(8) || (start[0] != b'h' && is_moved())
}
