//! Numbers as text.

use crate::text::Buffer;

const BASE62_DIGITS: &[u8; 62] = b"0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";
/// Enough base-62 digits for any 64-bit number.
pub const BASE62_LEN: usize = 11;

/// How to print an ID. Each format shows the same 64 bits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// Unsigned decimal, for MySQL's `BIGINT UNSIGNED` and ClickHouse's `UInt64`.
    #[default]
    Dec,
    /// Two's complement decimal, for PostgreSQL, SQLite, Spanner and Java.
    Signed,
    /// 16 hex digits.
    Hex,
    /// 11 digits of `0-9A-Za-z`, for spreadsheets, which round 64-bit numbers.
    Base62,
}

/// A format for numbers of a known width.
#[derive(Clone, Copy, Debug)]
pub struct NumberFormat {
    pub format: Format,
    /// From 1 to 64. Hex is padded to this width.
    pub bits: u32,
}

impl NumberFormat {
    #[inline(always)]
    pub fn write(self, number: u64, out: &mut Buffer) {
        match self.format {
            Format::Dec => write_decimal(number, out),
            Format::Signed => {
                let signed = number.cast_signed();
                out.push_first([b'-'], signed.is_negative().into());
                write_decimal(signed.unsigned_abs(), out);
            }
            Format::Hex => {
                let len = self.bits.div_ceil(4);
                out.push_first(hex_digits(number << (64 - 4 * len)), len as usize);
            }
            Format::Base62 => {
                let mut digits = base62_digits(number);
                digits.reverse();
                out.push_first(digits, BASE62_LEN);
            }
        }
    }
}

/// Least significant first.
#[inline(always)]
pub fn base62_digits(number: u64) -> [u8; BASE62_LEN] {
    // Two short chains of 32-bit divisions run side by side.
    const FIVE_DIGITS: u64 = 62_u64.pow(5);
    let (mut low, high) = ((number % FIVE_DIGITS) as u32, number / FIVE_DIGITS);
    let (mut middle, top) = ((high % FIVE_DIGITS) as u32, high / FIVE_DIGITS);
    let mut digits = [BASE62_DIGITS[top as usize]; BASE62_LEN];
    for place in 0..5 {
        digits[place] = BASE62_DIGITS[low as usize % 62];
        digits[place + 5] = BASE62_DIGITS[middle as usize % 62];
        (low, middle) = (low / 62, middle / 62);
    }
    digits
}

#[inline(always)]
pub fn hex_digits(number: u64) -> [u8; 16] {
    const ONES: u64 = u64::from_ne_bytes([1; 8]);
    let eight = |half: u64| {
        let quarters = (half | half << 16) & 0x0000_ffff_0000_ffff;
        let bytes = (quarters | quarters << 8) & 0x00ff_00ff_00ff_00ff;
        let nibbles = (bytes | bytes << 4) & (0x0f * ONES);
        let letters = (nibbles + 6 * ONES) >> 4 & ONES;
        u128::from(nibbles + u64::from(b'0') * ONES + letters * u64::from(b'a' - b'9' - 1))
    };
    (eight(number >> 32) << 64 | eight(number & 0xffff_ffff)).to_be_bytes()
}

/// Eight digits at a time, with no branch on the length of a typical ID.
#[inline(always)]
pub fn write_decimal(number: u64, out: &mut Buffer) {
    const GROUP: u64 = 100_000_000;
    const ZEROS: u64 = u64::from_ne_bytes([b'0'; 8]);
    let write_group =
        |group, out: &mut Buffer| out.push_first((eight_digits(group) + ZEROS).to_le_bytes(), 8);
    let write_first_group = |group, out: &mut Buffer| {
        let digits = eight_digits(group);
        let leading_zeros = (digits | 1 << 56).trailing_zeros() / 8;
        out.push_first(
            ((digits + ZEROS) >> (8 * leading_zeros)).to_le_bytes(),
            8 - leading_zeros as usize,
        );
    };
    if number >= GROUP * GROUP {
        write_first_group(number / (GROUP * GROUP), out);
        write_group(number / GROUP % GROUP, out);
        write_group(number % GROUP, out);
    } else if number >= GROUP {
        write_first_group(number / GROUP, out);
        write_group(number % GROUP, out);
    } else {
        write_first_group(number, out);
    }
}

/// The digits of a number below 10^8, a byte each, the first in the lowest. Each step halves
/// every field at once, dividing by multiplication.
#[inline(always)]
fn eight_digits(number: u64) -> u64 {
    let fours = (number / 10_000) | (number % 10_000) << 32;
    let hundreds = (fours * 10_486) >> 20 & 0x0000_007f_0000_007f;
    let twos = hundreds | (fours - 100 * hundreds) << 16;
    let tens = (twos * 103) >> 10 & 0x000f_000f_000f_000f;
    tens | (twos - 10 * tens) << 8
}

#[cfg(test)]
mod tests {
    use super::*;

    fn printed(number: u64, format: Format, bits: u32) -> String {
        let mut out = Buffer::default();
        NumberFormat { format, bits }.write(number, &mut out);
        String::from_utf8(out.to_vec()).unwrap()
    }

    #[test]
    fn numbers_of_every_length_print_as_std_prints_them() {
        let mut random = fastrand::Rng::with_seed(1);
        let edges = (0..20).flat_map(|power| [10_u64.pow(power) - 1, 10_u64.pow(power)]);
        let spread = (0..20_000).map(|n| random.u64(..) >> (n % 64));
        for number in edges.chain(spread).chain(0..10_001).chain([1 << 63, u64::MAX]) {
            assert_eq!(printed(number, Format::Dec, 64), number.to_string());
            assert_eq!(printed(number, Format::Signed, 64), number.cast_signed().to_string());
            assert_eq!(printed(number, Format::Hex, 64), format!("{number:016x}"));
            let value =
                |digit| BASE62_DIGITS.iter().position(|&known| known == digit).unwrap() as u64;
            assert_eq!(
                printed(number, Format::Base62, 64)
                    .bytes()
                    .fold(0, |sum, digit| sum * 62 + value(digit)),
                number
            );
        }
    }

    #[test]
    fn hex_pads_to_the_width() {
        assert_eq!(printed(0xab, Format::Hex, 32), "000000ab");
        assert_eq!(printed(0xab, Format::Hex, 14), "00ab");
    }
}
