//! The fast route: lines differ in their scalars, and seldom in anything else.
//!
//! A line's skeleton has a number in place of each scalar value. The parser reads each skeleton once,
//! and says which number is the value that is wanted:
//!
//! ```text
//! line      {"tags":["a",7],"request":{"url":"a.com"}}
//! skeleton  {"tags":[ 0 , 1 ],"request":{"url": 2 }}
//! pieces    {"tags":[   ,   ],"request":{"url":   }}
//! ```
//!
//! A later line that is the same pieces with good scalars between them is good too. Skeletons that
//! begin alike share those pieces, in a tree, so that optional keys cost little.

use std::io::Write;

use fearless_simd::{Level, Simd, dispatch};

use super::object::{Found, find};
use super::scalar::scalar_len;
use crate::bytes::{Buffer, Extent, Span};

/// A line with more goes to the parser, which keeps nothing for each.
const MAX_SCALARS: usize = 1024;
/// Where more pieces than this can come next, the keys are most likely data.
const MAX_BRANCHES: usize = 8;

#[derive(Clone, Copy)]
struct Piece {
    text: Extent,
    then: Then,
    /// The piece to try if the line does not have this one.
    other: Option<usize>,
}

#[derive(Clone, Copy)]
enum Then {
    /// A scalar, and then this piece or one of its others.
    Scalar(usize),
    End(Meaning),
}

/// A [`Found`], with the number of the scalar for its value.
#[derive(Clone, Copy)]
struct Meaning {
    scalar: Option<usize>,
    is_empty: bool,
    has_stem: bool,
}

pub struct Finder<'a> {
    level: Level,
    path: &'a str,
    stem: &'a str,
    /// The first is the root of the tree.
    pieces: Vec<Piece>,
    texts: Buffer,
    /// Where those of the last line lie in it.
    scalars: Vec<Extent>,
    skeleton: Vec<u8>,
}

impl<'a> Finder<'a> {
    pub fn new(level: Level, path: &'a str, stem: &'a str) -> Self {
        let (pieces, texts, scalars, skeleton) = Default::default();
        Self { level, path, stem, pieces, texts, scalars, skeleton }
    }

    /// As [`find`], but only keys need be UTF-8.
    #[inline(always)]
    pub fn find<'b>(&mut self, line: Span<'b>) -> Option<Found<'b>> {
        let Self { level, ref pieces, ref texts, ref mut scalars, .. } = *self;
        scalars.clear();
        let meaning = match dispatch!(level, simd => follow(simd, pieces, texts, line, scalars)) {
            Ok(meaning) => Some(meaning),
            Err(fork) => dispatch!(level, simd => cut(simd, line, scalars))
                .and_then(|()| self.learn(line.bytes(), fork)),
        };
        let Some(Meaning { scalar, is_empty, has_stem }) = meaning else {
            return find(line.bytes(), self.path, self.stem);
        };
        let value =
            scalar.map(|number| self.scalars[number]).map(|at| &line.bytes()[at.start..at.end]);
        Some(Found { value, is_empty, has_stem })
    }

    /// `None` if the line is no object, or the value is no scalar.
    fn learn(&mut self, line: &[u8], fork: Fork) -> Option<Meaning> {
        let Self { pieces, texts, scalars, skeleton, .. } = self;
        let piece = |number: usize| {
            let start = number.checked_sub(1).map_or(0, |before| scalars[before].end);
            &line[start..scalars.get(number).map_or(line.len(), |after| after.start)]
        };
        skeleton.clear();
        skeleton.extend(piece(0));
        for number in 0..scalars.len() {
            write!(skeleton, " {number} ").expect("a vector grows");
            skeleton.extend(piece(number + 1));
        }
        let Found { value, is_empty, has_stem } = find(skeleton, self.path, self.stem)?;
        let scalar = value.map(serde_json::from_slice).transpose().ok()?;
        let meaning = Meaning { scalar, is_empty, has_stem };

        if fork.tried_count < MAX_BRANCHES {
            let branch = pieces.len();
            if let Some(last_tried) = pieces.get_mut(fork.last_tried) {
                last_tried.other = Some(branch);
            }
            for number in fork.scalar_count..=scalars.len() {
                let then = if number < scalars.len() {
                    Then::Scalar(pieces.len() + 1)
                } else {
                    Then::End(meaning)
                };
                pieces.push(Piece { text: texts.extend(piece(number)), then, other: None });
            }
        }
        Some(meaning)
    }
}

/// Where a line left the tree.
struct Fork {
    last_tried: usize,
    /// The pieces that it could have gone on with.
    tried_count: usize,
    /// The scalars that it had passed.
    scalar_count: usize,
}

/// Goes down the tree as far as `line` does.
#[inline(always)]
fn follow<S: Simd>(
    simd: S,
    pieces: &[Piece],
    texts: &Buffer,
    line: Span,
    scalars: &mut Vec<Extent>,
) -> Result<Meaning, Fork> {
    let (mut index, mut rest, mut tried_count) = (0, line, 0);
    while let Some(piece) = pieces.get(index) {
        if rest.starts_with(simd, texts.span(piece.text)) {
            let after = rest.skip(piece.text.len());
            match piece.then {
                Then::Scalar(next) => {
                    if let Some(len) = scalar_len(simd, after) {
                        (index, rest, tried_count) = (next, after.skip(len), 0);
                        scalars
                            .push(Extent::new(line.len() - after.len(), line.len() - rest.len()));
                        continue;
                    }
                }
                Then::End(meaning) if after.is_empty() => return Ok(meaning),
                Then::End(_) => {}
            }
        }
        tried_count += 1;
        let Some(other) = piece.other else { break };
        index = other;
    }
    Err(Fork { last_tried: index, tried_count, scalar_count: scalars.len() })
}

/// Finds the rest of the scalars. `None` if one is bad, or there are too many.
#[inline(always)]
fn cut<S: Simd>(simd: S, line: Span, scalars: &mut Vec<Extent>) -> Option<()> {
    let mut at = scalars.last().map_or(0, |last| last.end);
    while let Some(byte) = line.get(at) {
        if b"{}[]:, \t\r".contains(&byte) {
            at += 1;
            continue;
        }
        let end = at + scalar_len(simd, line.skip(at))?;
        if !line.bytes()[end..].trim_ascii_start().starts_with(b":") {
            scalars.push(Extent::new(at, end));
        }
        at = (scalars.len() <= MAX_SCALARS).then_some(end)?;
    }
    Some(())
}
