//! Showing users' text to a person, with control characters escaped, passwords hidden and long
//! values cut.

use std::fmt::Write;
use std::path::Path;

const MAX_QUOTED_LEN: usize = 100;
pub const MAX_LISTED_NAMES: usize = 40;

/// A value for a message: in quotes, cut if it is long, and with any password hidden.
pub fn quoted(text: &[u8]) -> String {
    quoted_around(text, |_| None)
}

/// Like [`quoted`], but a long value is cut so that the byte that `spot` finds stays visible.
pub fn quoted_around(text: &[u8], spot: impl Fn(&[u8]) -> Option<usize>) -> String {
    let text = without_passwords(text);
    let piece = |start: usize, len: usize| {
        let is_inside_char = |at: &usize| matches!(text.get(*at), Some(0x80..=0xbf));
        let boundary = |at: usize| at + (at..at + 3).take_while(is_inside_char).count();
        let end = boundary(start + len).min(text.len());
        let start = if start > 0 { boundary(start).min(end) } else { 0 };
        escaped(&text[start..end]) + if end < text.len() { "..." } else { "" }
    };
    let third = MAX_QUOTED_LEN / 3;
    match spot(&text).filter(|&at| at > 2 * third && text.len() > MAX_QUOTED_LEN) {
        Some(at) => format!("\"{}{}\"", piece(0, third), piece(at - third, 2 * third)),
        None => format!("\"{}\"", piece(0, MAX_QUOTED_LEN)),
    }
}

/// The first few names, each in quotes.
pub fn listed(names: impl IntoIterator<Item = impl AsRef<str>>, separator: &str) -> String {
    let mut names = names.into_iter().map(|name| quoted(name.as_ref().as_bytes()));
    let mut shown: Vec<_> = names.by_ref().take(MAX_LISTED_NAMES).collect();
    shown.extend(names.next().map(|_| "...".to_owned()));
    shown.join(separator)
}

/// The whole of `text`, with any password hidden.
pub fn shown(text: &[u8]) -> String {
    String::from_utf8_lossy(&without_passwords(text)).into_owned()
}

/// People give URLs in place of files, so a name can hold a password too.
pub fn file_name(path: &Path) -> String {
    shown(path.as_os_str().as_encoded_bytes())
}

/// `text` as one word of a shell command.
pub fn shell_word(text: &str) -> String {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"_-./".contains(&byte);
    match !text.is_empty() && text.bytes().all(is_plain) {
        true => text.to_owned(),
        false => format!("'{}'", text.replace('\'', r"'\''")),
    }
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

/// Hides passwords. One never reaches past the end of a quoted string, so each string of a JSON
/// line or cell of a row is treated separately.
fn without_passwords(text: &[u8]) -> Vec<u8> {
    let (mut shown, mut start, mut is_quoted) = (Vec::new(), 0, false);
    for at in memchr::memchr_iter(b'"', text).filter(|&at| !text[..at].ends_with(b"\\")) {
        is_quoted = !is_quoted;
        if !is_quoted && text.get(at + 1).is_some_and(|next| b":,;|}] \t".contains(next)) {
            push_without_password(&text[start..at + 2], &mut shown);
            start = at + 2;
        }
    }
    push_without_password(&text[start..], &mut shown);
    shown
}

/// Hides all that lies between a user name's colon and the last `@`. That may be more than a
/// password, but a bad URL is often bad because its password holds a `/`, `#` or `@`.
fn push_without_password(text: &[u8], shown: &mut Vec<u8>) {
    let before_at = &text[..memchr::memrchr(b'@', text).unwrap_or(0)];
    let ends_no_user_name = |&colon: &usize| {
        matches!(text[colon + 1..], [b'/', b'/', ..] | [b'\\', b'/', ..])
            || text[..colon].to_ascii_lowercase().ends_with(b"mailto")
    };
    let mut colons = memchr::memchr_iter(b':', before_at);
    match colons.next().filter(|first| !ends_no_user_name(first)).or_else(|| colons.next()) {
        Some(colon) => shown.extend([&text[..=colon], b"***", &text[before_at.len()..]].concat()),
        None => shown.extend(text),
    }
}

/// `1 line`, `2 lines`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
