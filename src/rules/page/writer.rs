//! The canonical writer: from either splitter's [`Address`] to the canonical form.

use std::io::Write;

use fearless_simd::Simd;

use super::query::QueryWriter;
use crate::bytes::{Buffer, Span, WINDOW_LEN};
use crate::rules::PageRules;
use crate::rules::spelling::Spellings;

/// What either splitter hands to the writer.
#[derive(Clone, Copy)]
pub struct Address<'a> {
    /// In its final form, but for case and `www.`.
    pub host: Span<'a>,
    pub port: Option<u16>,
    /// Path, query and fragment, as written.
    pub tail: Span<'a>,
}

#[derive(Clone)]
pub struct FormWriter {
    spellings: &'static Spellings,
    /// `None` if queries are dropped.
    query: Option<QueryWriter>,
    keep_fragment: bool,
    strip_www: bool,
    strip_trailing_slash: bool,
}

impl FormWriter {
    pub fn new(rules: &PageRules) -> Self {
        Self {
            spellings: Spellings::of(rules.keep_case),
            query: (!rules.strip_query).then(|| QueryWriter::new(rules)),
            keep_fragment: rules.keep_fragment,
            strip_www: rules.strip_www,
            strip_trailing_slash: rules.strip_trailing_slash,
        }
    }

    #[inline(always)]
    pub fn write<S: Simd>(
        &mut self,
        simd: S,
        Address { host, port, tail }: Address,
        out: &mut Buffer,
    ) {
        self.write_host(simd, host, out);
        if let Some(port) = port {
            write!(out, ":{port}").expect("a buffer grows");
        }
        let mut at = self.write_path(simd, tail, out);
        if at == tail.len() {
            return;
        }
        if let (Some(b'?'), Some(query)) = (tail.get(at), &mut self.query) {
            at = query.write(simd, tail, at + 1, out);
        }
        if self.keep_fragment
            && let Some(hash) = memchr::memchr(b'#', tail.skip(at).bytes())
            && at + hash + 1 < tail.len()
        {
            out.push(b'#');
            self.spellings.fragment.write(simd, tail, at + hash + 1, out);
        }
    }

    #[inline(always)]
    fn write_host<S: Simd>(&self, simd: S, mut host: Span, out: &mut Buffer) {
        while self.strip_www
            && let Some((label, rest)) = host.bytes().split_first_chunk::<4>()
            && label.eq_ignore_ascii_case(b"www.")
            && rest.iter().rev().any(|&byte| byte == b'.')
        {
            host = host.skip(label.len());
        }
        out.push_lower_case(simd, host);
    }

    /// Returns where in `tail` the path ends.
    #[inline(always)]
    fn write_path<S: Simd>(&self, simd: S, tail: Span, out: &mut Buffer) -> usize {
        let start = out.len();
        let end = self.spellings.path.write(simd, tail, 0, out);
        // By now `\` is `/` and `%2e` is `.`, so dot segments have only one spelling.
        if has_slash_dot(simd, out.span_from(start)) {
            let len = remove_dot_segments(&mut out[start..]);
            out.truncate(start + len);
        }
        if self.strip_trailing_slash {
            let slashes = out[start..].iter().rev().take_while(|&&byte| byte == b'/').count();
            out.truncate(out.len() - slashes);
        }
        out.truncate(out.len() - usize::from(out.len() == start + "/".len()));
        end
    }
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
