//! MD5 of many short messages at once.
//!
//! Messages are grouped by their number of blocks, so that the lanes of a group finish together.
//! They are read where they lie; the padding is masked in as each block is loaded.

mod kernel;

use std::fmt;

use ::md5::{Digest as _, Md5};
use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x64};

use crate::text::{Span, Texts};
use kernel::{Lanes, MAX_LANES};

const BLOCK_LEN: usize = 64;
/// Longer messages are too rare to fill a group, and go to `md-5`.
const MAX_GROUPED_BLOCKS: usize = 128;
/// For fewer messages than this, `md-5` beats a group that is mostly idle lanes.
const MIN_GROUP_LEN: usize = 3;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Digest(pub [u8; 16]);

impl Digest {
    pub fn of(message: &[u8]) -> Self {
        Self(Md5::digest(message).into())
    }

    /// The first 16 hex digits, as a number.
    #[inline(always)]
    pub fn first_half(self) -> u64 {
        (u128::from_be_bytes(self.0) >> 64) as u64
    }

    #[inline(always)]
    pub fn second_half(self) -> u64 {
        u128::from_be_bytes(self.0) as u64
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:032x}", u128::from_be_bytes(self.0))
    }
}

/// Hashes lists of messages, reusing its memory from one list to the next.
#[derive(Clone, Debug, Default)]
pub struct Md5Batch {
    /// The indices of the messages that have 1, 2, 3... blocks.
    by_block_count: Vec<Vec<usize>>,
}

impl Md5Batch {
    /// Replaces `digests` with the digest of each message.
    pub fn digest_all(&mut self, messages: &Texts, digests: &mut Vec<Digest>) {
        self.digest_all_at(Level::new(), messages, digests);
    }

    fn digest_all_at(&mut self, level: Level, messages: &Texts, digests: &mut Vec<Digest>) {
        digests.resize(messages.len(), Digest::default());
        for (index, extent) in messages.extents.iter().enumerate() {
            let last_block = last_block(extent.len());
            match self.by_block_count.get_mut(last_block) {
                Some(indices) => indices.push(index),
                None if last_block < MAX_GROUPED_BLOCKS => {
                    self.by_block_count.resize(last_block, Vec::new());
                    self.by_block_count.push(vec![index]);
                }
                None => digests[index] = Digest::of(&messages[index]),
            }
        }
        if let Some((order, longer)) = self.by_block_count.split_first_mut() {
            longer.iter_mut().for_each(|indices| order.append(indices));
            dispatch!(level, simd => digest_in_order(simd, messages, order, digests));
            order.clear();
        }
    }
}

/// The index of the block that ends a message of `len` bytes, its 0x80 byte and its 8-byte length.
#[inline(always)]
fn last_block(len: usize) -> usize {
    (len + 8) / BLOCK_LEN
}

/// Hashes the messages that `order` lists, fewest blocks first.
#[inline(always)]
fn digest_in_order<S: Simd>(simd: S, messages: &Texts, order: &[usize], digests: &mut [Digest]) {
    let mut blocks = [[0; BLOCK_LEN]; MAX_LANES];
    for group in order.chunks(Lanes::<S>::COUNT) {
        if group.len() < MIN_GROUP_LEN {
            group.iter().for_each(|&index| digests[index] = Digest::of(&messages[index]));
            continue;
        }
        let mut lanes = Lanes::new(simd);
        let mut finished = 0;
        for block_index in 0.. {
            let mut finishing = finished;
            for (block, &index) in blocks[finished..].iter_mut().zip(&group[finished..]) {
                finishing +=
                    usize::from(load_padded(simd, messages.span(index), block_index, block));
            }
            lanes.compress(&blocks);
            for lane in finished..finishing {
                digests[group[lane]] = lanes.digest(lane);
            }
            finished = finishing;
            if finished == group.len() {
                break;
            }
        }
    }
}

/// Writes one block of the padded message, and returns whether it is the last.
#[inline(always)]
fn load_padded<S: Simd>(
    simd: S,
    message: Span,
    block_index: usize,
    block: &mut [u8; BLOCK_LEN],
) -> bool {
    // Windows of these two tables, at the same offset, keep the bytes before the message's end and
    // put 0x80 at it. The offsets run from a full block to one whose 0x80 was in the block before.
    const TABLE_LEN: usize = 2 * BLOCK_LEN + 1;
    static KEEP_AND_MARK: [[u8; TABLE_LEN]; 2] = {
        let mut tables = [[0; TABLE_LEN]; 2];
        let mut at = 0;
        while at < BLOCK_LEN {
            tables[0][at] = 0xff;
            at += 1;
        }
        tables[1][BLOCK_LEN] = 0x80;
        tables
    };

    let start = block_index * BLOCK_LEN;
    let offset = (start + BLOCK_LEN).saturating_sub(message.len()).min(BLOCK_LEN + 1);
    let bytes = u8x64::from_slice(simd, message.load::<BLOCK_LEN>(start.min(message.len())));
    let keep = u8x64::from_slice(simd, &KEEP_AND_MARK[0][offset..][..BLOCK_LEN]);
    let mark = u8x64::from_slice(simd, &KEEP_AND_MARK[1][offset..][..BLOCK_LEN]);
    ((bytes & keep) | mark).store_slice(block);

    let is_last = block_index == last_block(message.len());
    if is_last {
        block[BLOCK_LEN - 8..].copy_from_slice(&(8 * message.len() as u64).to_le_bytes());
    }
    is_last
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::text::runnable_levels;

    fn assert_equals_md5_crate(lengths: impl IntoIterator<Item = usize>) {
        let mut random = fastrand::Rng::with_seed(1);
        let messages: Texts = lengths
            .into_iter()
            .map(|len| (0..len).map(|_| random.u8(..)).collect::<Vec<_>>())
            .collect();
        let expected: Vec<_> = messages.iter().map(Digest::of).collect();
        let (mut batch, mut digests) = (Md5Batch::default(), Vec::new());
        for level in runnable_levels() {
            batch.digest_all_at(level, &messages, &mut digests);
            assert_eq!(digests, expected, "{level:?}");
        }
    }

    #[test]
    fn every_back_end_is_right_at_each_length_in_every_lane() {
        for len in 0..=300 {
            assert_equals_md5_crate([len; MAX_LANES]);
        }
    }

    #[test]
    fn groups_may_be_of_any_size_and_mix_lengths() {
        for count in 0..=2 * MAX_LANES + 1 {
            assert_equals_md5_crate((0..count).map(|n| n * 37 % 301));
        }
    }

    #[test]
    fn messages_on_both_sides_of_the_grouping_limit_are_right() {
        let limit = MAX_GROUPED_BLOCKS * BLOCK_LEN;
        assert_equals_md5_crate((limit - 80..limit + 10).chain([0, 100_000]));
    }

    #[test]
    fn digest_prints_as_in_rfc_1321() {
        assert_eq!(Digest::of(b"abc").to_string(), "900150983cd24fb0d6963f7d28e17f72");
    }
}
