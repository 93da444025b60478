//! The decimal digits of a few dozen numbers at once.
//!
//! A number is cut into three groups of eight digits. Each step splits every group in two, in
//! place, and divides by means of a product and a shift. All groups get the same steps, so the
//! compiler makes vector code.
//!
//! ```text
//! 64 bits   12345678
//! 32 bits   1234 5678
//! 16 bits   12 34 56 78
//! bytes     1 2 3 4 5 6 7 8
//! ```

use fearless_simd::prelude::*;
use fearless_simd::u8x32;

/// The digits of this many numbers stay in the first-level cache.
pub const GROUP_LEN: usize = 64;
const DIGITS: usize = 24;
const ALL_DIGITS: usize = GROUP_LEN * DIGITS;

/// With room for a load that starts in the last number.
#[repr(align(64))]
pub struct Decimals([u8; ALL_DIGITS + 32]);

impl Default for Decimals {
    fn default() -> Self {
        Self([0; _])
    }
}

impl Decimals {
    #[inline(always)]
    pub fn fill(&mut self, numbers: impl Iterator<Item = u64>) {
        const EIGHT: u64 = 100_000_000;
        let digits = &mut self.0[..ALL_DIGITS];
        for (groups, number) in digits.as_chunks_mut().0.as_chunks_mut().0.iter_mut().zip(numbers) {
            let (high, top) = (number / EIGHT, number / (EIGHT * EIGHT));
            *groups = [
                top.to_le_bytes(),
                (high - top * EIGHT).to_le_bytes(),
                (number - high * EIGHT).to_le_bytes(),
            ];
        }
        // The loop also runs over old digits after the last number, so its arithmetic must wrap.
        for bytes in digits.as_chunks_mut().0 {
            let eight = u64::from_le_bytes(*bytes) & 0xffff_ffff;
            let high = (eight * 109_951_163) >> 40;
            *bytes = (high | eight.wrapping_sub(high * 10_000) << 32).to_le_bytes();
        }
        for bytes in digits.as_chunks_mut().0 {
            let four = u32::from_le_bytes(*bytes);
            let high = four.wrapping_mul(5243) >> 19;
            *bytes = (four << 16).wrapping_sub(high.wrapping_mul((100 << 16) - 1)).to_le_bytes();
        }
        for bytes in digits.as_chunks_mut().0 {
            let two = u16::from_le_bytes(*bytes);
            let high = ((u32::from(two) * 6554) >> 16) as u16;
            *bytes =
                ((two << 8).wrapping_sub(high.wrapping_mul((10 << 8) - 1)) | 0x3030).to_le_bytes();
        }
    }

    /// Writes a number without its leading zeros, and returns its length. It overwrites 32 bytes.
    #[inline(always)]
    pub fn write<S: Simd>(&self, simd: S, at: usize, room: &mut [u8]) -> usize {
        let digits = &self.0[at % GROUP_LEN * DIGITS..];
        let zeros = u8x32::from_slice(simd, &digits[..32]).simd_eq(b'0').to_bitmask();
        let start = (!zeros | 1 << (DIGITS - 1)).trailing_zeros() as usize;
        room[..32].copy_from_slice(&digits[start..][..32]);
        DIGITS - start
    }
}
