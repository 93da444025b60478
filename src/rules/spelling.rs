//! How each part of a URL spells each byte, and the one loop that rewrites text accordingly.
//!
//! Most bytes are literal: they stand for themselves, but for case, and are copied a window at a
//! time. Each of the rest, or the `%XX` escape that it starts, is looked up in a table. Most
//! escapes stay escapes, and are patched where they were copied.

use fearless_simd::Simd;

use crate::bytes::{Buffer, ByteSet, Case, Span, WINDOW_LEN, Window, low_bits};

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
    /// Leaves every `&` and `=` as it is.
    pub query: Spelling,
    pub fragment: Spelling,
}

impl Spellings {
    pub fn of(keep_case: bool) -> &'static Self {
        static FOLDING: Spellings = Spellings::new(Case::Lower);
        static KEEPING: Spellings = Spellings::new(Case::Kept);
        if keep_case { &KEEPING } else { &FOLDING }
    }

    const fn new(case: Case) -> Self {
        let query = Spelling::new(UNRESERVED.with(b"&="), UNRESERVED, case, UPPER_HEX);
        let path = Spelling::new(LITERAL_IN_PATH, PLAIN_IN_PATH, case, LOWER_HEX);
        Self {
            path: path.with(b'\\', b"/").ending_at(b"?#"),
            query: query.with(b'+', b"%20").ending_at(b"#"),
            fragment: Spelling::new(LITERAL_IN_PATH.with(b"?"), PLAIN_IN_PATH, case, LOWER_HEX),
        }
    }
}

/// The PHP recipe's keys and values. It lower-cases before it decodes, so `%41` stays a capital.
pub static PHP_KEY: Spelling = Spelling::php().ending_at(b"=&");
pub static PHP_VALUE: Spelling = Spelling::php().ending_at(b"&");

/// Up to three bytes of output, and their number. A token with no bytes marks the end of the part.
#[derive(Clone, Copy)]
struct Token(u32);

impl Token {
    const fn new(output: &[u8]) -> Self {
        let mut bytes = [0, 0, 0, output.len() as u8];
        bytes.split_at_mut(output.len()).0.copy_from_slice(output);
        Self(u32::from_le_bytes(bytes))
    }

    #[inline(always)]
    fn len(self) -> usize {
        (self.0 >> 24) as usize
    }

    #[inline(always)]
    fn write(self, out: &mut Buffer) {
        out.push_first(self.0.to_le_bytes(), self.len());
    }
}

pub struct Spelling {
    literal: ByteSet,
    pub case: Case,
    /// The token for each byte: first where it stands as itself, and then where it is escaped as
    /// `%XX`.
    tokens: [[Token; 256]; 2],
}

impl Spelling {
    /// Bytes outside `literal` are escaped; escapes of bytes in `decoded` are undone.
    const fn new(literal: ByteSet, decoded: ByteSet, case: Case, hex: &[u8; 16]) -> Self {
        let mut tokens = [[Token(0); 256]; 2];
        let mut index = 0;
        while index < 256 {
            let byte = index as u8;
            let plain =
                Token::new(&[if byte.is_ascii_uppercase() { byte | case as u8 } else { byte }]);
            let escape = Token::new(&[b'%', hex[index / 16], hex[index % 16]]);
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
        self.tokens[0][byte as usize] = Token::new(output);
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
            self.tokens[1][usize::from(byte)].write(out);
        }
    }

    /// Rewrites the part of `text` that starts at `at`, and returns where it ends.
    #[inline(always)]
    pub fn write<S: Simd>(&self, simd: S, text: Span, mut at: usize, out: &mut Buffer) -> usize {
        while at < text.len() {
            let (bytes, len) = (text.load(at), WINDOW_LEN.min(text.len() - at));
            let run = self.copy_run(simd, bytes, len, out);
            at += run;
            if run == len {
                continue;
            }
            let [stop] = *text.load(at);
            if self.tokens[0][usize::from(stop)].len() == 0 {
                return at;
            }
            // Letters outside ASCII come in runs, and each of their bytes becomes an escape.
            if !stop.is_ascii() {
                let run = text.window(simd, at).non_ascii() & text.inside(at);
                let run = &text.bytes()[at..at + run.trailing_ones() as usize];
                out.push_up_to(|room: &mut [u8; 3 * WINDOW_LEN + 1]| {
                    for (index, &byte) in run.iter().enumerate().take(WINDOW_LEN) {
                        room[3 * index..][..4]
                            .copy_from_slice(&self.tokens[0][usize::from(byte)].0.to_le_bytes());
                        // Without this, the compiler turns the loop into a slow scatter on AVX-512.
                        std::hint::black_box(());
                    }
                    3 * run.len()
                });
                at += run.len();
                continue;
            }
            loop {
                let escape = self.escape(*text.load(at)).filter(|_| at + 2 < text.len());
                let token = escape.unwrap_or(self.tokens[0][usize::from(text.load::<1>(at)[0])]);
                if token.len() == 0 {
                    return at;
                }
                token.write(out);
                at += if escape.is_some() { 3 } else { 1 };
                if text.get(at).is_none_or(|next| self.literal.contains(next) || !next.is_ascii()) {
                    break;
                }
            }
        }
        at
    }

    /// Writes the first `len` bytes, up to the first whose spelling has another length. Returns how
    /// many it wrote.
    #[inline(always)]
    fn copy_run<S: Simd>(
        &self,
        simd: S,
        bytes: &[u8; WINDOW_LEN],
        len: usize,
        out: &mut Buffer,
    ) -> usize {
        let window = Window::new(simd, bytes);
        let mut stops = !window.among(&self.literal) & low_bits(len);
        out.push_up_to(
            #[inline(always)]
            |room: &mut [u8; WINDOW_LEN]| {
                window.in_case(self.case).store(room);
                while stops != 0 {
                    let stop = stops.trailing_zeros() as usize;
                    match bytes[..len][stop..].first_chunk().and_then(|&three| self.escape(three)) {
                        Some(token) if token.len() == 3 => {
                            room[stop + 1..stop + 3].copy_from_slice(&token.0.to_le_bytes()[1..3])
                        }
                        _ => return stop,
                    }
                    // The two hex digits are literal, so an escape has only this one bit in
                    // `stops`.
                    stops &= stops - 1;
                }
                len
            },
        )
    }

    /// The token of a `%XX` escape.
    #[inline(always)]
    fn escape(&self, [percent, high, low]: [u8; 3]) -> Option<Token> {
        let (high, low) = (HEX_VALUES[usize::from(high)], HEX_VALUES[usize::from(low)]);
        (percent == b'%' && high | low != NOT_HEX)
            .then(|| self.tokens[1][usize::from(high << 4 | low)])
    }
}
