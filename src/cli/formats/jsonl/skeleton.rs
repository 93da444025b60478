//! The fast route for lines that have the same keys in the same order.
//!
//! A skeleton is the text of one line with a *hole* for each value. Only an object that holds a
//! wanted key keeps its own keys. With the wanted key `request.url`:
//!
//! ```text
//! line      {"tags":["a",7],"request":{"url":"a.com"}}
//! pieces    {"tags":       ,"request":{"url":       }}
//! ```
//!
//! Any line that is the same pieces with good JSON in the holes is an object, and has the wanted
//! values in the same holes. Each piece is tried on a group of lines at once. Within one line each
//! step must wait for the one before, while the same step on many lines need not.

use fearless_simd::{Level, Simd, dispatch};

use super::finder::Finder;
use super::scanner::Scanner;
use crate::bytes::{Extent, Span, Texts, low_bits, set_bits};

/// Some of a group's lines, as a bit for each.
pub type Lines = u64;
pub const GROUP_LEN: usize = Lines::BITS as usize;
const MAX_HOLES: usize = 256;

pub struct Skeleton {
    pieces: Texts,
    /// For each of the finder's paths, the number of its hole.
    numbers: Vec<Option<usize>>,
    /// Where each hole lies in each line of the last group.
    holes: Vec<[Extent; GROUP_LEN]>,
}

impl Skeleton {
    /// The skeleton of `line`, if that is an object in which no hole could hide a wanted key.
    pub fn of(level: Level, buffer: Span, line: Extent, finder: &mut Finder) -> Option<Self> {
        finder.passed = Some(Vec::new());
        let is_object = dispatch!(level, simd => finder.find(simd, buffer, line)).is_ok();
        let (holes, lead_inside): (Vec<_>, Vec<_>) = finder.passed.take()?.into_iter().unzip();
        let has_plain_holes =
            (1..=MAX_HOLES).contains(&holes.len()) && !lead_inside.contains(&true);
        (is_object && has_plain_holes && finder.taken_names.is_empty()).then_some(())?;
        let number = |value: &Option<(Extent, usize)>| match value {
            Some((json, _)) => holes.iter().position(|hole| hole == json).map(Some),
            None => Some(None),
        };
        let starts = [line.start].into_iter().chain(holes.iter().map(|hole| hole.end));
        let ends = holes.iter().map(|hole| hole.start).chain([line.end]);
        Some(Self {
            pieces: starts.zip(ends).map(|(start, end)| &buffer.bytes()[start..end]).collect(),
            numbers: finder.values.iter().map(number).collect::<Option<_>>()?,
            holes: vec![[Extent::default(); GROUP_LEN]; holes.len()],
        })
    }

    /// The lines of `group` that have this skeleton.
    #[inline(never)]
    pub fn try_group(&mut self, level: Level, buffer: Span, group: &[Extent]) -> Lines {
        let (mut lines, mut rests) = (low_bits(group.len()), [Extent::default(); GROUP_LEN]);
        rests[..group.len()].copy_from_slice(group);
        let mut closers = Vec::new();
        dispatch!(level, simd => {
            for (number, holes) in self.holes.iter_mut().enumerate() {
                let (piece, mut left) = (self.pieces.span(number), lines);
                while left != 0 {
                    let line = left.trailing_zeros() as usize;
                    left &= left - 1;
                    let Extent { start, end } = rests[line];
                    if start + piece.len() < end
                        && buffer.has_at(simd, start, piece)
                        && let Some(hole) = try_value(simd, buffer, Extent::new(start + piece.len(), end), &mut closers)
                    {
                        (holes[line], rests[line].start) = (hole, hole.end);
                    } else {
                        lines ^= 1 << line;
                    }
                }
            }
            let last = self.pieces.span(self.holes.len());
            for line in set_bits(lines) {
                lines ^= Lines::from(!buffer.slice(rests[line].start, rests[line].end).equals(simd, last)) << line;
            }
        });
        lines
    }

    /// The value of one of the finder's paths, in a line that [`Self::try_group`] accepted.
    #[inline(always)]
    pub fn value(&self, path: usize, line: usize) -> Option<Extent> {
        self.numbers[path].map(|number| self.holes[number][line])
    }
}

/// The JSON value that `rest` starts with. Most are strings or numbers, which take a shorter way.
#[inline(always)]
fn try_value<S: Simd>(
    simd: S,
    buffer: Span,
    rest: Extent,
    closers: &mut Vec<u8>,
) -> Option<Extent> {
    let mut scanner = Scanner::new(simd, buffer, rest);
    match buffer.load(rest.start) {
        [b'{' | b'['] => scanner.value(closers),
        _ => scanner.scalar(),
    }
}
