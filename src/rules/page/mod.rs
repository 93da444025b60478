//! The page rules, step by step: trim, resolve, split, write.

mod base;
mod domains;
mod ending;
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
use crate::bytes::{Buffer, Extent, Selection, Span, Texts, WINDOW_LEN};
pub use base::Base;
pub use fast::Hosts;
use fast::{Notes, restyle, try_split, try_write_pages};
use head::Head;
pub use link::{has_scheme_twice, link_text, path_start, write_location};
use style::Styles;
pub use style::table_host;
use trim::{is_clean, trim};
pub use trim::{trim_bytes, trim_space};
use writer::FormWriter;

#[derive(Clone)]
pub struct PageParser {
    styles: Arc<Styles>,
    base: Option<Base>,
    notes: Notes,
    restyled: Selection,
    writer: FormWriter,
    resolved: Buffer,
    hosts: Hosts,
}

impl PageParser {
    pub fn new(level: Level, rules: &PageRules) -> Self {
        let (notes, restyled, writer, resolved, hosts) = Default::default();
        let (styles, base) = (Styles::new(level, rules), rules.base.clone());
        Self { styles, base, notes, restyled, writer, resolved, hosts }
    }

    /// Each step has a `dispatch!` of its own: as part of one huge function, each compiles to
    /// slower code.
    pub fn write_all(&mut self, level: Level, urls: &Texts, forms: &mut Texts, reject: Reject) {
        self.notes.restart(urls.len());
        if self.base.is_none() {
            self.write_pages(level, urls, forms);
            dispatch!(level, simd => self.write_rests(simd, urls, forms));
        }
        let unwritten = std::mem::take(&mut self.notes.unwritten);
        dispatch!(level, simd => for index in unwritten.iter() {
            let start = forms.buffer.len();
            if let Err(error) = self.write(simd, urls.span(index), &mut forms.buffer) {
                reject(index, error);
            }
            forms.extents[index] = Extent::new(start, forms.buffer.len());
        });
        self.notes.unwritten = unwritten;
    }

    /// Writes each form up to the end of its path, if a fast route is sure of that.
    fn write_pages(&mut self, level: Level, urls: &Texts, forms: &mut Texts) {
        let Self { styles, notes, restyled, hosts, .. } = self;
        dispatch!(level, simd => try_write_pages(simd, hosts, urls, forms, notes));
        if styles.default.touches_plain_urls() || styles.hosts.is_some() {
            dispatch!(level, simd => restyle(simd, styles, urls, forms, notes, restyled));
        }
    }

    /// Adds the query and fragment to each page that has them, unless they may be bad.
    #[inline(always)]
    fn write_rests<S: Simd>(&mut self, simd: S, urls: &Texts, forms: &mut Texts) {
        let Notes { with_rest, rest_lens, unwritten, label_ends } = &mut self.notes;
        for index in with_rest.iter() {
            let (url, page, start) = (urls.span(index), forms.extents[index], forms.buffer.len());
            let rest = url.skip(url.len() - rest_lens[index]);
            // A short query is checked together with the end of its path. Then nearly every check
            // covers a whole window, and the CPU can predict its branches.
            let checked = url.skip(url.len().saturating_sub(rest.len().max(WINDOW_LEN)));
            if !checked.is_printable(simd) && !is_clean(simd, rest) {
                unwritten.insert(index);
                continue;
            }
            let style = self.styles.of(simd, forms.buffer.span(page), label_ends[index]);
            forms.buffer.push_again(simd, page);
            self.writer.write_rest(simd, style, rest, &mut forms.buffer);
            forms.extents[index] = Extent::new(start, forms.buffer.len());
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

    /// The parts of `text` after it is trimmed and resolved, as [`split`](split::split) would cut
    /// them.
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
