//! The fast route: lines differ in their scalars, and seldom in anything else.
//!
//! The parser reads each [`Skeleton`] once. Those that begin alike share their first pieces, in a
//! tree, so that optional keys cost little. Lines go down the tree a group at a time: within a line
//! each step must wait for the one before, while the same step on many lines need not.

use fearless_simd::{Level, Simd, dispatch};

use super::object::{Found, find};
use super::scalar::scalar_end;
use super::skeleton::{ScalarNumber, Skeleton};
use crate::bytes::{Buffer, Extent, Span, set_bits};

const GROUP_LEN: usize = Lines::BITS as usize;
/// Where more pieces than this can come next, the keys are most likely data.
const MAX_BRANCHES: usize = 16;
/// A new branch costs several parses, and where skeletons are countless it is seldom used again.
const NEW_BRANCHES_PER_GROUP: usize = 2;
const MAX_KEPT_LEN: usize = 512 << 10;

/// Some of a group's lines, as a bit for each.
type Lines = u64;
/// Where something lies in each of a group's lines.
type Places = [Extent; GROUP_LEN];
/// What a line holds, or `None` if it is no object.
pub type Finding = Option<Found<Extent>>;

#[derive(Clone, Copy)]
struct Piece {
    text: Extent,
    then: Then,
    /// The piece to try if a line does not have this one.
    other: Option<usize>,
}

#[derive(Clone, Copy)]
enum Then {
    /// A scalar, and then this piece or one of its others.
    Scalar(usize),
    End(Found<ScalarNumber>),
}

/// Lines that have come the same way.
struct Party {
    lines: Lines,
    /// The scalars that they have passed.
    depth: usize,
    next: Option<usize>,
    /// The last piece that they lacked here, and how many they have lacked.
    last_tried: Option<usize>,
    tried_count: usize,
}

impl Party {
    fn new(lines: Lines, depth: usize, next: Option<usize>) -> Self {
        Self { lines, depth, next, last_tried: None, tried_count: 0 }
    }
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
    /// How many more branches this chunk may add.
    allowance: usize,
    /// The group's scalars, by their numbers.
    scalars: Vec<Places>,
    waiting: Vec<Party>,
}

impl Finder {
    pub fn new(level: Level, path: &str, stem: &str) -> Self {
        let (pieces, texts, is_crowded, allowance, scalars, waiting) = Default::default();
        let (path, stem) = (path.to_owned(), stem.to_owned());
        Self { level, path, stem, pieces, texts, is_crowded, allowance, scalars, waiting }
    }

    /// As [`find`] on each of `lines`, but only keys need be UTF-8.
    pub fn find_each(&mut self, buffer: &Buffer, lines: &[Extent]) -> Vec<Finding> {
        let mut findings = vec![None; lines.len()];
        self.allowance = NEW_BRANCHES_PER_GROUP * lines.len().div_ceil(GROUP_LEN);
        for (group, findings) in lines.chunks(GROUP_LEN).zip(findings.chunks_mut(GROUP_LEN)) {
            self.find_in_group(buffer, group, findings);
        }
        // The tree may be full of what will not come again.
        let kept_len = self.pieces.len() * size_of::<Piece>() + self.texts.len();
        if self.is_crowded || kept_len > MAX_KEPT_LEN {
            *self = Self::new(self.level, &self.path, &self.stem);
        }
        findings
    }

    fn find_in_group(&mut self, buffer: &Buffer, group: &[Extent], findings: &mut [Finding]) {
        let mut rests = [Extent::default(); GROUP_LEN];
        rests[..group.len()].copy_from_slice(group);
        let lines = group.iter().rfold(0, |lines, line| lines << 1 | Lines::from(!line.is_empty()));
        self.waiting.push(Party::new(lines, 0, (!self.pieces.is_empty()).then_some(0)));
        dispatch!(self.level, simd => while let Some(mut party) = self.waiting.pop() {
            while party.lines != 0 {
                if let Some(piece) = party.next {
                    self.try_piece(simd, piece, &mut party, buffer.span_from(0), &mut rests, findings);
                } else {
                    let line = party.lines.trailing_zeros() as usize;
                    party.lines &= party.lines - 1;
                    let found = self.find_new(buffer.span(group[line]), &mut party);
                    findings[line] = found.map(|found| found.map(|json| buffer.extent_of(json)));
                }
            }
        });
    }

