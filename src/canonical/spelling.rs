//! How each part of a URL spells each byte, and the one loop that rewrites text accordingly.
//!
//! Most bytes are literal: they stand for themselves, but for case, and are copied a window at a
//! time. Each of the rest, or the `%XX` escape that it starts, is looked up in a table.

use fearless_simd::Simd;

use crate::text::{Buffer, ByteSet, Case, Span, WINDOW_LEN, Window};

pub const UNRESERVED: ByteSet = ByteSet::ALPHANUMERIC.with(b"-._~");
/// Encoders disagree on whether to escape the last five, so a path always shows them plain.
const PLAIN_IN_PATH: ByteSet = UNRESERVED.with(b"!'()*");
pub const LITERAL_IN_PATH: ByteSet = PLAIN_IN_PATH.with(b"$&+,;=:@/");

const LOWER_HEX: &[u8; 16] = b"0123456789abcdef";
const UPPER_HEX: &[u8; 16] = b"0123456789ABCDEF";
const NOT_HEX: u8 = 0xff;
static HEX_VALUES: [u8; 256] = {
    let mut values = [NOT_HEX; 256];
    let mut value = 0;
    while value < 16 {
        values[LOWER_HEX[value] as usize] = value as u8;
        values[UPPER_HEX[value] as usize] = value as u8;
        value += 1;
    }
    values
};

/// The spelling of every part, under one setting of `keep_case`.
pub struct Spellings {
    pub path: Spelling,
    pub key: Spelling,
    pub value: Spelling,
    pub fragment: Spelling,
}

impl Spellings {
    pub fn of(keep_case: bool) -> &'static Self {
        static FOLDING: Spellings = Spellings::new(Case::Lower);
        static KEEPING: Spellings = Spellings::new(Case::Kept);
        if keep_case { &KEEPING } else { &FOLDING }
    }

    const fn new(case: Case) -> Self {
        let query = Spelling::new(UNRESERVED, UNRESERVED, case, LOWER_HEX);
        let value = Spelling::new(UNRESERVED, UNRESERVED, case, UPPER_HEX);
        let path = Spelling::new(LITERAL_IN_PATH, PLAIN_IN_PATH, case, LOWER_HEX);
        Self {
            path: path.with(b'\\', b"/").ending_at(b"?#"),
            key: query.with(b'+', b"%20").ending_at(b"=&#"),
            value: value.with(b'+', b"%20").ending_at(b"&#"),
            fragment: Spelling::new(LITERAL_IN_PATH.with(b"?"), PLAIN_IN_PATH, case, LOWER_HEX),
        }
    }
}

/// The PHP recipe's keys and values. It lower-cases before it decodes, so `%41` stays a capital.
pub static PHP_KEY: Spelling = Spelling::php().ending_at(b"=&");
pub static PHP_VALUE: Spelling = Spelling::php().ending_at(b"&");

/// Up to three bytes of output, and their number. None at all means that the part ends.
#[derive(Clone, Copy)]
#[repr(align(4))]
struct Token([u8; 4]);

pub struct Spelling {
    literal: ByteSet,
    case: Case,
    /// For each byte: as it is written, then as the value of an escape.
    tokens: [[Token; 256]; 2],
}

impl Spelling {
    /// Bytes outside `literal` are escaped; escapes of bytes in `decoded` are undone.
    const fn new(literal: ByteSet, decoded: ByteSet, case: Case, hex: &[u8; 16]) -> Self {
        let mut tokens = [[Token([0; 4]); 256]; 2];
        let mut index = 0;
        while index < 256 {
            let byte = index as u8;
            let plain =
                Token([if byte.is_ascii_uppercase() { byte | case as u8 } else { byte }, 0, 0, 1]);
            let escape = Token([b'%', hex[index / 16], hex[index % 16], 3]);
            tokens[0][index] = if literal.contains(byte) { plain } else { escape };
            tokens[1][index] = if decoded.contains(byte) { plain } else { escape };
            index += 1;
        }
        Self { literal, case, tokens }
    }

    const fn php() -> Self {
        let mut spelling =
            Self::new(UNRESERVED, UNRESERVED, Case::Lower, UPPER_HEX).with(b'+', b"%20");
        spelling.tokens[1] = Self::new(UNRESERVED, UNRESERVED, Case::Kept, UPPER_HEX).tokens[1];
        let mut byte = 0_u8;
        while byte.is_ascii() {
            if byte.is_ascii_control() {
                spelling = spelling.with(byte, b"_");
            }
            byte += 1;
        }
        spelling
    }

    const fn with(mut self, byte: u8, output: &[u8]) -> Self {
        let mut token = [0, 0, 0, output.len() as u8];
        token.split_at_mut(output.len()).0.copy_from_slice(output);
        self.tokens[0][byte as usize] = Token(token);
        self
    }

    const fn ending_at(self, delimiters: &[u8]) -> Self {
        match delimiters {
            [] => self,
            [byte, rest @ ..] => self.with(*byte, b"").ending_at(rest),
        }
    }

    /// Spells decoded bytes, in which `%` and delimiters mean nothing.
    pub fn write_decoded(&self, bytes: &[u8], out: &mut Buffer) {
        for &byte in bytes {
            let Token(token) = self.tokens[1][usize::from(byte)];
            out.push_first(token, token[3].into());
        }
    }

    /// Spells a window of literal bytes.
    #[inline(always)]
    pub fn literals<S: Simd>(&self, window: Window<S>) -> Window<S> {
        window.in_case(self.case)
    }

    /// Rewrites the part of `text` that starts at `at`, and returns where it ends.
    #[inline(always)]
    pub fn write<S: Simd>(&self, simd: S, text: Span, mut at: usize, out: &mut Buffer) -> usize {
        loop {
            let start = at;
            let mut window = text.window(simd, start);
            let mut stops = !(window.among(&self.literal) & text.inside(start));
            loop {
                let stop = start + stops.trailing_zeros() as usize;
                out.push_window(self.literals(window), stop - at);
                at = stop;
                if at == text.len() {
                    return at;
                }
                if stops == 0 {
                    break;
                }

                let [byte, high, low] = *text.load(at);
                let (high, low) = (HEX_VALUES[usize::from(high)], HEX_VALUES[usize::from(low)]);
                let is_escape = (byte == b'%') & (high | low != NOT_HEX) & (at + 2 < text.len());
                let byte = if is_escape { high << 4 | low } else { byte };
                let Token(token) = self.tokens[usize::from(is_escape)][usize::from(byte)];
                if token[3] == 0 {
                    return at;
                }
                out.push_first(token, token[3].into());
                at += if is_escape { 3 } else { 1 };
                if at >= start + WINDOW_LEN {
                    break;
                }
                // Hex digits are literal, so an escape has just the one stop.
                stops &= stops - 1;
                window = text.window(simd, at);
            }
        }
    }
}
