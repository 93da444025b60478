//! Step 1 of the page rules: what surrounds a URL goes, and what is left must be clean text.

use fearless_simd::Simd;

use crate::bytes::{ByteSet, Span, WINDOW_LEN};
use crate::rules::UrlError;

const UNQUOTED: ByteSet = ByteSet::EMPTY.with(b"!").with_range(b'#', b'~');

#[inline(always)]
pub fn trim<S: Simd>(simd: S, text: Span<'_>) -> Result<Span<'_>, UrlError> {
    if text.get(0).is_some_and(|first| !matches!(first, b'"' | b'<' | b'#')) && is_clean(simd, text)
    {
        return Ok(text);
    }
    if let [b'"', first, .., b'"'] = text.bytes()
        && let inside = text.slice(1, text.len() - 1)
        && *first != b'#'
        && inside.is_all(simd, &UNQUOTED)
    {
        return Ok(inside);
    }
    Ok(text.narrow(trim_bytes(text.bytes())?.as_bytes()))
}

/// Whether `text`, which must not be empty, surely has no space to trim and no bad byte.
#[inline(always)]
pub fn is_clean<S: Simd>(simd: S, text: Span) -> bool {
    text.is_printable(simd) || is_clean_utf8(simd, text)
}

/// A quick test for clean text that is not all ASCII. The text must start with ASCII, and hold only
/// printable ASCII and common UTF-8 sequences of two or three bytes. It must not end in any kind of
/// space.
#[inline(always)]
fn is_clean_utf8<S: Simd>(simd: S, text: Span) -> bool {
    // `owed` marks the continuation bytes that a sequence from the window before still needs.
    let (mut faults, mut owed) = (0, 0);
    for at in (0..=text.len()).step_by(WINDOW_LEN) {
        let (window, inside) = (text.window(simd, at), text.inside(at));
        // After E0 and ED, only some continuations are allowed.
        let threes = window.between(0xe1, 0xef) & !window.equal_to(0xed) & inside;
        let leads = threes | (window.between(0xc2, 0xdf) & inside);
        let due = leads << 1 | threes << 2 | owed;
        faults |= (window.between(0x80, 0xbf) & inside) ^ due;
        faults |= !(window.between(b'!', b'~') | leads | due) & inside;
        owed = leads >> 63 | threes >> 62;
    }
    let may_end_in_space = matches!(
        text.bytes(),
        [.., 0xc2, _] | [.., 0xe1..=0xe3, 0x80 | 0x81 | 0x9a, _] | [.., 0xef, 0xbb, _]
    );
    faults == 0 && text.bytes()[0].is_ascii() && !may_end_in_space
}

#[inline(never)]
pub fn trim_bytes(bytes: &[u8]) -> Result<&str, UrlError> {
    let Ok(text) = str::from_utf8(bytes) else {
        let is_comment = trim_space(&String::from_utf8_lossy(bytes)).starts_with('#');
        return Err(if is_comment { UrlError::Comment } else { UrlError::NotUtf8 });
    };
    let text = trim_space(text);
    let text =
        enclosed(text, '"', '"').or_else(|| enclosed(text, '<', '>')).map_or(text, trim_space);
    match text.as_bytes() {
        [] => Err(UrlError::Empty),
        [b'#', ..] => Err(UrlError::Comment),
        // A fold has no early exit, which lets it be vectorized.
        bytes if !bytes.iter().fold(false, |found, byte| found | byte.is_ascii_control()) => {
            Ok(text)
        }
        bytes if bytes.contains(&0) => Err(UrlError::Nul),
        bytes if bytes.contains(&b'\t') => Err(UrlError::Tab),
        _ => Err(UrlError::Control),
    }
}

pub fn trim_space(text: &str) -> &str {
    text.trim_matches(|c: char| c.is_whitespace() || c == '\u{feff}')
}

fn enclosed(text: &str, open: char, close: char) -> Option<&str> {
    text.strip_prefix(open)?.strip_suffix(close).filter(|inside| !inside.contains([open, close]))
}
