//! A hash table for millions of small entries.
//!
//! At that size, a general table spends its time on cache misses and page-table walks. This one
//! lies on huge pages, finds an entry in one place, and can fetch a batch's places ahead of time.

use std::hash::{BuildHasher, RandomState};
use std::hint::black_box;
use std::io;

/// So many keys' slots stay in cache from [`FlatTable::prefetch`] until they are used.
pub const PREFETCH_LEN: usize = 256;

#[cfg(not(target_family = "wasm"))]
pub type Pages = memmap2::MmapMut;
#[cfg(target_family = "wasm")]
pub type Pages = Vec<u8>;

#[cfg(target_family = "wasm")]
pub fn zeroed_pages(len: usize) -> io::Result<Pages> {
    Ok(vec![0; len])
}

#[cfg(not(target_family = "wasm"))]
pub fn zeroed_pages(len: usize) -> io::Result<Pages> {
    let pages = Pages::map_anon(len)?;
    #[cfg(target_os = "linux")]
    pages.advise(memmap2::Advice::HugePage).ok();
    Ok(pages)
}

/// Linear probing over entries of `N` bytes, at most 16. The first half of an entry is its key.
/// An entry of all zeros marks a free slot, and cannot be stored. A fuller table is smaller, and slower.
pub struct FlatTable<const N: usize, const MAX_PERCENT_FULL: usize> {
    pages: Option<Pages>,
    len: usize,
    /// Random, because anyone can make URLs whose keys agree in some bits.
    multiplier: u64,
}

impl<const N: usize, const MAX_PERCENT_FULL: usize> Default for FlatTable<N, MAX_PERCENT_FULL> {
    fn default() -> Self {
        Self { pages: None, len: 0, multiplier: RandomState::new().hash_one(0) | 1 }
    }
}

impl<const N: usize, const MAX_PERCENT_FULL: usize> FlatTable<N, MAX_PERCENT_FULL> {
    pub fn count(&self) -> usize {
        self.len
    }

    /// Must come before `more` insertions.
    pub fn reserve(&mut self, more: usize) -> io::Result<()> {
        let slot_count = ((self.len + more) * 100 / MAX_PERCENT_FULL).next_power_of_two().max(256);
        if slot_count > self.slots().len() {
            let old = self.pages.replace(zeroed_pages(N * slot_count)?);
            self.len = 0;
            let old_slots = old.as_deref().unwrap_or_default().as_chunks().0;
            for &entry in old_slots.iter().filter(|&&entry| entry != [0; N]) {
                self.try_insert(entry);
            }
        }
        Ok(())
    }

    /// Reads the slot of each entry's key. In a loop this short, the cache misses overlap.
    #[inline(always)]
    pub fn prefetch(&mut self, entries: impl Iterator<Item = [u8; N]>) {
        for entry in entries {
            let home = self.home(entry);
            black_box(self.slots()[home][0]);
        }
    }

    /// Stores `entry`, unless another has its key; then returns that one.
    #[inline(always)]
    pub fn try_insert(&mut self, entry: [u8; N]) -> Option<[u8; N]> {
        let (mut at, slots) = (self.home(entry), self.slots());
        while slots[at] != [0; N] {
            if slots[at][..N / 2] == entry[..N / 2] {
                return Some(slots[at]);
            }
            at = (at + 1) & (slots.len() - 1);
        }
        slots[at] = entry;
        self.len += 1;
        None
    }

    /// The first slot to try. The top bits choose it, so growing goes through both tables in order.
    #[inline(always)]
    fn home(&mut self, entry: [u8; N]) -> usize {
        let mut key = [0; 8];
        key[..N / 2].copy_from_slice(&entry[..N / 2]);
        let mixed = u64::from_le_bytes(key).wrapping_mul(self.multiplier);
        ((mixed ^ mixed >> 32).wrapping_mul(self.multiplier) >> (64 - self.slots().len().ilog2()))
            as usize
    }

    #[inline(always)]
    fn slots(&mut self) -> &mut [[u8; N]] {
        self.pages.as_deref_mut().unwrap_or_default().as_chunks_mut().0
    }
}
