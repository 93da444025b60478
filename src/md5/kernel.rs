//! MD5's compression function (RFC 1321), with one message in each vector lane.
//!
//! Each step of MD5 waits for the one before, so a single vector would leave the CPU half idle.
//! Three vectors take each step in turn, which is the best number for AVX2.

use std::hint::black_box;

use fearless_simd::prelude::*;
use fearless_simd::u8x16;

use super::Digest;

pub const BLOCK_LEN: usize = 64;
const VECTORS: usize = 3;
const MAX_WIDTH: usize = 16;
pub const MAX_LANES: usize = VECTORS * MAX_WIDTH;

/// One 32-bit word for every lane.
type Words<S> = [<S as Simd>::u32s; VECTORS];

const INITIAL_STATE: [u32; 4] = [0x67452301, 0xefcdab89, 0x98badcfe, 0x10325476];

const ROTATIONS: [[u32; 4]; 4] =
    [[7, 12, 17, 22], [5, 9, 14, 20], [4, 11, 16, 23], [6, 10, 15, 21]];

/// The integer part of 2^32 * |sin(step + 1)|.
#[rustfmt::skip]
const SINES: [u32; 64] = [
    0xd76aa478, 0xe8c7b756, 0x242070db, 0xc1bdceee, 0xf57c0faf, 0x4787c62a, 0xa8304613, 0xfd469501,
    0x698098d8, 0x8b44f7af, 0xffff5bb1, 0x895cd7be, 0x6b901122, 0xfd987193, 0xa679438e, 0x49b40821,
    0xf61e2562, 0xc040b340, 0x265e5a51, 0xe9b6c7aa, 0xd62f105d, 0x02441453, 0xd8a1e681, 0xe7d3fbc8,
    0x21e1cde6, 0xc33707d6, 0xf4d50d87, 0x455a14ed, 0xa9e3e905, 0xfcefa3f8, 0x676f02d9, 0x8d2a4c8a,
    0xfffa3942, 0x8771f681, 0x6d9d6122, 0xfde5380c, 0xa4beea44, 0x4bdecfa9, 0xf6bb4b60, 0xbebfbc70,
    0x289b7ec6, 0xeaa127fa, 0xd4ef3085, 0x04881d05, 0xd9d4d039, 0xe6db99e5, 0x1fa27cf8, 0xc4ac5665,
    0xf4292244, 0x432aff97, 0xab9423a7, 0xfc93a039, 0x655b59c3, 0x8f0ccc92, 0xffeff47d, 0x85845dd1,
    0x6fa87e4f, 0xfe2ce6e0, 0xa3014314, 0x4e0811a1, 0xf7537e82, 0xbd3af235, 0x2ad7d2bb, 0xeb86d391,
];

/// The constant that each step adds. The last round subtracts the complement of its function, which
/// saves an instruction but adds 1 too many, so its constants are 1 less.
static ADDENDS: [u32; 64] = {
    let (mut addends, mut step) = (SINES, 48);
    while step < 64 {
        addends[step] -= 1;
        step += 1;
    }
    addends
};

/// Four words of one lane: a state, a quarter of a block, or a length and three zeros.
type Quad = [u8; 16];

pub const fn lane_count<S: Simd>() -> usize {
    VECTORS * S::u32s::LEN
}

/// The next block of each lane's message, and room to work on them.
pub struct Blocks<'a, S: Simd> {
    /// Where the blocks start in their messages.
    offset: u32,
    bytes: [&'a [u8; BLOCK_LEN]; MAX_LANES],
    message_lens: [Quad; MAX_LANES],
    words: [Words<S>; 16],
}

impl<'a, S: Simd> Blocks<'a, S> {
    #[inline(always)]
    pub fn new(simd: S, offset: u32) -> Self {
        let words = [[S::u32s::splat(simd, 0); VECTORS]; 16];
        Self {
            offset,
            bytes: [&[0; BLOCK_LEN]; MAX_LANES],
            message_lens: [[0; 16]; MAX_LANES],
            words,
        }
    }

