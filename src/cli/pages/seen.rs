//! The pages met so far, told apart by all 128 bits of their MD5.

use std::io;

use hashbrown::HashSet;

use crate::bytes::flat_table::{FlatTable, PREFETCH_LEN};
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
    /// The digest of the first page to have each ID. No text is known whose MD5 is all zeros.
    by_id: FlatTable<16, 80>,
    with_taken_id: HashSet<Digest>,
}

impl SeenPages {
    /// The sighting of each digest, or `None` at each index that `is_page` denies.
    pub fn see_all(
        &mut self,
        digests: &[Digest],
        is_page: impl Fn(usize) -> bool,
    ) -> io::Result<Vec<Option<Sighting>>> {
        let mut sightings = Vec::with_capacity(digests.len());
        for digests in digests.chunks(PREFETCH_LEN) {
            self.by_id.reserve(digests.len())?;
            self.by_id.prefetch(digests.iter().map(|digest| digest.0));
            let pages = (sightings.len()..).zip(digests);
            sightings.extend(pages.map(|(index, &page)| is_page(index).then(|| self.see(page))));
        }
        Ok(sightings)
    }

    #[inline(always)]
    fn see(&mut self, page: Digest) -> Sighting {
        match self.by_id.try_insert(page.0) {
            None => Sighting::New,
            Some(first) if first != page.0 && self.with_taken_id.insert(page) => {
                Sighting::NewWithTakenId
            }
            Some(_) => Sighting::Repeat,
        }
    }

    pub fn count(&self) -> usize {
        self.by_id.count() + self.with_taken_id.len()
    }
}

/// The chance that any two of so many pages share an ID by accident.
pub fn collision_chance(pages: usize) -> f64 {
    let pairs = pages as f64 * pages.saturating_sub(1) as f64 / 2.0;
    -(-pairs / 2_f64.powi(64)).exp_m1()
}
