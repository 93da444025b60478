//! Applying the rule options to the pages that the fast routes wrote by the default rules.
//!
//! The path of such a page is as long as the URL's own path. So an option either shortens the page,
//! or copies the URL's path over it to restore its case.

use fearless_simd::Simd;

use super::Notes;
use crate::bytes::{Selection, Texts};
use crate::rules::page::style::{Styles, without_www};

#[inline(always)]
pub fn restyle<S: Simd>(
    simd: S,
    styles: &Styles,
    urls: &Texts,
    forms: &mut Texts,
    notes: &mut Notes,
    chosen: &mut Selection,
) {
    let Texts { buffer, extents } = forms;
    if let Some(hosts) = styles.hosts.as_ref().filter(|_| !styles.default.touches_plain_urls()) {
        let text = buffer.span_from(0);
        chosen.select(extents.iter().zip(&notes.label_ends).enumerate().map(
            #[inline(always)]
            |(index, (form, &ends))| {
                (hosts.may_have(text.load(form.start), ends) & !form.is_empty(), index)
            },
        ));
    } else {
        chosen.select(extents.iter().map(|form| !form.is_empty()).zip(0..extents.len()));
    }
    for &index in chosen.iter() {
        let form = &mut extents[index];
        let (span, url) = (buffer.span(*form), &urls[index]);
        let style = styles.of(simd, span, notes.label_ends[index]);
        if !style.touches_plain_urls() {
            continue;
        }
        let path_start = form.start + span.find(simd, b"/");
        let path = path_start..form.end;
        if style.strip_www {
            let start = path_start - without_www(&buffer[form.start..path_start]).len();
            notes.label_ends[index] =
                notes.label_ends[index].unbounded_shr((start - form.start) as u32);
            form.start = start;
        }
        if let Some(endings) = &style.endings {
            form.end = path_start + endings.kept_len(&buffer[path.clone()]);
        }
        if style.keep_case {
            let end = url.len() - notes.rest_lens[index];
            buffer[path.clone()].copy_from_slice(&url[end - path.len()..end]);
        }
    }
}
