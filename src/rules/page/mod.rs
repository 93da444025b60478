//! The page rules, step by step: trim, resolve, split, write.

mod base;
mod domains;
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

use fearless_simd::{Level, Simd, dispatch};

use super::{PageRules, Parts, Reject, UrlError};
use crate::bytes::{Buffer, Extent, Selection, Span, Texts};
pub use base::Base;
pub use fast::Hosts;
use fast::{restyle, try_split, try_write_plain};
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
    /// Those of them that the route for known hosts left too.
    left: Vec<usize>,
    label_ends: Vec<u64>,
    restyled: Selection,
    base: Option<Base>,
    writer: FormWriter,
    resolved: Buffer,
    hosts: Hosts,
}

impl Page {
    pub fn new(level: Level, rules: &PageRules) -> Self {
        let (declined, left, label_ends, restyled, writer, resolved, hosts) = Default::default();
        Self {
            styles: Styles::new(level, rules),
            declined,
            left,
            label_ends,
            restyled,
            base: rules.base.clone(),
            writer,
            resolved,
            hosts,
        }
    }

    /// Each route has a `dispatch!` of its own: as part of one huge function, each compiles to
    /// slower code.
    pub fn write_all(&mut self, level: Level, urls: &Texts, forms: &mut Texts, reject: Reject) {
        let mut left = std::mem::take(&mut self.left);
        left.clear();
        self.declined.clear();
        if self.base.is_some() {
            self.declined.extend(0..urls.len());
            left.extend(0..urls.len());
        } else {
            self.try_write_fast(level, urls, forms, &mut left);
        }
        dispatch!(level, simd => for &index in &left {
            let start = forms.buffer.len();
            if let Err(error) = self.write(simd, urls.span(index), &mut forms.buffer) {
                reject(index, error);
            }
            forms.extents[index] = Extent::new(start, forms.buffer.len());
        });
        self.left = left;
    }

    fn try_write_fast(
        &mut self,
        level: Level,
        urls: &Texts,
        forms: &mut Texts,
        left: &mut Vec<usize>,
    ) {
        let Self { styles, declined, hosts, label_ends, restyled, .. } = self;
        label_ends.resize(urls.len(), 0);
        dispatch!(level, simd => try_write_plain(simd, urls, forms, label_ends, declined));
        dispatch!(level, simd => hosts.try_write(simd, urls, declined, forms, left));
        if styles.default.touches_plain_urls() || styles.hosts.is_some() {
            left.iter().for_each(|&index| forms.extents[index] = Extent::default());
            dispatch!(level, simd => restyle(simd, styles, urls, forms, label_ends, restyled));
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
