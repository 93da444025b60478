//! Writing JSON strings.

use fearless_simd::Simd;

use crate::bytes::{Buffer, Span, WINDOW_LEN, Window};
use crate::number::write_decimal;

/// Copies what needs no escape, and leaves the rest to `serde_json`.
#[inline(always)]
pub fn write_span<S: Simd>(simd: S, text: Span, out: &mut Buffer) {
    let (mut escaped, mut non_ascii) = (0, 0);
    for at in (0..text.len()).step_by(WINDOW_LEN) {
        let window = text.window(simd, at);
        escaped |= needs_escape(window) & text.inside(at);
        non_ascii |= window.non_ascii() & text.inside(at);
    }
    if escaped == 0 && (non_ascii == 0 || str::from_utf8(text.bytes()).is_ok()) {
        out.push(b'"');
        out.push_span(simd, text);
        out.push(b'"');
    } else {
        write_bytes(text.bytes(), out);
    }
}

/// The bytes that cannot stand for themselves in a string.
#[inline(always)]
pub fn needs_escape<S: Simd>(window: Window<S>) -> u64 {
    window.any_of(b"\"\\") | window.between(0, 0x1f)
}

/// The text of a 64-bit number, in any format, is short and needs no escape.
#[inline(always)]
pub fn write_answer<S: Simd>(simd: S, answer: Span, is_number: bool, out: &mut Buffer) {
    if !is_number {
        return write_span(simd, answer, out);
    }
    out.push_up_to(
        #[inline(always)]
        |room: &mut [u8; 1 + 32]| {
            room[0] = b'"';
            room[1..].copy_from_slice(answer.load::<32>(0));
            room[1 + answer.len()] = b'"';
            answer.len() + 2
        },
    );
}

pub fn write_bytes(text: &[u8], out: &mut Buffer) {
    write_str(&String::from_utf8_lossy(text), out);
}

/// Writes a number as a string, because JSON's numbers lose digits.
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
