//! The route for most URLs: a plain host and path, which no default rule changes but for case.
//!
//! The 64 bytes after each scheme are lower-cased into a slot, and the form is the slot's start.
//! Its length is all that is left to find, and any doubt before that point declines the URL:
//!
//! ```text
//! URL                       slot                doubts        form
//! https://Example.com/A     example.com/a\nht…  the \n        13 bytes
//! http://example.com/       example.com/\nhtt…  the \n        11 bytes: a lone / goes
//! http://example.com/?q=1   example.com/?q=1\n  the ?         declined
//! ```
//!
//! It takes a few dozen URLs through each of two loops. The first does the vector work and the
//! second judges the masks, so that no URL's tests wait for its vectors and hold up the next URL.

use std::hint::select_unpredictable;

use fearless_simd::Simd;

use super::masks::{Masks, scheme_len};
use crate::bytes::{Case, Extent, Selection, Span, Texts, WINDOW_LEN, Window};

const GROUP_LEN: usize = 64;

/// Fills in the form of each URL that is plain, and adds the indices of the rest to `declined`.
#[inline(always)]
pub fn try_write_plain<S: Simd>(
    simd: S,
    urls: &Texts,
    forms: &mut Texts,
    declined: &mut Vec<usize>,
) {
    let text = urls.buffer.span_from(0);
    let mut judged = [(Masks::default(), 0); GROUP_LEN];
    let mut unfinished = Selection::default();
    let groups = urls.extents.chunks(GROUP_LEN).zip(forms.extents.chunks_mut(GROUP_LEN));
    for (first, (group, extents)) in (0..).step_by(GROUP_LEN).zip(groups) {
        // Each form is a slot's start: the first window after the scheme, in lower case.
        forms.buffer.align(WINDOW_LEN);
        let first_slot = forms.buffer.len();
        let slots = forms.buffer.push_slots::<WINDOW_LEN>(group.len());
        for ((url, slot), judged) in group.iter().zip(&mut *slots).zip(&mut judged) {
            let head: &[u8; 8 + WINDOW_LEN] = text.load(url.start);
            let start = scheme_len(head.first_chunk().expect("8 bytes fit"));
            let window = Window::new(simd, head[start..].first_chunk().expect("a window fits"));
            window.in_case(Case::Lower).store(slot);
            *judged = (Masks::of(window), url.len().saturating_sub(start));
        }
        unfinished.select(extents.iter_mut().zip(&*slots).zip(&judged).enumerate().map(
            #[inline(always)]
            |(index, ((form, slot), &(masks, len)))| {
                let start = first_slot + index * WINDOW_LEN;
                *form = Extent::new(start, start + plain_len(slot, len, masks));
                (!(1..WINDOW_LEN).contains(&form.len()), index)
            },
        ));

        let declined_before = declined.len();
        for &index in unfinished.iter() {
            let (end, (_, len), form) = (group[index].end, judged[index], &mut extents[index]);
            let page = text.slice(end - len, end);
            if form.is_empty() || !has_plain_rest(simd, page) {
                declined.push(first + index);
            } else {
                let start = forms.buffer.len();
                forms.buffer.push_lower_case(simd, page.slice(0, form.len()));
                *form = Extent::new(start, forms.buffer.len());
            }
        }
        // In a list where every URL has a query, looking further would only cost time.
        if declined.len() - declined_before == GROUP_LEN {
            return declined.extend(first + GROUP_LEN..urls.len());
        }
    }
}

/// The length of the form of a page of `len` bytes, going by its first window, or 0 if that is
/// not plain.
#[inline(always)]
fn plain_len(window: &[u8; WINDOW_LEN], len: usize, masks: Masks) -> usize {
    let Some(host_len) = masks.try_host_len(window, len) else { return 0 };
    let has_no_port = (window[host_len] == b'/') | (host_len == len);
    let has_no_doubts = masks.doubts().trailing_zeros() as usize >= len.min(WINDOW_LEN);
    let is_root = host_len + 1 == len;
    select_unpredictable(has_no_port & has_no_doubts, len - usize::from(is_root), 0)
}

/// Whether a page that is too long for a slot is plain after its first window too.
#[inline(always)]
fn has_plain_rest<S: Simd>(simd: S, page: Span) -> bool {
    // Windows overlap by a byte, which is there only to be the one before the next.
    const STEP: usize = WINDOW_LEN - 1;
    let mut doubts = 0;
    for at in (STEP..page.len()).step_by(STEP) {
        doubts |= Masks::of(page.window(simd, at)).doubts() & page.inside(at) & !1;
    }
    doubts == 0
}
