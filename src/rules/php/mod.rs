//! The PHP recipe's canonical form, byte for byte as PHP 8.2 makes it with default settings.
//!
//! The oddities here are PHP's. Stored IDs depend on every one, so none may be mended.

mod cut;
mod key;
mod natural;
mod query;

use fearless_simd::Simd;

use super::{Parts, Reject, UrlError};
use crate::bytes::{Buffer, ByteSet, Extent, Span, Texts};
pub use cut::cut;
use query::Variables;

#[derive(Clone, Default)]
pub struct Php {
    query: Variables,
}

impl Php {
    #[inline(always)]
    pub fn write_all<S: Simd>(&mut self, simd: S, urls: &Texts, forms: &mut Texts, reject: Reject) {
        for (index, form) in forms.extents.iter_mut().enumerate() {
            let start = forms.buffer.len();
            let written = self.write(simd, urls.span(index), &mut forms.buffer);
            written.unwrap_or_else(|error| reject(index, error));
            *form = Extent::new(start, forms.buffer.len());
        }
    }

    #[inline(always)]
    fn write<S: Simd>(&mut self, simd: S, text: Span, out: &mut Buffer) -> Result<(), UrlError> {
        let Some(url) = cut(text.bytes())
            .filter(|url| url.host.len() + url.path.len() > 0 || url.query.is_some())
        else {
            return Err(match text.get(0) {
                None => UrlError::Empty,
                Some(b'#') => UrlError::Comment,
                Some(_) => UrlError::NothingForPhp,
            });
        };
        for part in [url.host, url.path] {
            if !part.is_empty() {
                write_lower_case(simd, text.narrow(part), out);
            }
        }
        if let Some(query) = url.query {
            out.push(b'?');
            self.query.write(simd, text.narrow(query), out);
        }
        Ok(())
    }

    /// The host may hold any byte here, so it is found by its length, which the recipe does not
    /// change.
    pub fn parts_of_form<'a>(form: &'a [u8], given: &Parts) -> Parts<'a> {
        let (host, tail) = form.split_at(given.host.len());
        Parts { host, ..Parts::of_tail(tail) }
    }
}

/// `parse_url` also turns control characters into `_`.
#[inline(always)]
fn write_lower_case<S: Simd>(simd: S, part: Span, out: &mut Buffer) {
    const PRINTABLE: ByteSet = ByteSet::EMPTY.with_range(b' ', b'~');
    let start = out.len();
    out.push_lower_case(simd, part);
    if !part.is_all(simd, &PRINTABLE) {
        for byte in &mut out[start..] {
            *byte = if byte.is_ascii_control() { b'_' } else { *byte };
        }
    }
}
