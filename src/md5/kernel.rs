//! MD5's compression function (RFC 1321), with one message in each vector lane.
//!
//! Each step of MD5 waits for the one before, so one vector would leave the CPU half idle.
//! Three take each step in turn; two and four both measure slower.

use std::hint::black_box;

use fearless_simd::prelude::*;

use super::{BLOCK_LEN, Digest};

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
static SINES: [u32; 64] = [
    0xd76aa478, 0xe8c7b756, 0x242070db, 0xc1bdceee, 0xf57c0faf, 0x4787c62a, 0xa8304613, 0xfd469501,
    0x698098d8, 0x8b44f7af, 0xffff5bb1, 0x895cd7be, 0x6b901122, 0xfd987193, 0xa679438e, 0x49b40821,
    0xf61e2562, 0xc040b340, 0x265e5a51, 0xe9b6c7aa, 0xd62f105d, 0x02441453, 0xd8a1e681, 0xe7d3fbc8,
    0x21e1cde6, 0xc33707d6, 0xf4d50d87, 0x455a14ed, 0xa9e3e905, 0xfcefa3f8, 0x676f02d9, 0x8d2a4c8a,
    0xfffa3942, 0x8771f681, 0x6d9d6122, 0xfde5380c, 0xa4beea44, 0x4bdecfa9, 0xf6bb4b60, 0xbebfbc70,
    0x289b7ec6, 0xeaa127fa, 0xd4ef3085, 0x04881d05, 0xd9d4d039, 0xe6db99e5, 0x1fa27cf8, 0xc4ac5665,
    0xf4292244, 0x432aff97, 0xab9423a7, 0xfc93a039, 0x655b59c3, 0x8f0ccc92, 0xffeff47d, 0x85845dd1,
    0x6fa87e4f, 0xfe2ce6e0, 0xa3014314, 0x4e0811a1, 0xf7537e82, 0xbd3af235, 0x2ad7d2bb, 0xeb86d391,
];

/// The running MD5 state of [`Lanes::COUNT`] messages.
pub struct Lanes<S: Simd> {
    simd: S,
    state: [Words<S>; 4],
}

impl<S: Simd> Lanes<S> {
    const WIDTH: usize = S::u32s::LEN;
    pub const COUNT: usize = VECTORS * Self::WIDTH;

    #[inline(always)]
    pub fn new(simd: S) -> Self {
        let mut state = [[S::u32s::splat(simd, 0); VECTORS]; 4];
        for (words, initial) in state.iter_mut().zip(INITIAL_STATE) {
            *words = [S::u32s::splat(simd, initial); VECTORS];
        }
        Self { simd, state }
    }

    /// Feeds each lane its block.
    #[inline(always)]
    pub fn compress(&mut self, blocks: &[[u8; BLOCK_LEN]; MAX_LANES]) {
        let message = self.transpose(blocks);
        let [mut a, mut b, mut c, mut d] = self.state;
        macro_rules! four_steps_from {
            ($($first:literal)*) => {$(
                step::<S, $first>(&mut a, b, c, d, &message);
                step::<S, { $first + 1 }>(&mut d, a, b, c, &message);
                step::<S, { $first + 2 }>(&mut c, d, a, b, &message);
                step::<S, { $first + 3 }>(&mut b, c, d, a, &message);
            )*};
        }
        four_steps_from!(0 4 8 12 16 20 24 28 32 36 40 44 48 52 56 60);
        // Without `black_box`, LLVM may finish one vector before it starts the next.
        for (state, mixed) in self.state.iter_mut().zip(black_box([a, b, c, d])) {
            for vector in 0..VECTORS {
                state[vector] += mixed[vector];
            }
        }
    }

    #[inline(always)]
    pub fn digest(&self, lane: usize) -> Digest {
        let mut bytes = [0; 16];
        for (word, state) in bytes.chunks_exact_mut(4).zip(&self.state) {
            word.copy_from_slice(&state[lane / Self::WIDTH][lane % Self::WIDTH].to_le_bytes());
        }
        Digest(bytes)
    }

    /// Turns a block for each lane into sixteen words of all lanes, one square at a time.
    /// Interleaving the two halves of a square log2(width) times transposes it.
    #[inline(always)]
    fn transpose(&self, blocks: &[[u8; BLOCK_LEN]; MAX_LANES]) -> [Words<S>; 16] {
        let width = Self::WIDTH;
        let zero = S::u32s::splat(self.simd, 0);
        let mut message = [[zero; VECTORS]; 16];
        for vector in 0..VECTORS {
            for first_word in (0..16).step_by(width) {
                let mut square = [zero; MAX_WIDTH];
                for row in 0..width {
                    let bytes = &blocks[vector * width + row][4 * first_word..][..4 * width];
                    let words = S::u32s::from_bytes(SimdBase::from_slice(self.simd, bytes));
                    square[row] =
                        if cfg!(target_endian = "big") { words.swap_bytes() } else { words };
                }
                for _ in 0..width.ilog2() {
                    let rows = square;
                    for row in 0..width / 2 {
                        (square[2 * row], square[2 * row + 1]) =
                            rows[row].interleave(rows[row + width / 2]);
                    }
                }
                for row in 0..width {
                    message[first_word + row][vector] = square[row];
                }
            }
        }
        message
    }
}

#[inline(always)]
fn step<S: Simd, const STEP: usize>(
    a: &mut Words<S>,
    b: Words<S>,
    c: Words<S>,
    d: Words<S>,
    message: &[Words<S>; 16],
) {
    let round = STEP / 16;
    let word = [STEP, 5 * STEP + 1, 3 * STEP + 5, 7 * STEP][round] % 16;
    let rotation = ROTATIONS[round][STEP % 4];
    for vector in 0..VECTORS {
        let (b, c, d) = (b[vector], c[vector], d[vector]);
        let mixed = match round {
            0 => d ^ (b & (c ^ d)),
            1 => c ^ (d & (b ^ c)),
            2 => b ^ c ^ d,
            _ => c ^ (b | !d),
        };
        let sum = a[vector] + message[word][vector] + SINES[STEP] + mixed;
        a[vector] = b + ((sum << rotation) | (sum >> (32 - rotation)));
    }
}
