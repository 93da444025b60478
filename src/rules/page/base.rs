//! Resolving a link against the page it was found on.

use std::str::FromStr;

use fearless_simd::Level;

use super::head::{Head, cut_scheme, is_special, leading_slashes};
use super::trim::trim_bytes;
use crate::bytes::{Buffer, Span};
use crate::rules::parts::cut_at;
use crate::rules::{Canonicalizer, PageRules, Rules, UrlError};

/// The URL that relative links are resolved against. Make one with `str::parse`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Base {
    /// `scheme://host/folder/file?query`, with no dot segments. The other fields are lengths of its
    /// prefixes.
    url: Vec<u8>,
    scheme_end: usize,
    origin_end: usize,
    folder_end: usize,
    path_end: usize,
}

impl FromStr for Base {
    type Err = UrlError;

    fn from_str(text: &str) -> Result<Self, UrlError> {
        // With case kept, the canonical form still has everything that any option could need.
        let rules = Rules::Page(PageRules { keep_case: true, ..PageRules::default() });
        let mut canonicalizer = Canonicalizer::new(Level::baseline(), &rules);
        let canonical = canonicalizer.canonical(text.as_bytes())?;
        let (page, _) = cut_at(b'?', canonical);

        let (head, _) = Head::cut(trim_bytes(text.as_bytes())?.as_bytes());
        let scheme = head.scheme.filter(|scheme| is_special(scheme)).unwrap_or(b"http");
        let page_start = scheme.len() + "://".len();
        let root: &[u8] = if page.contains(&b'/') { b"" } else { b"/" };
        let url = [scheme, b"://", page, root, &canonical[page.len()..]].concat();
        Ok(Self {
            url,
            scheme_end: scheme.len(),
            origin_end: page_start + memchr::memchr(b'/', page).unwrap_or(page.len()),
            folder_end: page_start + memchr::memrchr(b'/', page).unwrap_or(page.len()) + 1,
            path_end: page_start + page.len() + root.len(),
        })
    }
}

impl Base {
    /// Its scheme, host and port.
    pub(crate) fn origin(&self) -> &[u8] {
        &self.url[..self.origin_end]
    }

    pub(crate) fn text_len(&self) -> usize {
        self.url.len()
    }

    /// The absolute URL that a trimmed `link` leads to, built in `scratch` if need be.
    #[inline(never)]
    pub(super) fn resolve<'a>(
        &self,
        link: Span<'a>,
        scratch: &'a mut Buffer,
    ) -> Result<Span<'a>, UrlError> {
        let relative = match cut_scheme(link.bytes()) {
            None => link.bytes(),
            // To a browser, `https:page.html` on an https page is relative.
            Some((scheme, rest))
                if leading_slashes(rest) < 2
                    && scheme.eq_ignore_ascii_case(&self.url[..self.scheme_end]) =>
            {
                rest
            }
            Some((scheme, rest)) if rest.starts_with(b"//") || is_special(scheme) => {
                return Ok(link);
            }
            Some(_) => return Err(UrlError::NoHost),
        };
        let kept_len = match (leading_slashes(relative), relative.first()) {
            (2.., _) => self.scheme_end + 1,
            (1, _) => self.origin_end,
            (0, Some(b'?')) => self.path_end,
            (0, Some(b'#') | None) => self.url.len(),
            (0, Some(_)) => self.folder_end,
        };
        scratch.clear();
        scratch.extend(&self.url[..kept_len]);
        scratch.extend(relative);
        Ok(scratch.span_from(0))
    }
}
