//! Sorting the pairs of a query by key, and then by value.
//!
//! Each pair gets a 64-bit rank: the first bytes of its key, with its index in the lowest bits.
//! Sorting those numbers nearly always settles the order. Ties then compare whole texts.

use std::cmp::Ordering;

use super::pairs::Pairs;

/// So many ranks go through a sorting network, which has no branch to mispredict.
const FEW: usize = 8;

#[derive(Clone, Default)]
pub struct PairOrder {
    few: [u64; FEW],
    many: Vec<u64>,
}

impl PairOrder {
    /// The indices of `pairs`, in order.
    #[inline(always)]
    pub fn sorted(&mut self, pairs: Pairs) -> impl Iterator<Item = usize> + use<'_> {
        let count = pairs.count();
        let (sorted, index_mask, has_ties) = if count <= FEW {
            let index_mask = FEW as u64 - 1;
            // Keys are ASCII, so these fillers sort after them, and do not tie.
            self.few = std::array::from_fn(|filler| (0x80 + filler as u64) << 56);
            write_ranks(pairs, index_mask, &mut self.few);
            sort_few(&mut self.few);
            let has_ties = has_ties(&self.few, index_mask);
            (&mut self.few[..count], index_mask, has_ties)
        } else {
            let index_mask = count.next_power_of_two() as u64 - 1;
            self.many.resize(count, 0);
            write_ranks(pairs, index_mask, &mut self.many);
            self.many.sort_unstable();
            let has_ties = has_ties(&self.many, index_mask);
            (self.many.as_mut_slice(), index_mask, has_ties)
        };
        if has_ties {
            break_ties(sorted, index_mask, pairs);
        }
        sorted.iter().map(move |rank| (rank & index_mask) as usize)
    }
}

#[inline(always)]
fn write_ranks(pairs: Pairs, index_mask: u64, ranks: &mut [u64]) {
    for (index, rank) in ranks[..pairs.count()].iter_mut().enumerate() {
        *rank = key_prefix(pairs.head(index)) & !index_mask | index as u64;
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

/// A plain loop, because `any` here is either not inlined or vectorized into something slower.
#[inline(always)]
fn has_ties(sorted: &[u64], index_mask: u64) -> bool {
    for at in 1..sorted.len() {
        if sorted[at - 1] ^ sorted[at] <= index_mask {
            return true;
        }
    }
    false
}

#[inline(never)]
fn break_ties(ranks: &mut [u64], index_mask: u64, pairs: Pairs) {
    let pair_of = |rank: u64| pairs.get((rank & index_mask) as usize).bytes();
    for tied in ranks.chunk_by_mut(|a, b| a ^ b <= index_mask) {
        tied.sort_unstable_by(|&a, &b| by_key_then_value(pair_of(a), pair_of(b)));
    }
}

/// A pair has one `=`. Ranking it lowest puts a key before any longer one.
pub fn by_key_then_value(a: &[u8], b: &[u8]) -> Ordering {
    let rank = |byte: u8| if byte == b'=' { 0 } else { byte };
    match a.iter().zip(b).find(|(a, b)| a != b) {
        Some((&a, &b)) => rank(a).cmp(&rank(b)),
        None => a.len().cmp(&b.len()),
    }
}
