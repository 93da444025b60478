//! The page rules, step by step: trim, resolve, split, write.

mod base;
mod fast;
mod head;
mod host;
mod link;
mod query;
mod split;
mod trim;
mod writer;

use fearless_simd::Simd;

use super::{PageRules, Parts, Reject, UrlError};
use crate::bytes::{Buffer, Extent, Span, Texts};
pub use base::Base;
use fast::{try_split, try_write_plain};
use head::Head;
pub use link::{MAX_LINK_LEN, has_scheme_twice, link_text, missing_scheme};
use split::split;
use trim::trim;
pub use trim::{trim_bytes, trim_space};
use writer::FormWriter;

#[derive(Clone)]
pub struct Page {
    /// Whether no option touches a URL that is just a host and a path.
    keeps_plain_urls: bool,
    /// The URLs that the plain route left.
    declined: Vec<usize>,
    base: Option<Base>,
    writer: FormWriter,
    resolved: Buffer,
    host: Buffer,
}

impl Page {
    pub fn new(rules: &PageRules) -> Self {
        Self {
            keeps_plain_urls: !(rules.keep_case
                || rules.strip_www
                || rules.strip_trailing_slash
                || rules.base.is_some()),
            declined: Vec::new(),
            base: rules.base.clone(),
            writer: FormWriter::new(rules),
            resolved: Buffer::default(),
            host: Buffer::default(),
        }
    }

    #[inline(always)]
    pub fn write_all<S: Simd>(&mut self, simd: S, urls: &Texts, forms: &mut Texts, reject: Reject) {
        let mut declined = std::mem::take(&mut self.declined);
        if self.keeps_plain_urls {
            try_write_plain(simd, urls, forms, &mut declined);
        } else {
            declined.extend(0..urls.len());
        }
        for index in declined.drain(..) {
            let start = forms.buffer.len();
            if let Err(error) = self.write(simd, urls.span(index), &mut forms.buffer) {
                reject(index, error);
            }
            forms.extents[index] = Extent::new(start, forms.buffer.len());
        }
        self.declined = declined;
    }

    #[inline(always)]
    fn write<S: Simd>(&mut self, simd: S, text: Span, out: &mut Buffer) -> Result<(), UrlError> {
        let mut url = trim(simd, text)?;
        if let Some(base) = &self.base {
            url = base.resolve(url, &mut self.resolved)?;
        }
        let address = match try_split(simd, url) {
            Some(address) => address,
            None => split(url, &mut self.host)?,
        };
        self.writer.write(simd, address, out);
        Ok(())
    }

    /// What [`split`] is given of `text`, cut as it cuts it.
    pub fn parts<'a>(&'a mut self, text: Span<'a>) -> Option<Parts<'a>> {
        let mut url = text.narrow(trim_bytes(text.bytes()).ok()?.as_bytes());
        if let Some(base) = &self.base {
            url = base.resolve(url, &mut self.resolved).ok()?;
        }
        Some(Head::cut(url.bytes()).into())
    }

    pub fn parts_of_form(form: &[u8]) -> Parts<'_> {
        Head::cut_bare(form).into()
    }
}
