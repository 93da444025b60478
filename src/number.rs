//! Numbers as text. In the `structures` benchmark, hex and decimal are five times as fast as `write!`.

use fearless_simd::{Level, dispatch};

use crate::bytes::{Buffer, Extent, Texts};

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

/// More than the longest number and its line feed, and than what writing it may overwrite.
type Room = [u8; 32];

impl NumberFormat {
    pub const DECIMAL: Self = Self { format: Format::Dec, bits: u64::BITS };

    /// Appends one number.
    #[inline]
    pub fn push(self, number: u64, out: &mut Buffer) {
        out.push_up_to(
            #[inline(always)]
            |room| self.write(number, room),
        );
    }

    /// Appends a line for each number.
    pub fn write_lines(self, level: Level, numbers: &[u64], out: &mut Buffer) {
        let start = out.len();
        let bytes = out.push_slots::<{ size_of::<Room>() }>(numbers.len()).as_flattened_mut();
        // Newer CPUs multiply and shift in fewer instructions. The commonest format gets its own loop.
        let len = dispatch!(level, _ => match self.format {
            Format::Dec => Self::DECIMAL.fill(numbers, bytes),
            _ => self.fill(numbers, bytes),
        });
        out.truncate(start + len);
    }

    /// Replaces `texts` with the text of each number.
    pub fn write_each(self, level: Level, numbers: &[u64], texts: &mut Texts) {
        texts.buffer.clear();
        let rooms = texts.buffer.push_slots(numbers.len());
        texts.extents.resize(numbers.len(), Extent::default());
        dispatch!(level, _ => match self.format {
            Format::Dec => Self::DECIMAL.fill_rooms(numbers, rooms, &mut texts.extents),
            _ => self.fill_rooms(numbers, rooms, &mut texts.extents),
        });
    }

    #[inline(always)]
    fn fill_rooms(self, numbers: &[u64], rooms: &mut [Room], extents: &mut [Extent]) {
        for (index, ((&number, room), extent)) in numbers.iter().zip(rooms).zip(extents).enumerate()
        {
            let start = index * size_of::<Room>();
            *extent = Extent::new(start, start + self.write(number, room));
        }
    }

    pub fn text(self, number: u64) -> String {
        let mut room = Room::default();
        let len = self.write(number, &mut room);
        room[..len].iter().copied().map(char::from).collect()
    }

    #[inline(always)]
    fn fill(self, numbers: &[u64], bytes: &mut [u8]) -> usize {
        let mut start = 0;
        for &number in numbers {
            let room: &mut Room =
                bytes[start..].first_chunk_mut().expect("there is room for each number");
            let len = self.write(number, room);
            room[len] = b'\n';
            start += len + 1;
        }
        start
    }

    /// Returns the length of the text.
    #[inline(always)]
    fn write(self, number: u64, room: &mut Room) -> usize {
        match self.format {
            Format::Dec => write_decimal(number, room, 0),
            Format::Signed => {
                let signed = number.cast_signed();
                room[0] = b'-';
                write_decimal(signed.unsigned_abs(), room, signed.is_negative().into())
            }
            Format::Hex => {
                let len = self.bits.div_ceil(4);
                room[..16].copy_from_slice(&hex_digits(number << (64 - 4 * len)));
                len as usize
            }
            Format::Base62 => {
                room.iter_mut()
                    .zip(base62_digits(number).into_iter().rev())
                    .for_each(|(place, digit)| *place = digit);
                BASE62_LEN
            }
        }
    }
}

/// Writes from `at` on, and returns the end. The length of a typical ID causes no branch.
#[inline(always)]
fn write_decimal(number: u64, room: &mut Room, at: usize) -> usize {
    const FOUR: u32 = 10_000;
    const EIGHT: u64 = 100_000_000;
    let (top, high) = (number / (EIGHT * EIGHT), number / EIGHT);
    let (middle, low) = ((high - top * EIGHT) as u32, (number - high * EIGHT) as u32);
    if top > 0 {
        write_groups([top as u32, middle / FOUR, middle % FOUR, low / FOUR, low % FOUR], room, at)
    } else if middle >= FOUR {
        write_groups([middle / FOUR, middle % FOUR, low / FOUR, low % FOUR], room, at)
    } else if middle > 0 {
        write_groups([middle, low / FOUR, low % FOUR], room, at)
    } else if low >= FOUR {
        write_groups([low / FOUR, low % FOUR], room, at)
    } else {
        write_groups([low], room, at)
    }
}

/// Writes groups of four digits, the first without its leading zeros.
#[inline(always)]
fn write_groups<const N: usize>(groups: [u32; N], room: &mut Room, at: usize) -> usize {
    const ZEROS: u32 = u32::from_le_bytes(*b"0000");
    /// The first digit is in the lowest byte.
    static DIGITS: [u32; 10_000] = {
        let mut table = [0; 10_000];
        let mut n = 0;
        while n < 10_000 {
            table[n as usize] =
                ZEROS + n / 1000 + ((n / 100 % 10) << 8) + ((n / 10 % 10) << 16) + ((n % 10) << 24);
            n += 1;
        }
        table
    };
    let first = DIGITS[groups[0] as usize];
    let leading_zeros = ((first ^ ZEROS) | 1 << 24).trailing_zeros() as usize / 8;
    room[at..][..4].copy_from_slice(&(first >> (8 * leading_zeros)).to_le_bytes());
    let mut end = at + 4 - leading_zeros;
    for &group in &groups[1..] {
        room[end..][..4].copy_from_slice(&DIGITS[group as usize].to_le_bytes());
        end += 4;
    }
    end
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
