//! A hash table for millions of small entries.
//!
//! At that size, a general table such as `hashbrown` spends its time on cache misses and page-table
//! walks. This one lies on huge pages, finds an entry in one place, and fetches the places of a
//! batch ahead of time.

use std::hash::{BuildHasher, RandomState};
use std::io;

use prefetch_index::prefetch_index;

use super::huge::{Block, zeroed_block};
use crate::bytes::set_bits;

/// A key's slot is fetched into the cache this many insertions before it is needed.
const PREFETCH_DISTANCE: usize = 16;

/// Linear probing over entries of `N` bytes, whose first `KEY_LEN` are the key. An entry of all
/// zeros stands for a free slot, and cannot be stored. A fuller table is smaller, and slower.
pub struct FlatTable<const N: usize, const KEY_LEN: usize, const MAX_PERCENT_FULL: usize> {
    block: Option<Block>,
    len: usize,
    first_len: usize,
    /// Random, because anyone can make URLs whose keys agree in some bits.
    multiplier: u64,
}

impl<const N: usize, const KEY_LEN: usize, const MAX_PERCENT_FULL: usize> Default
    for FlatTable<N, KEY_LEN, MAX_PERCENT_FULL>
{
    fn default() -> Self {
        Self::starting_with(4096)
    }
}

impl<const N: usize, const KEY_LEN: usize, const MAX_PERCENT_FULL: usize>
    FlatTable<N, KEY_LEN, MAX_PERCENT_FULL>
{
    /// Its size will be about `len` bytes times a power of two.
    pub fn starting_with(len: usize) -> Self {
        Self { block: None, len: 0, first_len: len, multiplier: RandomState::new().hash_one(0) | 1 }
    }

    /// Makes room for an entry for each item, and then calls `visit` with each item and the table.
    /// By then, the slot for that item's key is in cache.
    #[inline(always)]
    pub fn with_each<T, K: AsRef<[u8]>>(
        &mut self,
        items: &[T],
        key_of: impl Fn(&T) -> K,
        mut visit: impl FnMut(&T, &mut Slots<N, KEY_LEN>) -> io::Result<()>,
    ) -> io::Result<()> {
        self.reserve(items.len())?;
        let mut slots = self.slots();
        let prefetch = |slots: &Slots<N, KEY_LEN>, item| {
            // Probing often goes on for a few slots, which may be in the next cache line.
            let home = slots.home(key_of(item).as_ref());
            prefetch_index(&*slots.entries, home);
            prefetch_index(&*slots.entries, home + 32 / N);
        };
        items.iter().take(PREFETCH_DISTANCE).for_each(|item| prefetch(&slots, item));
        let mut outcome = Ok(());
        for (index, item) in items.iter().enumerate() {
            items.get(index + PREFETCH_DISTANCE).inspect(|&later| prefetch(&slots, later));
            if let Err(error) = visit(item, &mut slots) {
                outcome = Err(error);
                break;
            }
        }
        self.len = slots.len;
        outcome
    }

    /// Makes room for `more` entries.
    fn reserve(&mut self, more: usize) -> io::Result<()> {
        let needed = N * ((self.len + more) * 100 / MAX_PERCENT_FULL + 1);
        if needed <= self.block.as_deref().map_or(0, <[u8]>::len) {
            return Ok(());
        }
        let len = self.first_len * needed.div_ceil(self.first_len).next_power_of_two();
        let old = self.block.replace(zeroed_block(len)?);
        let mut slots = self.slots();
        for group in old.as_deref().unwrap_or_default().as_chunks().0.chunks(64) {
            // A branch on each slot would often be mispredicted.
            let taken =
                group.iter().rev().fold(0, |bits, &entry| bits << 1 | u64::from(entry != [0; N]));
            set_bits(taken).for_each(|at| _ = slots.try_insert(group[at]));
        }
        Ok(())
    }

    #[inline(always)]
    fn slots(&mut self) -> Slots<'_, N, KEY_LEN> {
        let entries = self.block.as_deref_mut().unwrap_or_default().as_chunks_mut().0;
        Slots { entries, len: self.len, multiplier: self.multiplier }
    }
}

/// A view of the table, during which it cannot grow.
pub struct Slots<'a, const N: usize, const KEY_LEN: usize> {
    entries: &'a mut [[u8; N]],
    len: usize,
    multiplier: u64,
}

impl<const N: usize, const KEY_LEN: usize> Slots<'_, N, KEY_LEN> {
    /// Stores `entry`. If another entry has its key, it returns that one and stores nothing.
    #[inline(always)]
    pub fn try_insert(&mut self, entry: [u8; N]) -> Option<[u8; N]> {
        let mut at = self.home(&entry);
        while self.entries[at] != [0; N] {
            if self.entries[at][..KEY_LEN] == entry[..KEY_LEN] {
                return Some(self.entries[at]);
            }
            at = if at + 1 == self.entries.len() { 0 } else { at + 1 };
        }
        self.entries[at] = entry;
        self.len += 1;
        None
    }

    /// The first slot to try. The hash's top bits choose it, so growing copies the entries in
    /// order.
    #[inline(always)]
    fn home(&self, key: &[u8]) -> usize {
        let mut word = [0; 8];
        word[..KEY_LEN.min(8)].copy_from_slice(&key[..KEY_LEN.min(8)]);
        let mixed = u64::from_le_bytes(word).wrapping_mul(self.multiplier);
        let mixed = (mixed ^ mixed >> 32).wrapping_mul(self.multiplier);
        ((u128::from(mixed) * self.entries.len() as u128) >> 64) as usize
    }
}
