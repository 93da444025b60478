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

use fearless_simd::{Level, Simd, dispatch};

use super::object::{Found, find};
use super::scalar::scalar_len;
use crate::bytes::{Buffer, Extent, Span};
use crate::number::write_decimal;

/// A line with more goes to the parser, which keeps nothing for each.
const MAX_SCALARS: usize = 1024;
/// Where more pieces than this can come next, the keys are most likely data.
const MAX_BRANCHES: usize = 16;
const MAX_KEPT_LEN: usize = 512 << 10;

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

pub struct Finder {
    level: Level,
    path: String,
    stem: String,
    /// The first is the root of the tree.
    pieces: Vec<Piece>,
    texts: Buffer,
    /// Whether a line found no room for its branch.
    is_crowded: bool,
    /// Where those of the last line lie in it.
    scalars: Vec<Extent>,
}

impl Finder {
    pub fn new(level: Level, path: &str, stem: &str) -> Self {
        let (pieces, texts, is_crowded, scalars) = Default::default();
        Self {
            level,
            path: path.to_owned(),
            stem: stem.to_owned(),
            pieces,
            texts,
            is_crowded,
            scalars,
        }
    }

    /// Between chunks, starts afresh if the tree is large, or may be full of what will not come again.
    pub fn prune(&mut self) {
        if self.is_crowded
            || self.pieces.len() * size_of::<Piece>() + self.texts.len() > MAX_KEPT_LEN
        {
            *self = Self::new(self.level, &self.path, &self.stem);
        }
    }

    /// As [`find`], but only keys need be UTF-8.
    #[inline(always)]
    pub fn find<'a>(&mut self, line: Span<'a>) -> Option<Found<'a>> {
        let Self { level, ref pieces, ref texts, ref mut scalars, .. } = *self;
        scalars.clear();
        match dispatch!(level, simd => follow(simd, pieces, texts, line, scalars)) {
            Ok(meaning) => Some(self.found(meaning, line.bytes())),
            Err(fork) => self.find_new(line, fork),
        }
    }

    fn find_new<'a>(&mut self, line: Span<'a>, fork: Fork) -> Option<Found<'a>> {
        let parse = |finder: &Self| find(line.bytes(), &finder.path, &finder.stem);
        let has_room = fork.tried_count < MAX_BRANCHES;
        self.is_crowded |= !has_room;
        if !has_room && let Some(found) = parse(self) {
            return Some(found);
        }
        let is_cut = dispatch!(self.level, simd => cut(simd, line, &mut self.scalars)).is_some();
        let Some(meaning) = is_cut.then(|| self.read_skeleton(line.bytes())).flatten() else {
            return parse(self);
        };
        if has_room {
            self.add_branch(line.bytes(), fork, meaning);
        }
        Some(self.found(meaning, line.bytes()))
    }

    #[inline(always)]
    fn found<'a>(
        &self,
        Meaning { scalar, is_empty, has_stem }: Meaning,
        line: &'a [u8],
    ) -> Found<'a> {
        let value = scalar.map(|number| self.scalars[number]).map(|at| &line[at.start..at.end]);
        Found { value, is_empty, has_stem }
    }

    /// What comes before the scalar of this number, or after the last.
    fn piece<'a>(&self, line: &'a [u8], number: usize) -> &'a [u8] {
        let start = number.checked_sub(1).map_or(0, |before| self.scalars[before].end);
        &line[start..self.scalars.get(number).map_or(line.len(), |after| after.start)]
    }

    /// `None` if the line is no object, or the value is no scalar.
    fn read_skeleton(&self, line: &[u8]) -> Option<Meaning> {
        let mut skeleton = Buffer::default();
        skeleton.extend(self.piece(line, 0));
        for number in 0..self.scalars.len() {
            skeleton.push(b' ');
            write_decimal(number as u64, &mut skeleton);
            skeleton.push(b' ');
            skeleton.extend(self.piece(line, number + 1));
        }
        let Found { value, is_empty, has_stem } = find(&skeleton, &self.path, &self.stem)?;
        let scalar = value.map(serde_json::from_slice).transpose().ok()?;
        Some(Meaning { scalar, is_empty, has_stem })
    }

    fn add_branch(&mut self, line: &[u8], fork: Fork, meaning: Meaning) {
        let branch = self.pieces.len();
        if let Some(last_tried) = self.pieces.get_mut(fork.last_tried) {
            last_tried.other = Some(branch);
        }
        for number in fork.scalar_count..=self.scalars.len() {
            let is_last = number == self.scalars.len();
            let then =
                if is_last { Then::End(meaning) } else { Then::Scalar(self.pieces.len() + 1) };
            let text = self.texts.extend(self.piece(line, number));
            self.pieces.push(Piece { text, then, other: None });
        }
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
