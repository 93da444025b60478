//! The page rules, step by step: trim, resolve, split, write.

use fearless_simd::Simd;

use super::quick::try_split;
use super::split::split;
use super::trim::trim;
use super::verbatim::write_verbatim;
use super::writer::Writer;
use super::{Base, PageRules, Reject, UrlError};
use crate::text::{Buffer, Extent, Span, Texts};

#[derive(Clone)]
pub struct Page {
    /// Whether no option touches a URL that is just a host and a path.
    keeps_plain_urls: bool,
    /// The URLs that the short cut left.
    declined: Vec<usize>,
    base: Option<Base>,
    writer: Writer,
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
            writer: Writer::new(rules),
            resolved: Buffer::default(),
            host: Buffer::default(),
        }
    }

    #[inline(always)]
    pub fn write_all<S: Simd>(&mut self, simd: S, urls: &Texts, forms: &mut Texts, reject: Reject) {
        let mut declined = std::mem::take(&mut self.declined);
        if self.keeps_plain_urls {
            write_verbatim(simd, urls, forms, &mut declined);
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
        let parts = match try_split(simd, url) {
            Some(parts) => parts,
            None => split(url, &mut self.host)?,
        };
        self.writer.write(simd, parts, out);
        Ok(())
    }
}
