//! The pages met so far, told apart by all 128 bits of their MD5.

use std::io;

use hashbrown::HashSet;

use super::split::{Groups, Growing, Split, staggered};
use crate::bytes::flat_table::FlatTable;
use crate::md5::Digest;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sighting {
    /// The record is blank or bad.
    NoPage,
    New,
    Repeat,
    /// A new page whose ID an earlier page has.
    NewWithTakenId,
}

pub struct SeenPages(Split<Part>);

struct Part {
    /// The digest of the first page to have each ID. No text is known whose MD5 is all zeros.
    by_id: FlatTable<16, 8, 75>,
    with_taken_id: HashSet<Digest>,
}

impl Growing for Part {
    fn grow_early(&mut self) -> bool {
        self.by_id.grow_early()
    }
}

/// What looking up one batch found.
#[derive(Clone, Default)]
pub struct Sightings {
    pub each: Vec<Sighting>,
    groups: Groups,
}

impl Default for SeenPages {
    fn default() -> Self {
        Self(Split::new(|part| Part { by_id: staggered(part), with_taken_id: HashSet::new() }))
    }
}

impl SeenPages {
    /// Every batch must come here once, with its turn.
    pub fn see_all(
        &self,
        turn: u64,
        digests: &[Digest],
        is_page: impl Fn(usize) -> bool,
        sightings: &mut Sightings,
    ) -> io::Result<()> {
        sightings.each.clear();
        sightings.each.resize(digests.len(), Sighting::NoPage);
        sightings.groups.regroup(digests, is_page);
        self.0.visit(turn, &sightings.groups, |Part { by_id, with_taken_id }, group| {
            by_id.with_each(
                group,
                |&index| &digests[index as usize].0,
                |&index, slots| {
                    let page = digests[index as usize];
                    sightings.each[index as usize] = match slots.try_insert(page.0) {
                        None => Sighting::New,
                        Some(first) if first != page.0 && with_taken_id.insert(page) => {
                            Sighting::NewWithTakenId
                        }
                        Some(_) => Sighting::Repeat,
                    };
                    Ok(())
                },
            )
        })
    }

    /// The number of pages. It must be asked between two runs that share them.
    pub fn end_run(&self) -> usize {
        self.0.between_runs(|part| part.by_id.count() + part.with_taken_id.len()).iter().sum()
    }
}

/// The chance that any two of so many pages share an ID by accident.
pub fn collision_chance(pages: usize) -> f64 {
    let pairs = pages as f64 * pages.saturating_sub(1) as f64 / 2.0;
    -(-pairs / 2_f64.powi(64)).exp_m1()
}
