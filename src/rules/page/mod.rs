//! The page rules, step by step: trim, resolve, split, write.

mod base;
mod fast;
mod head;
mod host;
mod link;
mod query;
mod split;
mod style;
mod trim;
mod writer;

use std::sync::Arc;

use fearless_simd::Simd;

use super::{PageRules, Parts, Reject, UrlError};
use crate::bytes::{Buffer, Extent, Span, Texts};
pub use base::Base;
pub use fast::Hosts;
use fast::{try_split, try_write_plain};
use head::Head;
pub use link::{has_scheme_twice, link_text, path_start, write_location};
use style::Styles;
pub use style::table_host;
use trim::trim;
pub use trim::{trim_bytes, trim_space};
use writer::FormWriter;

#[derive(Clone)]
pub struct Page {
    styles: Arc<Styles>,
    /// The URLs that the plain route left.
    pub declined: Vec<usize>,
    base: Option<Base>,
    writer: FormWriter,
    resolved: Buffer,
    hosts: Hosts,
}

impl Page {
    pub fn new(rules: &PageRules) -> Self {
        let (declined, writer, resolved, hosts) = Default::default();
        Self {
            styles: Styles::new(rules),
            declined,
            base: rules.base.clone(),
            writer,
            resolved,
            hosts,
        }
    }

    #[inline(always)]
    pub fn write_all<S: Simd>(&mut self, simd: S, urls: &Texts, forms: &mut Texts, reject: Reject) {
        let mut declined = std::mem::take(&mut self.declined);
        declined.clear();
        if self.base.is_some() || self.styles.default.keep_case {
            declined.extend(0..urls.len());
        } else {
            try_write_plain(simd, urls, forms, &mut declined);
            if self.styles.touch_plain_urls() {
                self.decline_touched(simd, forms, &mut declined);
            }
        }
        for index in declined.iter().copied() {
            let start = forms.buffer.len();
            if let Err(error) = self.write(simd, urls.span(index), &mut forms.buffer) {
                reject(index, error);
            }
            forms.extents[index] = Extent::new(start, forms.buffer.len());
        }
        self.declined = declined;
    }

    /// Declines each plain URL whose form an option may change.
    #[inline(always)]
    fn decline_touched<S: Simd>(&self, simd: S, forms: &mut Texts, declined: &mut Vec<usize>) {
        declined.iter().for_each(|&index| forms.extents[index] = Extent::default());
        for index in 0..forms.len() {
            let form = forms.span(index);
            if !form.is_empty() && self.styles.of(simd, form).may_change(form.bytes()) {
                declined.push(index);
            }
        }
    }

    #[inline(always)]
    fn write<S: Simd>(&mut self, simd: S, text: Span, out: &mut Buffer) -> Result<(), UrlError> {
        let mut url = trim(simd, text)?;
        if let Some(base) = &self.base {
            url = base.resolve(url, &mut self.resolved)?;
        }
        let address = match try_split(simd, url) {
            Some(address) => address,
            None => self.hosts.split(simd, url)?,
        };
        self.writer.write(simd, &self.styles, address, out);
        Ok(())
    }

    /// What [`split`](split::split) is given of `text`, cut as it cuts it.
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
