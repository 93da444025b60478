//! The pages met so far, told apart by all 128 bits of their MD5.

use std::io;

use hashbrown::HashSet;

use super::split::{Groups, Split, staggered};
use crate::cli::records::{Outcome, Records};
use crate::md5::Digest;
use crate::stores::flat_table::FlatTable;

pub struct SeenPages(Split<Part>);

struct Part {
    /// The digest of the first page to have each ID. No text is known whose MD5 is all zeros.
    by_id: FlatTable<16, 8, 75>,
    with_taken_id: HashSet<Digest>,
}

/// What looking up one chunk found.
#[derive(Clone, Default)]
pub struct Sightings {
    are_repeats: Vec<bool>,
    /// The indices of new pages whose ID an earlier page has.
    pub with_taken_id: Vec<usize>,
    groups: Groups,
}

impl Default for SeenPages {
    fn default() -> Self {
        Self(Split::new(|part| Part { by_id: staggered(part), with_taken_id: HashSet::new() }))
    }
}

impl SeenPages {
    /// Marks each record whose page was met before. It must be called once for every chunk.
    pub fn mark_repeats(
        &self,
        records: &mut Records,
        digests: &[Digest],
        sightings: &mut Sightings,
    ) -> io::Result<()> {
        self.see_all(records.turn, digests, |index| records.outcomes.is_good(index), sightings)?;
        records.outcomes.set_each(Outcome::Repeat, sightings.are_repeats.iter().copied());
        Ok(())
    }

    pub(super) fn see_all(
        &self,
        turn: u64,
        digests: &[Digest],
        is_page: impl Fn(usize) -> bool,
        sightings: &mut Sightings,
    ) -> io::Result<()> {
        sightings.with_taken_id.clear();
        sightings.are_repeats.clear();
        sightings.are_repeats.resize(digests.len(), false);
        sightings.groups.regroup(digests, is_page);
        self.0.visit(turn, &sightings.groups, |Part { by_id, with_taken_id }, group| {
            by_id.with_each(
                group,
                |&index| &digests[index as usize].0,
                |&index, slots| {
                    let page = digests[index as usize];
                    sightings.are_repeats[index as usize] = match slots.try_insert(page.0) {
                        None => false,
                        Some(first) if first != page.0 && with_taken_id.insert(page) => {
                            sightings.with_taken_id.push(index as usize);
                            false
                        }
                        Some(_) => true,
                    };
                    Ok(())
                },
            )
        })
    }

    /// Call this between two runs that share the pages.
    pub(super) fn end_run(&self) {
        self.0.between_runs(|_| ());
    }
}

/// The chance that any two of so many pages share an ID by accident.
pub fn collision_chance(pages: usize) -> f64 {
    let pairs = pages as f64 * pages.saturating_sub(1) as f64 / 2.0;
    -(-pairs / 2_f64.powi(64)).exp_m1()
}
