//! MD5 of many short messages at once.
//!
//! The work goes in rounds: the first block of every message, then the second of those that have
//! one, and so on. That keeps the lanes full whatever the mix of lengths. Between rounds, a
//! message's state waits where its digest will be.

mod kernel;

use std::fmt;

use ::md5::{Digest as _, Md5};
use fearless_simd::{Level, Simd, dispatch};

use crate::bytes::{Buffer, Extent, Texts, set_bits};
use kernel::{BLOCK_LEN, Blocks, compress, lane_count};

/// Longer messages go to `md-5`, so that the kernel can count bits in one word.
const MAX_ROUNDS: usize = 1024;
/// For fewer messages than this, `md-5` beats vectors that are mostly idle.
const MIN_LANES: usize = 3;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Digest(pub [u8; 16]);

impl Digest {
    pub fn of(message: &[u8]) -> Self {
        Self(Md5::digest(message).into())
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:032x}", u128::from_be_bytes(self.0))
    }
}

/// Hashes lists of messages, reusing its memory from one list to the next.
#[derive(Clone, Debug)]
pub struct Md5Batch {
    level: Level,
    /// The messages that have more blocks: their indices, where they lie, and their states.
    indices: Vec<usize>,
    extents: Vec<Extent>,
    states: Vec<Digest>,
}

impl Md5Batch {
    pub fn new(level: Level) -> Self {
        let (indices, extents, states) = Default::default();
        Self { level, indices, extents, states }
    }

    /// Replaces `digests` with the digest of each message.
    pub fn digest_all(&mut self, messages: &Texts, digests: &mut Vec<Digest>) {
        if messages.len() < MIN_LANES {
            digests.clear();
            return digests.extend(messages.iter().map(Digest::of));
        }
        let Self { level, ref mut indices, ref mut extents, ref mut states } = *self;
        let run = |offset, extents: &[Extent], states: &mut Vec<Digest>| {
            dispatch!(level, simd => run_round(simd, &messages.buffer, extents, offset, states));
        };
        run(0, &messages.extents, digests);
        dispatch!(level, _ => find_long(&messages.extents, indices));
        extents.clear();
        extents.extend(indices.iter().map(|&index| messages.extents[index]));
        states.clear();
        states.extend(indices.iter().map(|&index| digests[index]));

        for offset in (1..MAX_ROUNDS).map(|round| round * BLOCK_LEN) {
            if extents.len() < MIN_LANES {
                break;
            }
            run(offset, extents, states);
            let count = keep_unfinished(indices, extents, states, offset + BLOCK_LEN, digests);
            extents.truncate(count);
        }
        for &index in &indices[..extents.len()] {
            digests[index] = Digest::of(&messages[index]);
        }
    }
}

/// The indices of the messages that have a second block. The compiler tests several at a time.
#[inline(always)]
fn find_long(messages: &[Extent], indices: &mut Vec<usize>) {
    indices.clear();
    for (first, group) in (0..).step_by(64).zip(messages.chunks(64)) {
        let mut long = 0;
        for (at, &message) in group.iter().enumerate() {
            long |= u64::from(reaches(message, BLOCK_LEN)) << at;
        }
        indices.extend(set_bits(long).map(|at| first + at));
    }
}

/// Stores each state, moves the messages that have a block at `offset` to the front, and counts
/// them.
fn keep_unfinished(
    indices: &mut [usize],
    extents: &mut [Extent],
    states: &mut [Digest],
    offset: usize,
    digests: &mut [Digest],
) -> usize {
    let (indices, states, mut count) =
        (&mut indices[..extents.len()], &mut states[..extents.len()], 0);
    for at in 0..extents.len() {
        let (index, extent, state) = (indices[at], extents[at], states[at]);
        digests[index] = state;
        (indices[count], extents[count], states[count]) = (index, extent, state);
        count += usize::from(reaches(extent, offset));
    }
    count
}

/// Whether a message has a block at `offset`, counting its padding: a 0x80 byte and 8 bytes of
/// length.
#[inline(always)]
fn reaches(message: Extent, offset: usize) -> bool {
    message.len() + 1 + 8 > offset
}

/// Compresses the block at `offset` of each message.
#[inline(always)]
fn run_round<S: Simd>(
    simd: S,
    buffer: &Buffer,
    messages: &[Extent],
    offset: usize,
    states: &mut Vec<Digest>,
) {
    let lanes = lane_count::<S>();
    let mut blocks = Blocks::new(simd, offset as u32);
    let text = buffer.span_from(0);
    states.resize(messages.len().next_multiple_of(lanes), Digest::default());
    for (messages, states) in messages.chunks(lanes).zip(states.chunks_exact_mut(lanes)) {
        for (lane, message) in (0..lanes).zip(messages) {
            blocks.set(
                lane,
                text.load(message.end.min(message.start + offset)),
                message.len() as u32,
            );
        }
        compress(simd, states, &mut blocks);
    }
    states.truncate(messages.len());
}

#[cfg(test)]
mod tests {
    use super::kernel::MAX_LANES;
    use super::*;
    use crate::bytes::runnable_levels;

    fn assert_equals_md5_crate(lengths: impl IntoIterator<Item = usize>) {
        let mut random = fastrand::Rng::with_seed(1);
        let messages: Texts = lengths
            .into_iter()
            .map(|len| (0..len).map(|_| random.u8(..)).collect::<Vec<_>>())
            .collect();
        let expected: Vec<_> = messages.iter().map(Digest::of).collect();
        let mut digests = Vec::new();
        for level in runnable_levels() {
            Md5Batch::new(level).digest_all(&messages, &mut digests);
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
    fn messages_on_both_sides_of_the_round_limit_are_right() {
        let limit = MAX_ROUNDS * BLOCK_LEN;
        assert_equals_md5_crate((limit - 80..limit + 10).chain([0, 100_000]));
    }

    #[test]
    fn digest_prints_as_in_rfc_1321() {
        assert_eq!(Digest::of(b"abc").to_string(), "900150983cd24fb0d6963f7d28e17f72");
    }
}
