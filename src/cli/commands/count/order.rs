//! Ordering items by their totals, with the most first and ties as they came.
//!
//! It is a counting sort, since few totals are distinct. Each thread sorts one share of the items,
//! and only the shares' runs of one total are then put in order.

use std::cmp::Reverse;
use std::ops::Range;
use std::{io, thread};

use hashbrown::HashMap;

use crate::bytes::HugeVec;

/// Fewer items are sorted before a thread could start.
const MIN_SHARE_LEN: usize = 1 << 16;

pub struct Order {
    indices: HugeVec<u32>,
    runs: Vec<Run>,
}

/// The items of one share that have one total.
struct Run {
    total: u64,
    /// Where their indices lie.
    places: Range<usize>,
    first_rank: usize,
}

impl Order {
    /// An item that has no total is left out.
    pub fn new<T: Sync>(
        items: &[T],
        total_of: impl Fn(&T) -> Option<u64> + Sync,
        threads: usize,
    ) -> io::Result<Self> {
        let (mut indices, share_len) =
            (HugeVec::default(), items.len().div_ceil(threads).max(MIN_SHARE_LEN));
        let shares =
            items.chunks(share_len).zip(indices.extend_zeroed(items.len())?.chunks_mut(share_len));
        let total_of = &total_of;
        let mut sorts = (0..)
            .step_by(share_len)
            .zip(shares)
            .map(|(first, (items, indices))| move || sort_share(first, items, total_of, indices));
        let mut runs = thread::scope(|scope| {
            let ours = sorts.next();
            let others: io::Result<Vec<_>> =
                sorts.map(|sort| thread::Builder::new().spawn_scoped(scope, sort)).collect();
            let mut runs = ours.map(|mut sort| sort()).unwrap_or_default();
            for other in others? {
                runs.extend(other.join().expect("a panic ends the process"));
            }
            io::Result::Ok(runs)
        })?;
        runs.sort_unstable_by_key(|run| (Reverse(run.total), run.places.start));
        let mut rank = 0;
        for run in &mut runs {
            (run.first_rank, rank) = (rank, rank + run.places.len());
        }
        Ok(Self { indices, runs })
    }

    pub fn len(&self) -> usize {
        self.runs.last().map_or(0, |last| last.first_rank + last.places.len())
    }

    /// The indices of the items at `ranks`, in runs that each have one total.
    pub fn at(&self, ranks: Range<usize>) -> impl Iterator<Item = (u64, &[u32])> {
        let first =
            self.runs.partition_point(|run| run.first_rank + run.places.len() <= ranks.start);
        self.runs[first..].iter().take_while(move |run| run.first_rank < ranks.end).map(
            move |run| {
                let all = &self.indices[run.places.clone()];
                (
                    run.total,
                    &all[ranks.start.saturating_sub(run.first_rank)
                        ..all.len().min(ranks.end - run.first_rank)],
                )
            },
        )
    }
}

/// `items` and `indices` both start at `first` in the whole.
fn sort_share<T>(
    first: usize,
    items: &[T],
    total_of: impl Fn(&T) -> Option<u64>,
    indices: &mut [u32],
) -> Vec<Run> {
    let mut next_places = ByTotal::default();
    items.iter().filter_map(&total_of).for_each(|total| *next_places.of(total) += 1);
    let (mut runs, mut place) = (Vec::new(), 0);
    for (total, count) in next_places.all().filter(|(_, count)| **count > 0) {
        runs.push(Run { total, places: first + place..first + place + *count, first_rank: 0 });
        place += std::mem::replace(count, place);
    }
    for (index, item) in (first..).zip(items) {
        let Some(place) = total_of(item).map(|total| next_places.of(total)) else { continue };
        indices[*place] = index as u32;
        *place += 1;
    }
    runs
}

/// A number for each total. Nearly all totals are small, and those need no hashing.
#[derive(Default)]
struct ByTotal {
    small: [usize; 32],
    large: HashMap<u64, usize>,
}

impl ByTotal {
    #[inline(always)]
    fn of(&mut self, total: u64) -> &mut usize {
        if total < self.small.len() as u64 {
            &mut self.small[total as usize]
        } else {
            self.large.entry(total).or_default()
        }
    }

    fn all(&mut self) -> impl Iterator<Item = (u64, &mut usize)> {
        (0..)
            .zip(&mut self.small)
            .chain(self.large.iter_mut().map(|(&total, number)| (total, number)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_equals_a_stable_sort_on_any_number_of_threads() {
        let mut random = fastrand::Rng::with_seed(1);
        let items: Vec<_> = (0..200_000).map(|n| random.u64(..100) >> (n % 7)).collect();
        let total_of = |&item: &u64| Some(item).filter(|&item| item != 1);
        let mut expected: Vec<_> =
            items.iter().copied().zip(0_u32..).filter(|&(item, _)| item != 1).collect();
        expected.sort_by_key(|&(total, _)| Reverse(total));
        for threads in [1, 2, 5] {
            let order = Order::new(&items, total_of, threads).unwrap();
            let pieces =
                (0..order.len()).step_by(999).map(|start| start..order.len().min(start + 999));
            let runs = pieces.flat_map(|ranks| order.at(ranks));
            assert!(
                runs.flat_map(|(total, run)| run.iter().map(move |&index| (total, index)))
                    .eq(expected.iter().copied())
            );
        }
    }
}
