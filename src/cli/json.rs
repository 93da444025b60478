//! Writing JSON strings.

use fearless_simd::Simd;

use crate::bytes::{Buffer, ByteSet, Span};
use crate::number::write_decimal;

#[inline(always)]
pub fn write_span<S: Simd>(simd: S, text: Span, out: &mut Buffer) {
    const UNESCAPED: ByteSet =
        ByteSet::EMPTY.with(b" !").with_range(b'#', b'[').with_range(b']', b'~');
    if text.is_all(simd, &UNESCAPED) {
        out.push(b'"');
        out.push_span(simd, text);
        out.push(b'"');
    } else {
        write_bytes(text.bytes(), out);
    }
}

/// For the text of a 64-bit number, in any format.
#[inline(always)]
pub fn write_digits(digits: Span, out: &mut Buffer) {
    out.push_up_to(
        #[inline(always)]
        |room: &mut [u8; 1 + 32]| {
            room[0] = b'"';
            room[1..].copy_from_slice(digits.load::<32>(0));
            room[1 + digits.len()] = b'"';
            digits.len() + 2
        },
    );
}

pub fn write_bytes(text: &[u8], out: &mut Buffer) {
    write_str(&String::from_utf8_lossy(text), out);
}

/// As a string, like every value.
pub fn write_number(number: u64, out: &mut Buffer) {
    out.push(b'"');
    write_decimal(number, out);
    out.push(b'"');
}

pub fn write_str(text: &str, out: &mut Buffer) {
    serde_json::to_writer(out, text).expect("a buffer grows");
}

/// `,"name":`
pub fn member_start(name: &str) -> String {
    format!(",{}:", serde_json::Value::from(name))
}
