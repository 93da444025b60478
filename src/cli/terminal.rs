//! Showing users' text to a person: no control characters, no passwords, no floods.

use std::fmt::Write;

const MAX_QUOTED_CHARS: usize = 100;

/// A value for a message: in quotes, cut if it is long, and with any password hidden.
pub fn quoted(text: &[u8]) -> String {
    let text = without_password(text);
    let cut = text.utf8_chunks().flat_map(|chunk| {
        chunk.valid().chars().map(char::len_utf8).chain(chunk.invalid().iter().map(|_| 1))
    });
    let len: usize = cut.take(MAX_QUOTED_CHARS).sum();
    format!("\"{}{}\"", escaped(&text[..len]), if len < text.len() { "..." } else { "" })
}

/// `text` with control characters, and bytes that are not UTF-8, written as escapes.
pub fn escaped(text: &[u8]) -> String {
    let mut shown = String::with_capacity(text.len());
    for chunk in text.utf8_chunks() {
        for c in chunk.valid().chars() {
            if c.is_control() || is_invisible(c) || ('\u{2066}'..='\u{2069}').contains(&c) {
                shown.extend(c.escape_default());
            } else {
                shown.push(c);
            }
        }
        write!(shown, "{}", chunk.invalid().escape_ascii()).expect("a string grows");
    }
    shown
}

/// The marks that editors and chat programs leave around a pasted URL.
pub fn is_invisible(c: char) -> bool {
    matches!(c, '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}')
}

/// Lines of output, escaped but for their tabs and line ends.
pub fn escaped_lines(output: &[u8]) -> String {
    let escape_line = |line: &[u8]| {
        let cells = line.strip_suffix(b"\r").unwrap_or(line).split(|&byte| byte == b'\t');
        cells.map(escaped).collect::<Vec<_>>().join("\t")
    };
    output.split(|&byte| byte == b'\n').map(escape_line).collect::<Vec<_>>().join("\n")
}

/// Hides all that lies between a user name's colon and the last `@`. That may be more than a
/// password, but a bad URL is often bad because its password holds a `/`, `#` or `@`.
pub fn without_password(text: &[u8]) -> Vec<u8> {
    let before_at = &text[..memchr::memrchr(b'@', text).unwrap_or(0)];
    let mut colons = memchr::memchr_iter(b':', before_at);
    let ends_scheme = |colon: usize| {
        text[colon..].starts_with(b"://") || text[..colon].eq_ignore_ascii_case(b"mailto")
    };
    match colons.next().filter(|&first| !ends_scheme(first)).or_else(|| colons.next()) {
        Some(colon) => [&text[..=colon], b"***", &text[before_at.len()..]].concat(),
        None => text.to_vec(),
    }
}

/// `1 line`, `2 lines`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
