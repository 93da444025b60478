//! A window: 64 bytes in vector registers. Each test on it gives a mask with a bit for each byte.

use fearless_simd::prelude::*;
use fearless_simd::{mask8x64, u8x16, u8x64};

pub const WINDOW_LEN: usize = 64;

/// A mask of the lowest `count` bits, or of all 64.
#[inline(always)]
pub fn low_bits(count: usize) -> u64 {
    if count >= 64 { !0 } else { (1 << count) - 1 }
}

/// A set of ASCII bytes, laid out for a vector table look-up: the low half of a byte picks an
/// entry, and the high half a bit of it.
#[derive(Clone, Copy)]
pub struct ByteSet([u8; 16]);

impl ByteSet {
    pub const EMPTY: Self = Self([0; 16]);
    pub const ALPHANUMERIC: Self =
        Self::EMPTY.with_range(b'0', b'9').with_range(b'A', b'Z').with_range(b'a', b'z');

    pub const fn with_range(mut self, mut first: u8, last: u8) -> Self {
        while first <= last {
            self.0[first as usize % 16] |= 1 << (first / 16);
            first += 1;
        }
        self
    }

    pub const fn with(self, bytes: &[u8]) -> Self {
        match bytes {
            [] => self,
            [byte, rest @ ..] => self.with_range(*byte, *byte).with(rest),
        }
    }

    pub const fn without(mut self, byte: u8) -> Self {
        self.0[byte as usize % 16] &= !(1 << (byte / 16));
        self
    }

    pub const fn contains(&self, byte: u8) -> bool {
        byte.is_ascii() && self.0[byte as usize % 16] & (1 << (byte / 16)) != 0
    }
}

/// Whether ASCII capitals are lower-cased. The value is the bit to set in them, so no branch is
/// needed.
#[derive(Clone, Copy)]
pub enum Case {
    Kept = 0,
    Lower = 0x20,
}

/// In each mask that a window returns, bit `i` stands for byte `i`.
#[derive(Clone, Copy)]
pub struct Window<S: Simd>(u8x64<S>);

impl<S: Simd> Window<S> {
    #[inline(always)]
    pub fn new(simd: S, bytes: &[u8; WINDOW_LEN]) -> Self {
        Self(u8x64::from_slice(simd, bytes))
    }

    #[inline(always)]
    pub fn store(self, bytes: &mut [u8]) {
        self.0.store_slice(bytes);
    }

    #[inline(always)]
    pub fn equal_to(self, byte: u8) -> u64 {
        self.0.simd_eq(byte).to_bitmask()
    }

    #[inline(always)]
    pub fn same_as(self, other: Self) -> u64 {
        self.0.simd_eq(other.0).to_bitmask()
    }

    #[inline(always)]
    pub fn min(self, other: Self) -> Self {
        Self(self.0.min(other.0))
    }

    #[inline(always)]
    pub fn max(self, other: Self) -> Self {
        Self(self.0.max(other.0))
    }

    /// The first `len` bytes, and then zeros.
    #[inline(always)]
    pub fn first(self, len: usize) -> Self {
        static ONES_THEN_ZEROS: [[u8; WINDOW_LEN]; 2] = [[!0; WINDOW_LEN], [0; WINDOW_LEN]];
        let kept = &ONES_THEN_ZEROS.as_flattened()[WINDOW_LEN - len..][..WINDOW_LEN];
        Self(self.0 & u8x64::from_slice(self.0.simd, kept))
    }

    #[inline(always)]
    pub fn any_of(self, bytes: &[u8]) -> u64 {
        let mut found = self.0.simd_eq(bytes[0]);
        for &byte in &bytes[1..] {
            found |= self.0.simd_eq(byte);
        }
        found.to_bitmask()
    }

    #[inline(always)]
    pub fn between(self, first: u8, last: u8) -> u64 {
        self.in_range(first, last).to_bitmask()
    }

    #[inline(always)]
    pub fn non_ascii(self) -> u64 {
        self.0.cast_signed().simd_lt(0).to_bitmask()
    }

    #[inline(always)]
    pub fn among(self, set: &ByteSet) -> u64 {
        const BIT_OF_HIGH_HALF: [u8; 16] = [1, 2, 4, 8, 16, 32, 64, 128, 0, 0, 0, 0, 0, 0, 0, 0];
        let entries = self.look_up(&set.0, self.0 & 15);
        let bits = self.look_up(&BIT_OF_HIGH_HALF, self.0 >> 4);
        !(entries & bits).simd_eq(0).to_bitmask()
    }

    #[inline(always)]
    pub fn in_case(self, case: Case) -> Self {
        let simd = self.0.simd;
        let capitals = self.in_range(b'A', b'Z');
        Self(self.0 | (capitals.to_vector().cast_unsigned() & u8x64::splat(simd, case as u8)))
    }

    #[inline(always)]
    fn in_range(self, first: u8, last: u8) -> mask8x64<S> {
        // Moves `first` to the lowest signed value, so that one comparison tests the range.
        (self.0 + 128_u8.wrapping_sub(first))
            .cast_signed()
            .simd_lt(i8::MIN + (last - first + 1).cast_signed())
    }

    #[inline(always)]
    fn look_up(self, table: &[u8; 16], indices: u8x64<S>) -> u8x64<S> {
        u8x64::block_splat(u8x16::from_slice(self.0.simd, table)).swizzle_dyn_within_blocks(indices)
    }
}
