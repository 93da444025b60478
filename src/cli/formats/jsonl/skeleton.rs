//! What is left of a line without its scalar values.
//!
//! With a number in place of each, the parser can say which one is the value that is wanted:
//!
//! ```text
//! line      {"tags":["a",7],"request":{"url":"a.com"}}
//! skeleton  {"tags":[ 0 , 1 ],"request":{"url": 2 }}
//! pieces    {"tags":[   ,   ],"request":{"url":   }}
//! ```
//!
//! That holds for any line that is the same pieces with good scalars between them.

use fearless_simd::Simd;

use super::object::{Found, find};
use super::scalar::scalar_end;
use crate::bytes::{Buffer, Extent, Span};
use crate::number::write_decimal;

/// A line with more goes to the parser, which keeps nothing for each.
const MAX_SCALARS: usize = 1024;

/// A scalar's place among those of its line.
pub type ScalarNumber = usize;

pub struct Skeleton<'a> {
    line: &'a [u8],
    scalars: Vec<Extent>,
}

impl<'a> Skeleton<'a> {
    /// `None` if a scalar is bad, or there are too many.
    #[inline(always)]
    pub fn cut<S: Simd>(simd: S, line: Span<'a>) -> Option<Self> {
        let (mut at, mut scalars) = (0, Vec::with_capacity(line.len().min(MAX_SCALARS) / 4));
        while let Some(byte) = line.get(at) {
            if b"{}[]:, \t\r".contains(&byte) {
                at += 1;
                continue;
            }
            let end = scalar_end(simd, line, at)?;
            if !line.bytes().get(end..)?.trim_ascii_start().starts_with(b":") {
                scalars.push(Extent::new(at, end));
            }
            at = (scalars.len() <= MAX_SCALARS).then_some(end)?;
        }
        Some(Self { line: line.bytes(), scalars })
    }

    pub fn scalar_count(&self) -> usize {
        self.scalars.len()
    }

    pub fn scalar(&self, number: ScalarNumber) -> &'a [u8] {
        &self.line[self.scalars[number].start..self.scalars[number].end]
    }

    /// What comes before the scalar of this number, or after the last.
    pub fn piece(&self, number: ScalarNumber) -> &'a [u8] {
        let start = number.checked_sub(1).map_or(0, |before| self.scalars[before].end);
        &self.line[start..self.scalars.get(number).map_or(self.line.len(), |after| after.start)]
    }

    /// As [`find`]. `None` if the line is no object, or the value is no scalar.
    pub fn find(&self, path: &str, stem: &str) -> Option<Found<ScalarNumber>> {
        let mut text = Buffer::default();
        text.extend(self.piece(0));
        for number in 0..self.scalars.len() {
            text.push(b' ');
            write_decimal(number as u64, &mut text);
            text.push(b' ');
            text.extend(self.piece(number + 1));
        }
        let Found { value, is_empty, has_stem } = find(&text, path, stem)?;
        let value = value.map(serde_json::from_slice).transpose().ok()?;
        Some(Found { value, is_empty, has_stem })
    }
}
