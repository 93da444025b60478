//! The fast route for lines that differ only in their strings, numbers and literals: their scalars.
//!
//! ```text
//! line      {"tags":["a",7],"request":{"url":"a.com"}}
//! pieces    {"tags":[   , ],"request":{"url":       }}
//! ```
//!
//! Any line that is the same pieces with good scalars between them is an object, and has its values
//! at the same scalars. Each piece is tried on a group of lines at once: within a line each step must
//! wait for the one before, while the same step on many lines need not.

use fearless_simd::{Level, dispatch};

use super::finder::Finder;
use super::scanner::Scanner;
use crate::bytes::{Extent, Span, Texts, low_bits, set_bits};

/// Some of a group's lines, as a bit for each.
pub type Lines = u64;
pub const GROUP_LEN: usize = Lines::BITS as usize;
const MAX_SCALARS: usize = 256;

pub struct Skeleton {
    pieces: Texts,
    /// For each of the finder's paths, the number of its scalar.
    numbers: Vec<Option<usize>>,
    /// Where each scalar lies in each line of the last group.
    scalars: Vec<[Extent; GROUP_LEN]>,
}

impl Skeleton {
    /// The skeleton of `line`, if that is an object whose wanted values are scalars.
    pub fn of(level: Level, buffer: Span, line: Extent, finder: &mut Finder) -> Option<Self> {
        let mut scalars = Vec::new();
        dispatch!(level, simd => {
            finder.find(simd, buffer, line).ok().filter(|()| finder.taken_names.is_empty())?;
            let mut scanner = Scanner::new(simd, buffer, line);
            while scanner.at < line.end {
                if b"{}[]:,".contains(&scanner.peek()) {
                    scanner.at += 1;
                    continue;
                }
                let scalar = scanner.scalar().filter(|_| scalars.len() < MAX_SCALARS)?;
                scalars.extend((scanner.peek() != b':').then_some(scalar));
            }
            scalars.first().map(drop)
        })?;
        let number = |value: &Option<(Extent, usize)>| match value {
            Some((json, _)) => scalars.iter().position(|scalar| scalar == json).map(Some),
            None => Some(None),
        };
        let starts = [line.start].into_iter().chain(scalars.iter().map(|scalar| scalar.end));
        let ends = scalars.iter().map(|scalar| scalar.start).chain([line.end]);
        Some(Self {
            pieces: starts.zip(ends).map(|(start, end)| &buffer.bytes()[start..end]).collect(),
            numbers: finder.values.iter().map(number).collect::<Option<_>>()?,
            scalars: vec![[Extent::default(); GROUP_LEN]; scalars.len()],
        })
    }

    /// The lines of `group` that have this skeleton.
    #[inline(never)]
    pub fn try_group(&mut self, level: Level, buffer: Span, group: &[Extent]) -> Lines {
        let (mut lines, mut rests) = (low_bits(group.len()), [Extent::default(); GROUP_LEN]);
        rests[..group.len()].copy_from_slice(group);
        dispatch!(level, simd => {
            for (number, scalars) in self.scalars.iter_mut().enumerate() {
                let (piece, mut left) = (self.pieces.span(number), lines);
                while left != 0 {
                    let line = left.trailing_zeros() as usize;
                    left &= left - 1;
                    let Extent { start, end } = rests[line];
                    if start + piece.len() < end
                        && buffer.has_at(simd, start, piece)
                        && let Some(scalar) = Scanner::new(simd, buffer, Extent::new(start + piece.len(), end)).scalar()
                    {
                        (scalars[line], rests[line].start) = (scalar, scalar.end);
                    } else {
                        lines ^= 1 << line;
                    }
                }
            }
            let last = self.pieces.span(self.scalars.len());
            for line in set_bits(lines) {
                lines ^= Lines::from(!buffer.slice(rests[line].start, rests[line].end).equals(simd, last)) << line;
            }
        });
        lines
    }

    /// The value of one of the finder's paths, in a line that [`Self::try_group`] accepted.
    #[inline(always)]
    pub fn value(&self, path: usize, line: usize) -> Option<Extent> {
        self.numbers[path].map(|number| self.scalars[number][line])
    }
}
