//! A table of pages in several parts, so that threads can look pages up side by side.
//!
//! The last bits of an ID choose its part. Each chunk visits the parts in the same order, and
//! enters a part only after the chunk before it has left. So the result never depends on the
//! threads.

use std::io;

use crate::cli::engine::InTurn;
use crate::md5::Digest;
use crate::stores::flat_table::FlatTable;

pub const PART_COUNT: usize = 8;

pub struct Split<T>([InTurn<T>; PART_COUNT]);

/// A part's table. The parts start at sizes spread over one doubling, so that they do not all grow
/// at once, and together are always a little over half full.
pub fn staggered<const N: usize, const KEY_LEN: usize>(part: usize) -> FlatTable<N, KEY_LEN, 75> {
    FlatTable::starting_with((131072.0 * (part as f64 / PART_COUNT as f64).exp2()) as usize)
}

/// The indices of a chunk's digests, by part.
#[derive(Clone, Default)]
pub struct Groups {
    /// Each part has room for every index, so that they need not be counted first.
    indices: Vec<u32>,
    bounds: [(usize, usize); PART_COUNT],
}

impl Groups {
    /// Pages that share an ID share a part.
    #[inline(always)]
    pub fn part_of(digest: Digest) -> usize {
        usize::from(digest.0[7]) % PART_COUNT
    }

    pub fn regroup(&mut self, digests: &[Digest], is_page: impl Fn(usize) -> bool) {
        const BLOCK_LEN: usize = u8::MAX as usize;
        self.indices.resize(PART_COUNT * digests.len(), 0);
        self.bounds = std::array::from_fn(|part| (part * digests.len(), part * digests.len()));
        for (first, block) in (0..).step_by(BLOCK_LEN).zip(digests.chunks(BLOCK_LEN)) {
            // One word holds a byte of count for each part. With counts in memory, each digest
            // would wait for the store of the one before.
            let mut counts = 0_u64;
            for (index, &digest) in (first..).zip(block) {
                let part = Self::part_of(digest);
                self.indices[self.bounds[part].1 + usize::from((counts >> (8 * part)) as u8)] =
                    index as u32;
                counts += u64::from(is_page(index)) << (8 * part);
            }
            let counts: [u8; PART_COUNT] = counts.to_le_bytes();
            self.bounds
                .iter_mut()
                .zip(counts)
                .for_each(|((_, end), count)| *end += usize::from(count));
        }
    }
}

impl<T> Split<T> {
    pub fn new(part: impl Fn(usize) -> T) -> Self {
        Self(std::array::from_fn(|number| InTurn::new(part(number))))
    }

    /// Calls `visit` with each part and its group. It must be called once for every chunk.
    pub fn visit(
        &self,
        turn: u64,
        groups: &Groups,
        mut visit: impl FnMut(&mut T, &[u32]) -> io::Result<()>,
    ) -> io::Result<()> {
        let mut parts =
            self.0.iter().zip(groups.bounds.map(|(start, end)| &groups.indices[start..end]));
        parts.try_for_each(|(part, group)| part.take_turn(turn, |part| visit(part, group)))
    }

    pub fn between_runs<R>(&self, mut act: impl FnMut(&mut T) -> R) -> [R; PART_COUNT] {
        self.0.each_ref().map(|part| part.between_runs(&mut act))
    }
}
