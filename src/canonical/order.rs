//! Sorting the pairs of a query by key, and then by value.
//!
//! Each pair gets a 64-bit rank: the first bytes of its key, with its index in the lowest bits.
//! Sorting those numbers nearly always settles the order. Ties then compare whole texts.

use std::cmp::Ordering;

use crate::text::{Extent, Span};

/// So many ranks go through a sorting network, which has no branch to mispredict.
const FEW: usize = 8;

#[derive(Clone, Default)]
pub struct PairOrder {
    ranks: Vec<u64>,
}

impl PairOrder {
    /// The indices of `pairs`, which lie in `query`, in order.
    #[inline(always)]
    pub fn sorted(&mut self, query: Span, pairs: &[Extent]) -> impl Iterator<Item = usize> {
        let len = pairs.len().max(FEW);
        let index_mask = len.next_power_of_two() as u64 - 1;
        self.ranks.resize(len, 0);
        let few: &mut [u64; FEW] = self.ranks.first_chunk_mut().expect("there is room for a few");
        // Keys are ASCII, so these fillers sort after them, and do not tie.
        *few = std::array::from_fn(|filler| (0x80 + filler as u64) << 56);
        for ((rank, pair), index) in self.ranks.iter_mut().zip(pairs).zip(0..) {
            *rank = key_prefix(query.load(pair.start)) & !index_mask | index;
        }
        let has_ties = match <&mut [u64; FEW]>::try_from(self.ranks.as_mut_slice()) {
            Ok(few) => {
                sort_few(few);
                has_ties(few, index_mask)
            }
            Err(_) => {
                self.ranks.sort_unstable();
                has_ties(&self.ranks, index_mask)
            }
        };
        let ranks = &mut self.ranks[..pairs.len()];
        if has_ties {
            break_ties(ranks, index_mask, query.bytes(), pairs);
        }
        ranks.iter().map(move |rank| (rank & index_mask) as usize)
    }
}

/// The first bytes of a pair as a big-endian number, with zeros from its `=` on.
#[inline(always)]
fn key_prefix(first_bytes: &[u8; 8]) -> u64 {
    const ONES: u64 = u64::from_le_bytes([1; 8]);
    let word = u64::from_le_bytes(*first_bytes);
    // In ASCII, only a zero byte gets its top bit set by subtracting 1.
    let signs = (word ^ (ONES * u64::from(b'='))).wrapping_sub(ONES) & (ONES << 7);
    let first_sign = signs & signs.wrapping_neg();
    (word & (first_sign >> 7).wrapping_sub(1)).swap_bytes()
}

#[inline(always)]
fn sort_few(ranks: &mut [u64; FEW]) {
    let mut sorted = *ranks;
    macro_rules! order {
        ($($low:literal $high:literal),*) => {$(
            let (low, high) = (sorted[$low], sorted[$high]);
            (sorted[$low], sorted[$high]) = (low.min(high), low.max(high));
        )*};
    }
    // Batcher's odd-even merge: sorted twos, then fours, then all eight.
    order!(0 1, 2 3, 4 5, 6 7);
    order!(0 2, 1 3, 4 6, 5 7, 1 2, 5 6);
    order!(0 4, 1 5, 2 6, 3 7, 2 4, 3 5, 1 2, 3 4, 5 6);
    *ranks = sorted;
}

#[inline(always)]
fn has_ties(sorted: &[u64], index_mask: u64) -> bool {
    sorted.windows(2).any(|two| two[0] ^ two[1] <= index_mask)
}

#[inline(never)]
fn break_ties(ranks: &mut [u64], index_mask: u64, text: &[u8], pairs: &[Extent]) {
    let pair_of = |rank: u64| {
        let pair = pairs[(rank & index_mask) as usize];
        &text[pair.start..pair.end]
    };
    for tied in ranks.chunk_by_mut(|a, b| a ^ b <= index_mask) {
        tied.sort_unstable_by(|&a, &b| by_key_then_value(pair_of(a), pair_of(b)));
    }
}

/// A pair has one `=`. Ranking it lowest puts a key before any longer one.
fn by_key_then_value(a: &[u8], b: &[u8]) -> Ordering {
    let rank = |byte: u8| if byte == b'=' { 0 } else { byte };
    match a.iter().zip(b).find(|(a, b)| a != b) {
        Some((&a, &b)) => rank(a).cmp(&rank(b)),
        None => a.len().cmp(&b.len()),
    }
}
