//! The pages met so far, told apart by all 128 bits of their MD5.

use hashbrown::hash_map::Entry;
use hashbrown::{HashMap, HashSet};

use crate::md5::Digest;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sighting {
    New,
    Repeat,
    /// A new page whose ID an earlier page has.
    NewWithTakenId,
}

#[derive(Default)]
pub struct SeenPages {
    /// The rest of the digest of the first page to have each ID.
    by_id: HashMap<u64, u64>,
    with_taken_id: HashSet<Digest>,
}

impl SeenPages {
    #[inline(always)]
    pub fn see(&mut self, page: Digest) -> Sighting {
        match self.by_id.entry(page.first_half()) {
            Entry::Vacant(free) => {
                free.insert(page.second_half());
                Sighting::New
            }
            Entry::Occupied(first)
                if *first.get() != page.second_half() && self.with_taken_id.insert(page) =>
            {
                Sighting::NewWithTakenId
            }
            Entry::Occupied(_) => Sighting::Repeat,
        }
    }

    pub fn count(&self) -> usize {
        self.by_id.len() + self.with_taken_id.len()
    }
}

/// The chance that any two of so many pages share an ID by accident.
pub fn collision_chance(pages: usize) -> f64 {
    let pairs = pages as f64 * pages.saturating_sub(1) as f64 / 2.0;
    -(-pairs / 2_f64.powi(64)).exp_m1()
}
