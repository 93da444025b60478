//! Numbers as text, written several times as fast as `write!` would.

mod decimals;

use fearless_simd::{Level, Simd, dispatch};

use crate::bytes::{Buffer, Extent, Texts};
use decimals::{Decimals, GROUP_LEN};

pub const BASE62_DIGITS: &[u8; 62] =
    b"0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";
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

/// Room for the longest number and its line feed, and for the bytes that writing it may overwrite.
type Room = [u8; 40];

/// Appends a single number.
#[inline(always)]
pub fn write_decimal(number: u64, out: &mut Buffer) {
    if number < 10 {
        return out.push(b'0' + number as u8);
    }
    itoa::Buffer::new().format(number).bytes().for_each(|digit| out.push(digit));
}

impl NumberFormat {
    /// Appends a line for each number.
    pub fn write_lines(self, level: Level, numbers: &[u64], out: &mut Buffer) {
        let start = out.len();
        let bytes = out.push_slots::<{ size_of::<Room>() }>(numbers.len()).as_flattened_mut();
        let len = dispatch!(level, simd => self.write_all(simd, numbers, bytes, |_| ()));
        out.truncate(start + len);
    }

    /// Replaces `texts` with the text of each number.
    pub fn write_each(self, level: Level, numbers: &[u64], texts: &mut Texts) {
        texts.buffer.clear();
        texts.extents.resize(numbers.len(), Extent::default());
        let bytes =
            texts.buffer.push_slots::<{ size_of::<Room>() }>(numbers.len()).as_flattened_mut();
        dispatch!(level, simd => {
            let mut extents = texts.extents.iter_mut();
            self.write_all(simd, numbers, bytes, |text| *extents.next().expect("each has one") = text)
        });
    }

    pub fn text(self, number: u64) -> String {
        match self.format {
            Format::Dec => number.to_string(),
            Format::Signed => number.cast_signed().to_string(),
            Format::Hex => format!("{number:0len$x}", len = self.hex_len()),
            Format::Base62 => base62_digits(number).into_iter().rev().map(char::from).collect(),
        }
    }

    fn hex_len(self) -> usize {
        self.bits.div_ceil(4) as usize
    }

    /// Writes the lines, tells `note` where each number lies, and returns their length.
    #[inline(always)]
    fn write_all<S: Simd>(
        self,
        simd: S,
        numbers: &[u64],
        bytes: &mut [u8],
        note: impl FnMut(Extent),
    ) -> usize {
        let (mut lines, mut decimals) = (Lines { bytes, len: 0, note }, Decimals::default());
        for group in numbers.chunks(GROUP_LEN) {
            match self.format {
                Format::Dec => {
                    decimals.fill(group.iter().copied());
                    for at in 0..group.len() {
                        lines.push(
                            #[inline(always)]
                            |room| decimals.write(simd, at, room),
                        );
                    }
                }
                Format::Signed => {
                    decimals.fill(group.iter().map(|number| number.cast_signed().unsigned_abs()));
                    for (at, number) in group.iter().enumerate() {
                        lines.push(
                            #[inline(always)]
                            |room| {
                                let sign_len = usize::from(number.cast_signed() < 0);
                                room[0] = b'-';
                                sign_len + decimals.write(simd, at, &mut room[sign_len..])
                            },
                        );
                    }
                }
                Format::Hex => {
                    for number in group {
                        lines.push(|room| {
                            room[..16]
                                .copy_from_slice(&hex_digits(number << (64 - 4 * self.hex_len())));
                            self.hex_len()
                        });
                    }
                }
                Format::Base62 => {
                    for &number in group {
                        lines.push(|room| {
                            room[..BASE62_LEN]
                                .iter_mut()
                                .rev()
                                .zip(base62_digits(number))
                                .for_each(|(place, digit)| *place = digit);
                            BASE62_LEN
                        });
                    }
                }
            }
        }
        lines.len
    }
}

struct Lines<'a, F> {
    bytes: &'a mut [u8],
    len: usize,
    note: F,
}

impl<F: FnMut(Extent)> Lines<'_, F> {
    /// `write` returns the length of its text.
    #[inline(always)]
    fn push(&mut self, write: impl FnOnce(&mut Room) -> usize) {
        let room = self.bytes[self.len..].first_chunk_mut().expect("there is room for each number");
        let len = write(room);
        room[len] = b'\n';
        (self.note)(Extent::new(self.len, self.len + len));
        self.len += len + 1;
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
fn hex_digits(number: u64) -> [u8; 16] {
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::bytes::runnable_levels;

    /// The text of a number, which must be the same alone, in a list and on every back end.
    fn printed(number: u64, format: Format, bits: u32) -> String {
        let format = NumberFormat { format, bits };
        let (text, mut lines, mut each) =
            (format.text(number), Buffer::default(), Texts::default());
        for level in runnable_levels() {
            lines.clear();
            format.write_lines(level, &[number; 2], &mut lines);
            assert_eq!(*lines, *format!("{text}\n{text}\n").as_bytes());
            format.write_each(level, &[number; 2], &mut each);
            assert!(each.iter().eq([text.as_bytes(); 2]));
        }
        text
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