    /// `block` may run past the end of its message.
    #[inline(always)]
    pub fn set(&mut self, lane: usize, block: &'a [u8; BLOCK_LEN], message_len: u32) {
        self.bytes[lane] = block;
        self.message_lens[lane][..4].copy_from_slice(&message_len.to_le_bytes());
    }

    /// Turns the blocks into sixteen padded words of all lanes.
    #[inline(always)]
    fn load_words(&mut self, simd: S) -> &[Words<S>; 16] {
        for vector in 0..VECTORS {
            let [lens, ..] = gather(
                simd,
                vector,
                #[inline(always)]
                |lane| &self.message_lens[lane],
            );
            let padding = Padding::<S>::new(simd, lens, self.offset);
            macro_rules! load_quarters {
                ($($quarter:literal)*) => {$(
                    let words = gather(simd, vector, |lane| &self.bytes[lane].as_chunks().0[$quarter]);
                    for (index, word) in (4 * $quarter..).zip(words) {
                        self.words[index][vector] = padding.apply(word, index);
                    }
                )*};
            }
            load_quarters!(0 1 2 3);
            self.words[14][vector] |= padding.bit_count;
        }
        &self.words
    }
}

/// Feeds each lane its block. There must be a state for every lane; at offset 0, their old values
/// are ignored.
#[inline(always)]
pub fn compress<S: Simd>(simd: S, states: &mut [Digest], blocks: &mut Blocks<S>) {
    let width = S::u32s::LEN;
    let states = &mut states[..lane_count::<S>()];
    let mut state = [[S::u32s::splat(simd, 0); VECTORS]; 4];
    for (words, initial) in state.iter_mut().zip(INITIAL_STATE) {
        *words = [S::u32s::splat(simd, initial); VECTORS];
    }
    if blocks.offset > 0 {
        for vector in 0..VECTORS {
            for (words, old) in state.iter_mut().zip(gather(simd, vector, |lane| &states[lane].0)) {
                words[vector] = old;
            }
        }
    }
    let message = blocks.load_words(simd);

    let [mut a, mut b, mut c, mut d] = state;
    macro_rules! rounds {
        ($($round:literal)*) => {$(
            // `black_box` stops the compiler from unrolling this loop, which would make it slower.
            for turn in 0..black_box(4).min(4) {
                step::<S, $round, 0>(turn, &mut a, b, c, d, message);
                step::<S, $round, 1>(turn, &mut d, a, b, c, message);
                step::<S, $round, 2>(turn, &mut c, d, a, b, message);
                step::<S, $round, 3>(turn, &mut b, c, d, a, message);
            }
        )*};
    }
    rounds!(0 1 2 3);
    let mixed = [a, b, c, d];

    for (vector, states) in states.chunks_exact_mut(width).enumerate() {
        let mut sums = [mixed[0][vector]; 4];
        for word in 0..4 {
            sums[word] = state[word][vector] + mixed[word][vector];
        }
        for (row, states) in
            transpose(simd, sums).into_iter().zip(states.chunks_exact_mut(width / 4))
        {
            for (state, quad) in states.iter_mut().zip(row.to_bytes().as_slice().as_chunks().0) {
                state.0 = *quad;
            }
        }
    }
}

/// Turns the quads of one vector's lanes into four vectors. That shuffles the lanes, but always
/// in the same way, and transposing again undoes it.
#[inline(always)]
fn gather<'a, S: Simd>(
    simd: S,
    vector: usize,
    quad_of_lane: impl Fn(usize) -> &'a Quad,
) -> [S::u32s; 4] {
    let row_len = S::u32s::LEN / 4;
    let columns = S::u64s::from_fn(simd, |at| at as u64 / 2);
    let mut rows = [S::u32s::splat(simd, 0); 4];
    for (row, words) in rows.iter_mut().enumerate() {
        let mut quads = columns;
        for column in 0..row_len {
            let quad = u8x16::from_slice(simd, quad_of_lane((4 * vector + row) * row_len + column));
            quads =
                columns.simd_eq(column as u64).select(S::u64s::block_splat(quad.bitcast()), quads);
        }
        *words = quads.bitcast();
    }
    transpose(simd, rows)
}

