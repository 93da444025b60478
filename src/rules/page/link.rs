//! Which texts may become short links, and where they lead.

use fearless_simd::Simd;
use percent_encoding::{AsciiSet, CONTROLS, percent_encode};

use super::fast::{Hosts, try_split};
use super::head::Head;
use super::host::write_host;
use super::trim::trim;
use crate::bytes::{Buffer, Span};
use crate::rules::UrlError;

/// Past this, Apache cannot redirect.
const MAX_LINK_LEN: usize = 16_000;

/// The trimmed text, if it is good under the page rules and leads to a web page.
#[inline(always)]
pub fn link_text<'a, S: Simd>(
    simd: S,
    text: Span<'a>,
    hosts: &mut Hosts,
) -> Result<Span<'a>, UrlError> {
    let url = trim(simd, text)?;
    if url.len() > MAX_LINK_LEN {
        return Err(UrlError::LongLink);
    }
    // The fast route takes only the four beginnings that a link may have.
    if try_split(simd, url).is_none() {
        hosts.split(simd, url)?;
        check_start(url.bytes())?;
    }
    Ok(url)
}

fn check_start(url: &[u8]) -> Result<(), UrlError> {
    let starts_with = |prefix: &[u8]| {
        url.get(..prefix.len()).is_some_and(|start| start.eq_ignore_ascii_case(prefix))
    };
    if has_scheme_twice(url) {
        Err(UrlError::SchemeTwice)
    } else if missing_scheme(url).is_empty()
        && !starts_with(b"http://")
        && !starts_with(b"https://")
    {
        Err(UrlError::NotWebLink)
    } else {
        Ok(())
    }
}

/// What must go before a link so that a browser does not read it as relative.
fn missing_scheme(link: &[u8]) -> &'static str {
    match Head::cut(link).0 {
        Head { is_bare: true, .. } => "http://",
        Head { scheme: None, .. } => "http:",
        _ => "",
    }
}

/// Where the host and port end, in a text that has a scheme or `//` before them.
pub fn path_start(url: &[u8]) -> Option<usize> {
    let (head, tail) = Head::cut(url);
    (!head.is_bare).then_some(url.len() - tail.len())
}

/// Writes a link so that it is safe in a `Location` header, and leads where a browser would go.
pub fn write_location(link: &[u8], out: &mut Buffer) {
    const UNSAFE: &AsciiSet = &CONTROLS
        .add(b' ')
        .add(b'"')
        .add(b'<')
        .add(b'>')
        .add(b'\\')
        .add(b'^')
        .add(b'`')
        .add(b'{')
        .add(b'|')
        .add(b'}');
    let write_escaped = |text: &[u8], out: &mut Buffer| {
        for piece in percent_encode(text, UNSAFE) {
            out.extend(piece.as_bytes());
        }
    };
    // Before the query, a browser reads `\` as `/`. Escaping it would change the path, or the host.
    let write_slashed = |text: &[u8], out: &mut Buffer| {
        for (index, piece) in text.split(|&byte| byte == b'\\').enumerate() {
            out.push_first([b'/'], (index > 0).into());
            write_escaped(piece, out);
        }
    };
    out.extend(missing_scheme(link).as_bytes());
    let (page, rest) = link.split_at(memchr::memchr2(b'?', b'#', link).unwrap_or(link.len()));
    let (head, mut host) = (Head::cut(page).0, None);
    let is_plain = head.host.iter().all(|&byte| byte.is_ascii() && byte != b'%');
    if !is_plain && write_host(&head, host.insert(Buffer::default())).is_ok() {
        let start = head.host.as_ptr().addr() - page.as_ptr().addr();
        write_slashed(&page[..start], out);
        out.extend(host.as_deref().unwrap_or_default());
        write_slashed(&page[start + head.host.len()..], out);
    } else {
        write_slashed(page, out);
    }
    write_escaped(rest, out);
}

/// Whether a URL starts as `https://https://…` or `http://http//…` do, which makes `https` its host.
pub fn has_scheme_twice(url: &[u8]) -> bool {
    fn after<'a>(start: &[u8], text: &'a [u8]) -> Option<&'a [u8]> {
        text.split_at_checked(start.len())
            .filter(|(ours, _)| ours.eq_ignore_ascii_case(start))
            .map(|(_, rest)| rest)
    }
    let after_scheme = |text| after(b"http", text).map(|rest| after(b"s", rest).unwrap_or(rest));
    let second = after_scheme(url).and_then(|rest| after_scheme(rest.strip_prefix(b"://")?));
    matches!(second, Some([b':' | b'/', b'/', ..]))
}