    /// Takes the lines that go on with a piece out of `party`.
    #[inline(always)]
    fn try_piece<S: Simd>(
        &mut self,
        simd: S,
        index: usize,
        party: &mut Party,
        chunk: Span,
        rests: &mut Places,
        findings: &mut [Finding],
    ) {
        let Piece { text, then, other } = self.pieces[index];
        let (piece, lines) = (self.texts.span(text), party.lines);
        match then {
            Then::Scalar(next) => {
                let scalars = &mut self.scalars[party.depth];
                let passed = pass(simd, chunk, piece, lines, rests, scalars);
                party.lines &= !passed;
                if passed != 0 {
                    self.waiting.push(Party::new(passed, party.depth + 1, Some(next)));
                }
            }
            Then::End(found) => {
                for line in set_bits(lines) {
                    let Extent { start, end } = rests[line];
                    if start + piece.len() == end && chunk.has_at(simd, start, piece) {
                        findings[line] = Some(found.map(|number| self.scalars[number][line]));
                        party.lines &= !(1 << line);
                    }
                }
            }
        }
        (party.next, party.last_tried) = (other, Some(index));
        party.tried_count += 1;
    }

    /// For a line of a party that has no piece left to try. Its own pieces may give the party one.
    #[inline(never)]
    fn find_new<'a>(&mut self, line: Span<'a>, party: &mut Party) -> Option<Found<&'a [u8]>> {
        let parse = |finder: &Self| find(line.bytes(), &finder.path, &finder.stem);
        self.is_crowded |= party.tried_count >= MAX_BRANCHES;
        let has_room = party.tried_count < MAX_BRANCHES && self.allowance > 0;
        if !has_room && let Some(found) = parse(self) {
            return Some(found);
        }
        let skeleton = dispatch!(self.level, simd => Skeleton::cut(simd, line));
        let found = skeleton.as_ref().and_then(|skeleton| skeleton.find(&self.path, &self.stem));
        let Some((skeleton, found)) = skeleton.zip(found) else { return parse(self) };
        if has_room {
            self.add_branch(&skeleton, found, party);
        }
        Some(found.map(|number| skeleton.scalar(number)))
    }

    fn add_branch(&mut self, skeleton: &Skeleton, found: Found<ScalarNumber>, party: &mut Party) {
        self.allowance -= 1;
        party.next = Some(self.pieces.len());
        if let Some(last_tried) = party.last_tried {
            self.pieces[last_tried].other = party.next;
        }
        let last = skeleton.scalar_count();
        for number in party.depth..=last {
            let then =
                if number == last { Then::End(found) } else { Then::Scalar(self.pieces.len() + 1) };
            let text = self.texts.extend(skeleton.piece(number));
            self.pieces.push(Piece { text, then, other: None });
        }
        self.scalars.resize(last.max(self.scalars.len()), [Extent::default(); GROUP_LEN]);
    }
}

/// Moves those of `lines` that go on with `piece` and a good scalar past both, and returns them.
#[inline(always)]
fn pass<S: Simd>(
    simd: S,
    chunk: Span,
    piece: Span,
    lines: Lines,
    rests: &mut Places,
    scalars: &mut Places,
) -> Lines {
    let (mut passed, mut left) = (lines, lines);
    while left != 0 {
        let line = left.trailing_zeros() as usize;
        left &= left - 1;
        let rest = &mut rests[line];
        let start = rest.start + piece.len();
        if start < rest.end
            && chunk.has_at(simd, rest.start, piece)
            && let Some(end) = scalar_end(simd, chunk, start)
        {
            (scalars[line], rest.start) = (Extent::new(start, end), end);
        } else {
            passed &= !(1 << line);
        }
    }
    passed
}
