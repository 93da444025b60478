//! Which texts may become short links.

use fearless_simd::Simd;

use super::fast::try_split;
use super::head::Head;
use super::split::split;
use super::trim::trim;
use crate::bytes::{Buffer, Span};
use crate::rules::UrlError;

/// Past this, Apache cannot redirect.
pub const MAX_LINK_LEN: usize = 16_000;

/// The trimmed text, if it is good under the page rules and leads to a web page.
#[inline(always)]
pub fn link_text<'a, S: Simd>(
    simd: S,
    text: Span<'a>,
    scratch: &mut Buffer,
) -> Result<Span<'a>, UrlError> {
    let url = trim(simd, text)?;
    if url.len() > MAX_LINK_LEN {
        return Err(UrlError::LongLink);
    }
    // The fast route takes only the four beginnings that a link may have.
    if try_split(simd, url).is_none() {
        split(url, scratch)?;
        let starts_with = |prefix: &[u8]| {
            url.bytes().get(..prefix.len()).is_some_and(|start| start.eq_ignore_ascii_case(prefix))
        };
        if missing_scheme(url.bytes()).is_empty()
            && !starts_with(b"http://")
            && !starts_with(b"https://")
        {
            return Err(UrlError::NotWebLink);
        }
    }
    Ok(url)
}

/// What must go before a link so that a browser does not read it as relative.
pub fn missing_scheme(link: &[u8]) -> &'static str {
    match Head::cut(link).0 {
        Head { is_bare: true, .. } => "http://",
        Head { scheme: None, .. } => "http:",
        _ => "",
    }
}

/// Whether a URL starts as `https://https://…` or `http://http//…` do, which makes `https` its host.
pub fn has_scheme_twice(url: &[u8]) -> bool {
    let (head, tail) = Head::cut(url);
    let is_scheme =
        |word: &[u8]| word.eq_ignore_ascii_case(b"http") || word.eq_ignore_ascii_case(b"https");
    let ends_as_scheme = head.port.map_or(tail.starts_with(b"//"), <[u8]>::is_empty);
    head.scheme.is_some() && is_scheme(head.host) && ends_as_scheme
}
