//! The canonical writer, which turns a URL that has been split into its canonical form.

use std::sync::Arc;

use fearless_simd::Simd;

use super::query::QueryWriter;
use super::style::{Style, Styles, without_www};
use crate::bytes::{Buffer, Span, WINDOW_LEN};
use crate::number::write_decimal;

/// A URL that has been split, by a fast route or by the general one.
#[derive(Clone, Copy)]
pub struct Address<'a> {
    /// The host in its final form, except for its case and any `www.`.
    pub host: Span<'a>,
    /// A bit just past each label of a plain host, or else 0.
    pub label_ends: u64,
    pub port: Option<u16>,
    /// Path, query and fragment, as written.
    pub tail: Span<'a>,
}

#[derive(Clone, Default)]
pub struct FormWriter {
    query: QueryWriter,
}

impl FormWriter {
    #[inline(always)]
    pub fn write<S: Simd>(
        &mut self,
        simd: S,
        styles: &Styles,
        Address { host, label_ends, port, tail }: Address,
        out: &mut Buffer,
    ) {
        let start = out.len();
        out.push_lower_case(simd, host);
        let style = styles.of(simd, out.span_from(start), label_ends);
        if style.strip_www {
            let www_len = host.len() - without_www(&out[start..]).len();
            out.truncate(start);
            out.push_lower_case(simd, host.skip(www_len));
        }
        write_port(port, out);
        let rest = tail.skip(write_path(simd, style, tail, out));
        if !rest.is_empty() {
            self.write_rest(simd, style, rest, out);
        }
    }

    /// Writes what follows the path.
    #[inline(always)]
    pub fn write_rest<S: Simd>(&mut self, simd: S, style: &Style, rest: Span, out: &mut Buffer) {
        let mut at = 0;
        if rest.get(0) == Some(b'?') && !style.strip_query {
            at =
                self.query.write(simd, &style.spellings.query, style.filter.as_ref(), rest, 1, out);
        }
        if (style.keep_fragment || style.keep_routes)
            && let Some(hash) = memchr::memchr(b'#', rest.skip(at).bytes())
        {
            let start = out.len();
            out.push(b'#');
            style.spellings.fragment.write(simd, rest, at + hash + 1, out);
            let fragment = &out[start + 1..];
            let kept_len = if style.keep_fragment { fragment.len() } else { route_len(fragment) };
            out.truncate(start + kept_len + usize::from(kept_len > 0));
        }
    }
}

#[inline(always)]
pub fn write_port(port: Option<u16>, out: &mut Buffer) {
    if let Some(port) = port {
        out.push(b':');
        write_decimal(port.into(), out);
    }
}

/// Returns where in `tail` the path ends.
#[inline(always)]
fn write_path<S: Simd>(simd: S, style: &Style, tail: Span, out: &mut Buffer) -> usize {
    let start = out.len();
    let end = style.spellings.path.write(simd, tail, 0, out);
    // By now `\` is `/` and `%2e` is `.`, so dot segments have only one spelling.
    if has_slash_dot(simd, out.span_from(start)) {
        let len = remove_dot_segments(&mut out[start..]);
        out.truncate(start + len);
    }
    if !style.path_params.is_empty() && out.span_from(start).has_any(simd, b";") {
        let len = remove_path_params(&mut out[start..], &style.path_params);
        // `/..;a=1` has only now become a dot segment.
        let len = remove_dot_segments(&mut out[start..start + len]);
        out.truncate(start + len);
    }
    if let Some(endings) = &style.endings {
        out.truncate(start + endings.kept_len(&out[start..]));
    }
    out.truncate(out.len() - usize::from(out.len() == start + "/".len()));
    end
}

/// How much of a respelled fragment is the route of a single-page app.
fn route_len(fragment: &[u8]) -> usize {
    match &fragment[..memchr::memmem::find(fragment, b":~:").unwrap_or(fragment.len())] {
        b"/" | b"!" | b"!/" => 0,
        route @ [b'/' | b'!', ..] => route.len(),
        _ => 0,
    }
}

/// Drops each `;name=value` in place, and returns the new length.
#[inline(never)]
fn remove_path_params(path: &mut [u8], names: &[Arc<[Vec<u8>]>]) -> usize {
    let (mut start, mut len) = (0, 0);
    while start < path.len() {
        let end =
            memchr::memchr2(b';', b'/', &path[start + 1..]).map_or(path.len(), |at| start + 1 + at);
        let is_named = |name: &Vec<u8>| {
            path[start + 1..end]
                .get(..name.len())
                .is_some_and(|ours| ours.eq_ignore_ascii_case(name))
        };
        if path[start] != b';' || !names.iter().flat_map(|names| &**names).any(is_named) {
            path.copy_within(start..end, len);
            len += end - start;
        }
        start = end;
    }
    len
}

#[inline(always)]
fn has_slash_dot<S: Simd>(simd: S, path: Span) -> bool {
    let mut at = 0;
    loop {
        let window = path.window(simd, at);
        if window.equal_to(b'/') << 1 & window.equal_to(b'.') & path.inside(at) != 0 {
            return true;
        }
        if path.len() - at <= WINDOW_LEN {
            return false;
        }
        // Windows overlap by a byte, so that no pair falls between two.
        at += WINDOW_LEN - 1;
    }
}

/// Resolves `.` and `..` in place, and returns the new length.
#[inline(never)]
fn remove_dot_segments(path: &mut [u8]) -> usize {
    let (mut slash, mut len) = (0, 0);
    while slash < path.len() {
        let end = memchr::memchr(b'/', &path[slash + 1..]).map_or(path.len(), |at| slash + 1 + at);
        match &path[slash + 1..end] {
            dots @ (b"." | b"..") => {
                if dots == b".." {
                    len = memchr::memrchr(b'/', &path[..len]).unwrap_or(0);
                }
                if end == path.len() {
                    path[len] = b'/';
                    len += 1;
                }
            }
            _ => {
                path.copy_within(slash..end, len);
                len += end - slash;
            }
        }
        slash = end;
    }
    len
}
