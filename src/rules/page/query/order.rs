//! Sorting the pairs of a query by key, and then by value.
//!
//! Each pair gets a 64-bit rank: the first bytes of its key, with its index in the lowest bits.
//! Sorting those numbers nearly always settles the order. Ties then compare whole texts.

use std::cmp::Ordering;

use super::pairs::Pairs;

/// Up to this many ranks go through a sorting network, which has no branch to mispredict.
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
            let mut ranks = [0; FEW];
            for (index, rank) in ranks.iter_mut().enumerate() {
                *rank = pairs.head(index.min(count));
            }
            for (index, rank) in ranks.iter_mut().enumerate() {
                // Keys are ASCII, so these fillers sort after them, and do not tie.
                let filler = (0x80 + index as u64) << 56;
                *rank = if index < count { rank_of(*rank, index, index_mask) } else { filler };
            }
            self.few = sorted_few(ranks);
            let has_ties = has_ties(&self.few, index_mask);
            (&mut self.few[..count], index_mask, has_ties)
        } else {
            let index_mask = count.next_power_of_two() as u64 - 1;
            self.many.clear();
            self.many.extend((0..count).map(|index| rank_of(pairs.head(index), index, index_mask)));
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

/// The first bytes of a pair as a big-endian number, with zeros from its `=` on, and then its index.
#[inline(always)]
fn rank_of(head: u64, index: usize, index_mask: u64) -> u64 {
    const ONES: u64 = u64::from_le_bytes([1; 8]);
    // In ASCII, only a zero byte gets its top bit set by subtracting 1.
    let signs = (head ^ (ONES * u64::from(b'='))).wrapping_sub(ONES) & (ONES << 7);
    let first_sign = signs & signs.wrapping_neg();
    (head & (first_sign >> 7).wrapping_sub(1)).swap_bytes() & !index_mask | index as u64
}

#[inline(always)]
fn sorted_few(mut sorted: [u64; FEW]) -> [u64; FEW] {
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
    sorted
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

/// Compares two pairs. Their one `=` ranks lowest, so that a key sorts before any longer key.
pub fn by_key_then_value(a: &[u8], b: &[u8]) -> Ordering {
    let rank = |byte: u8| if byte == b'=' { 0 } else { byte };
    match a.iter().zip(b).find(|(a, b)| a != b) {
        Some((&a, &b)) => rank(a).cmp(&rank(b)),
        None => a.len().cmp(&b.len()),
    }
}
