//! Undoing the escapes of a JSON string. PHP and others escape every `/` of a URL, and for such files
//! `serde_json` would be the slowest step of the run.

use fearless_simd::Simd;

use crate::bytes::{Buffer, Extent};

/// Appends the text of the string at `json`, which the scanner has passed, and returns where it lies.
/// Bytes that are not UTF-8 stay as they are. It fails if an escape is half of a surrogate pair.
#[inline(always)]
pub fn push_unescaped<S: Simd>(simd: S, buffer: &mut Buffer, json: Extent) -> Option<Extent> {
    let (start, mut rest) = (buffer.len(), Extent::new(json.start + 1, json.end - 1));
    loop {
        let run_end = rest.start + buffer.span(rest).find(simd, b"\\");
        buffer.push_again(simd, Extent::new(rest.start, run_end));
        let (character, len) = match &buffer[run_end..rest.end] {
            [] => return Some(Extent::new(start, buffer.len())),
            [_, b'/', ..] => ('/', 2),
            text => escape(text)?,
        };
        buffer.push_up_to::<4>(|room| character.encode_utf8(room).len());
        rest.start = run_end + len;
    }
}

/// The character of the escape that `text` starts with, and the length of that escape.
fn escape(text: &[u8]) -> Option<(char, usize)> {
    if let Some(at) = b"\"\\bfnrt".iter().position(|&letter| letter == text[1]) {
        return Some((b"\"\\\x08\x0c\n\r\t"[at].into(), 2));
    }
    let unit = |escape: &[u8; 6]| {
        u16::from_str_radix(str::from_utf8(escape.strip_prefix(b"\\u")?).ok()?, 16).ok()
    };
    let character = char::decode_utf16(text.as_chunks().0.iter().map_while(unit)).next()?.ok()?;
    Some((character, 6 * character.len_utf16()))
}
