//! Finding line endings. Every format uses this code.

use fearless_simd::{Level, dispatch};
use memchr::{memchr, memchr_iter, memchr2_iter};

use crate::bytes::{Extent, Offsets, Texts, WINDOW_LEN};

/// Which bytes end an input's lines. Its first line decides.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum LineEnds {
    #[default]
    Undecided,
    /// LF and CRLF, and the CR CR LF of a file that was converted twice.
    Lf,
    /// LF, CRLF and a bare CR.
    Cr,
}

impl LineEnds {
    /// The line ending whose last byte is the CR or LF at `at`, if there is one. `text` must not
    /// stop short of what [`Self::settled_len`] asks for.
    #[inline(always)]
    pub fn ending_at(&mut self, text: &[u8], at: usize) -> Option<Extent> {
        let (start, seen) = match text[at] {
            b'\n' => (at - self.trailing_crs(&text[..at]), Self::Lf),
            _ if *self == Self::Lf || text[at..].starts_with(b"\r\n") => return None,
            _ if *self == Self::Undecided && text[at..].starts_with(b"\r\r\n") => return None,
            _ => (at, Self::Cr),
        };
        if *self == Self::Undecided {
            *self = seen;
        }
        Some(Extent::new(start, at + 1))
    }

    /// How many bytes at the end of `text` would join an LF that came next.
    #[inline(always)]
    fn trailing_crs(self, text: &[u8]) -> usize {
        match text {
            [.., b'\r', b'\r'] if self != Self::Cr => 2,
            _ => text.ends_with(b"\r").into(),
        }
    }

    /// The length of `text` without any final CRs whose meaning depends on the bytes still to come.
    pub fn settled_len(self, text: &[u8], is_whole: bool) -> usize {
        text.len() - if is_whole { 0 } else { self.trailing_crs(text) }
    }

    /// The first ending whose last byte is at or after `from`.
    pub fn first_ending(&mut self, text: &[u8], from: usize, is_whole: bool) -> Option<Extent> {
        let fresh = text.get(from..self.settled_len(text, is_whole))?;
        memchr2_iter(b'\n', b'\r', fresh).find_map(|at| self.ending_at(text, from + at))
    }

    /// The last ending whose last byte is at or after `from`.
    pub fn last_ending(&mut self, text: &[u8], from: usize, is_whole: bool) -> Option<Extent> {
        if *self == Self::Undecided {
            self.first_ending(text, from, is_whole)?;
        }
        let fresh = text.get(from..self.settled_len(text, is_whole))?;
        memchr2_iter(b'\n', b'\r', fresh).rev().find_map(|at| self.ending_at(text, from + at))
    }

    /// The length of the ending that `rest` starts with, or 0 if it is empty.
    #[inline(always)]
    pub fn ending_len(mut self, rest: &[u8]) -> usize {
        match rest {
            [b'\n', ..] => 1,
            [b'\r', b'\n', ..] => 2,
            _ => (0..rest.len())
                .find_map(|at| self.ending_at(rest, at))
                .map_or(0, |ending| ending.end),
        }
    }

    /// The number of endings in `text`, quoted ones included.
    pub fn count(mut self, text: &[u8]) -> usize {
        match self {
            Self::Lf => memchr_iter(b'\n', text).count(),
            _ => memchr2_iter(b'\n', b'\r', text).filter_map(|at| self.ending_at(text, at)).count(),
        }
    }

    /// Whether `byte` is the last of an ending.
    pub fn has(self, byte: u8) -> bool {
        byte == b'\n' || (byte == b'\r' && self != Self::Lf)
    }

    /// Each line of `text`, without its ending. It is too slow for every line of an input.
    pub fn lines(mut self, text: &[u8]) -> impl Iterator<Item = Extent> {
        let mut start = 0;
        std::iter::from_fn(move || {
            let ending = self.first_ending(text, start, true);
            let ending = ending.unwrap_or(Extent::new(text.len(), text.len()));
            (start < text.len())
                .then(|| Extent::new(std::mem::replace(&mut start, ending.end), ending.start))
        })
    }

    /// Finds the lines in `chunk`, a part of the buffer of `lines`, without their endings.
    pub fn split(mut self, level: Level, lines: &mut Texts, chunk: Extent, offsets: &mut Offsets) {
        let (text, extents) = (lines.buffer.span(chunk), &mut lines.extents);
        let has_bare_cr = self != Self::Lf && memchr(b'\r', text.bytes()).is_some();
        let (mut start, mut are_long) = (chunk.start, false);
        for block in (0..text.len()).step_by(Offsets::BLOCK_LEN) {
            let ends = if has_bare_cr {
                dispatch!(level, simd => offsets.in_block::<_, 3>(simd, text, block, b"\r\n"))
            } else if are_long {
                dispatch!(level, simd => offsets.in_block::<_, 1>(simd, text, block, b"\n"))
            } else {
                dispatch!(level, simd => offsets.in_block::<_, 3>(simd, text, block, b"\n"))
            };
            are_long = ends.len() < Offsets::BLOCK_LEN / (2 * WINDOW_LEN);
            let may_have_cr = match ends {
                _ if has_bare_cr => true,
                // Looking before each line feed is quicker than a search only if there are few.
                [.., last] if !are_long => {
                    memchr(b'\r', &text.bytes()[block.saturating_sub(1)..*last]).is_some()
                }
                _ => ends.iter().any(|&at| text.bytes()[at.saturating_sub(1)] == b'\r'),
            };
            if may_have_cr {
                for ending in ends.iter().filter_map(|&at| self.ending_at(text.bytes(), at)) {
                    extents.push(Extent::new(start, chunk.start + ending.start));
                    start = chunk.start + ending.end;
                }
            } else if let Some(&first) = ends.first() {
                let origin = chunk.start;
                extents.push(Extent::new(start, origin + first));
                extents.extend(
                    ends.windows(2).map(|pair| Extent::new(origin + pair[0] + 1, origin + pair[1])),
                );
                start = origin + ends[ends.len() - 1] + 1;
            }
        }
        if start < chunk.end {
            extents.push(Extent::new(start, chunk.end));
        }
    }
}