/// Transposes each 4-by-4 square of words: first within each 2-by-2 square, and then those
/// squares. No word crosses a 128-bit boundary, which is slow.
///
/// With messages `a` to `d`, whose words are numbered:
///
/// ```text
/// rows           evens and odds    result
/// a0 a1 a2 a3    a0 b0 a2 b2       a0 b0 c0 d0    word 0 of every message
/// b0 b1 b2 b3    a1 b1 a3 b3       a1 b1 c1 d1
/// c0 c1 c2 c3    c0 d0 c2 d2       a2 b2 c2 d2
/// d0 d1 d2 d3    c1 d1 c3 d3       a3 b3 c3 d3
/// ```
#[inline(always)]
fn transpose<S: Simd>(simd: S, rows: [S::u32s; 4]) -> [S::u32s; 4] {
    // Plain loops: `array::map` may not be inlined, and would then lose the CPU's features.
    let mut squares = [[S::u64s::splat(simd, 0); 2]; 2];
    for (square, [a, b]) in squares.iter_mut().zip(rows.as_chunks().0) {
        let (a, b) = (a.bitcast::<S::u64s>(), b.bitcast::<S::u64s>());
        *square = [(a & 0xffff_ffff) | (b << 32), (a >> 32) | (b & !0xffff_ffff)];
    }
    let mut columns = rows;
    for (row, column) in columns.iter_mut().enumerate() {
        let (pair, mut words) = ([squares[0][row % 2], squares[1][row % 2]], squares[0][0]);
        for at in 0..S::u64s::LEN {
            words[at] = pair[at % 2][at / 2 * 2 + row / 2];
        }
        *column = words.bitcast();
    }
    columns
}

/// What follows the end of each lane's message: 0x80, zeros and, if it fits, the bit count.
struct Padding<S: Simd> {
    /// The word that gets the 0x80. It is negative if that was in the block before.
    end_word: <S::u32s as SimdInt<S>>::Signed,
    /// In that word, the bits that are the message's, and the 0x80.
    kept: S::u32s,
    end_byte: S::u32s,
    bit_count: S::u32s,
}

impl<S: Simd> Padding<S> {
    #[inline(always)]
    fn new(simd: S, lens: S::u32s, offset: u32) -> Self {
        let end_word = (lens - offset).cast_signed() >> 2;
        let end_bit = S::u32s::splat(simd, 1) << ((lens & 3) << 3);
        let bit_count = (lens << 3) & end_word.simd_lt(14).to_vector().cast_unsigned();
        Self { end_word, kept: end_bit - 1, end_byte: end_bit << 7, bit_count }
    }

    #[inline(always)]
    fn apply(&self, word: S::u32s, index: usize) -> S::u32s {
        let ended = (word & self.kept | self.end_byte).cast_signed();
        let padded = self.end_word.simd_gt(index as i32).select(word.cast_signed(), ended);
        (padded & self.end_word.simd_gt(index as i32 - 1).to_vector()).cast_unsigned()
    }
}

#[inline(always)]
fn step<S: Simd, const ROUND: usize, const PLACE: usize>(
    turn: usize,
    a: &mut Words<S>,
    b: Words<S>,
    c: Words<S>,
    d: Words<S>,
    message: &[Words<S>; 16],
) {
    let step = 16 * ROUND + 4 * turn + PLACE;
    let word = [step, 5 * step + 1, 3 * step + 5, 7 * step][ROUND] % 16;
    let rotation = ROTATIONS[ROUND][PLACE];
    for vector in 0..VECTORS {
        let (b, c, d) = (b[vector], c[vector], d[vector]);
        let known = a[vector] + message[word][vector] + ADDENDS[step];
        let sum = match ROUND {
            0 => known + (d ^ (b & (c ^ d))),
            1 => known + (c ^ (d & (b ^ c))),
            2 => known + (b ^ c ^ d),
            _ => known - (c ^ (!b & d)),
        };
        a[vector] = b + ((sum << rotation) | (sum >> (32 - rotation)));
    }
}
