//! The page rules, step by step: trim, resolve, split, write.

use fearless_simd::Simd;

use super::quick::try_split;
use super::split::split;
use super::trim::trim;
use super::writer::Writer;
use super::{Base, PageRules, UrlError, WriteCanonical};
use crate::text::{Buffer, Span};

#[derive(Clone)]
pub struct Page {
    /// Whether no option touches a URL that is just a host and a path.
    keeps_plain_urls: bool,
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
            base: rules.base.clone(),
            writer: Writer::new(rules),
            resolved: Buffer::default(),
            host: Buffer::default(),
        }
    }
}

impl WriteCanonical for Page {
    #[inline(always)]
    fn keeps_plain_urls(&self) -> bool {
        self.keeps_plain_urls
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
