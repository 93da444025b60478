//! A map whose keys are short texts, such as hosts.
//!
//! A key of usual length is hashed and compared in one piece, with no branch to mispredict. A
//! look-up has three steps, and each fetches the memory that the next needs. Taking a few dozen
//! keys through each step together lets their cache misses overlap, which `hashbrown` cannot do.

use std::hash::BuildHasher;

use fearless_simd::Simd;
use hashbrown::DefaultHashBuilder;
use prefetch_index::prefetch_index;

use crate::bytes::{Buffer, Extent, Span, WINDOW_LEN};

/// A map of up to this many slots is kept very sparse, since memory is cheaper than a second probe.
const SPARSE_LEN: usize = 4096;

/// Never 0, which marks a free slot.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct NameHash(u32);

#[derive(Clone, Copy, Default)]
pub struct Entry<V> {
    hash: NameHash,
    start: u32,
    len: u16,
    pub value: V,
}

#[derive(Clone, Default)]
pub struct NameMap<V> {
    /// Linear probing, at most half full, and in a small map an eighth.
    slots: Vec<Entry<V>>,
    count: usize,
    /// The keys. A caller can store data just after a key, and it is then fetched along with the
    /// key.
    pub texts: Buffer,
    hasher: DefaultHashBuilder,
}

impl<V: Copy + Default> NameMap<V> {
    pub fn count(&self) -> usize {
        self.count
    }

    pub fn clear(&mut self) {
        self.slots.fill(Entry::default());
        self.count = 0;
        self.texts.clear();
    }

    #[inline(always)]
    pub fn hash<S: Simd>(&self, simd: S, name: Span) -> NameHash {
        let mut bytes = [0; WINDOW_LEN];
        name.window(simd, 0).first(WINDOW_LEN.min(name.len())).store(&mut bytes);
        let part = |index: usize| u128::from_ne_bytes(bytes.as_chunks().0[index]);
        let hash = match name.len() {
            ..=32 => self.hasher.hash_one((part(0), part(1))),
            _ => self.hasher.hash_one(name.bytes()),
        };
        let hash = NameHash(hash as u32 | 1 << 31);
        prefetch_index(&*self.slots, self.home(hash));
        hash
    }

    /// The first slot that has this hash or is free.
    #[inline(always)]
    pub fn guess(&self, hash: NameHash) -> usize {
        self.probe(hash, self.home(hash))
    }

    #[inline(always)]
    pub fn confirm<S: Simd>(&self, simd: S, name: Span, mut slot: usize) -> Option<&Entry<V>> {
        loop {
            let entry = self.slots.get(slot).filter(|entry| entry.hash != NameHash(0))?;
            if self.texts.span(entry.key()).equals(simd, name) {
                return Some(entry);
            }
            slot = self.probe(entry.hash, self.next(slot));
        }
    }

    /// Takes all three steps of a look-up for one key.
    #[inline(always)]
    pub fn get<S: Simd>(&self, simd: S, name: Span) -> Option<&Entry<V>> {
        self.confirm(simd, name, self.guess(self.hash(simd, name)))
    }

    /// `name` is where in `texts` the key lies. It must be new, and shorter than 64 KiB.
    pub fn insert(&mut self, hash: NameHash, name: Extent, value: V) {
        self.count += 1;
        let needed = (2 * self.count).max(SPARSE_LEN.min(8 * self.count));
        if needed > self.slots.len() {
            let room = vec![Entry::default(); needed.next_power_of_two()];
            let old = std::mem::replace(&mut self.slots, room);
            old.into_iter()
                .filter(|entry| entry.hash != NameHash(0))
                .for_each(|entry| self.place(entry));
        }
        self.place(Entry { hash, start: name.start as u32, len: name.len() as u16, value });
    }

    fn place(&mut self, entry: Entry<V>) {
        let free = self.probe(NameHash(0), self.home(entry.hash));
        self.slots[free] = entry;
    }

    #[inline(always)]
    fn probe(&self, hash: NameHash, mut slot: usize) -> usize {
        while let Some(entry) = self.slots.get(slot) {
            if entry.hash == hash || entry.hash == NameHash(0) {
                self.texts.prefetch(entry.start as usize);
                break;
            }
            slot = self.next(slot);
        }
        slot
    }

    #[inline(always)]
    fn home(&self, NameHash(hash): NameHash) -> usize {
        hash as usize & self.slots.len().wrapping_sub(1)
    }

    #[inline(always)]
    fn next(&self, slot: usize) -> usize {
        (slot + 1) & (self.slots.len() - 1)
    }
}

impl<V> Entry<V> {
    /// Where the key lies in the map's texts.
    #[inline(always)]
    pub fn key(&self) -> Extent {
        Extent::new(self.start as usize, self.start as usize + usize::from(self.len))
    }
}
