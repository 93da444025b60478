//! Finding the code in a short link.

use crate::rules::{cut_at, path_start};

const MAX_CODE_LEN: usize = 64;

pub fn is_code(text: &[u8]) -> bool {
    let is_digit = |byte: &u8| byte.is_ascii_alphanumeric() || b"_-".contains(byte);
    (1..=MAX_CODE_LEN).contains(&text.len()) && text.iter().all(is_digit)
}

/// `text` itself if it is a code, or else the code in it as a link. A code is never cut out of a
/// longer one.
pub fn code_in<'a>(text: &'a [u8], prefix: &str) -> Option<&'a [u8]> {
    let link = cut_at(b'#', text).0;
    let last_segment = |path: &'a [u8]| {
        path.strip_suffix(b"/").unwrap_or(path).rsplit(|&byte| byte == b'/').next()
    };
    let code = match text.strip_prefix(prefix.as_bytes()).filter(|_| !prefix.is_empty()) {
        Some(rest) => {
            let code = rest.split(|byte| b"?#&".contains(byte)).next()?;
            code.strip_suffix(b"/").unwrap_or(code)
        }
        None if is_code(text) => text,
        None if !prefix.is_empty() => return None,
        None => match last_segment(cut_at(b'?', &link[path_start(link).unwrap_or(0)..]).0) {
            Some(segment) if is_code(segment) => segment,
            _ => &link[memchr::memrchr(b'=', link)? + 1..],
        },
    };
    Some(code).filter(|code| is_code(code))
}

/// `text` itself if it is a code. If it is a short link, then its whole path, or all that follows
/// `prefix`. Unlike [`code_in`], this drops no part, so two different links never give one code.
pub fn exact_code<'a>(text: &'a [u8], prefix: &str) -> Option<&'a [u8]> {
    let whole =
        |code: &'a [u8]| Some(code.strip_suffix(b"/").unwrap_or(code)).filter(|code| is_code(code));
    let only_segment = || {
        // In `docs/install`, `docs` is no host.
        crate::canonical(text).ok()?;
        let path = &text
            [path_start(text).or_else(|| text.iter().position(|byte| b"/?#".contains(byte)))?..];
        whole(path.strip_prefix(b"/")?)
    };
    let after_prefix = text.strip_prefix(prefix.as_bytes()).filter(|_| !prefix.is_empty());
    if is_code(text) { Some(text) } else { after_prefix.map_or_else(only_segment, whole) }
}

/// What goes before each code. A scheme and host alone get their `/`.
pub fn parse_prefix(text: &str) -> Result<String, &'static str> {
    if text.contains(char::is_control) {
        return Err("a prefix cannot hold a control character");
    }
    let is_origin = path_start(text.as_bytes()) == Some(text.len()) && !text.ends_with('/');
    Ok(text.to_owned() + if is_origin { "/" } else { "" })
}
