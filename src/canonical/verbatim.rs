//! The short cut for most URLs: a plain host and path, which no default rule changes but for case.
//!
//! It takes a few dozen URLs through each of two loops. One loop for both steps is half as fast,
//! because the tests on each URL's masks would wait for its vectors and hold up the next URL's.

use std::hint::select_unpredictable;

use fearless_simd::Simd;

use super::quick::{Scan, scheme_len};
use crate::text::{Buffer, Case, Extent, Selection, Span, Texts, WINDOW_LEN, Window};

const GROUP_LEN: usize = 64;

/// Replaces `forms` with the form of each URL that is plain, and an empty one for each of the rest.
#[inline(always)]
pub fn write_verbatim<S: Simd>(simd: S, urls: &Texts, forms: &mut Texts) {
    let text = urls.buffer.span_from(0);
    forms.buffer.clear();
    forms.extents.resize(urls.len(), Extent::default());
    let mut scanned = [(Scan::default(), 0); GROUP_LEN];
    let mut long = Selection::default();
    let mut groups = urls.extents.chunks(GROUP_LEN).zip(forms.extents.chunks_mut(GROUP_LEN));
    for (urls, extents) in &mut groups {
        // Each form is a slot's start: the first window after the scheme, in lower case.
        let first_slot = forms.buffer.len();
        let slots = forms.buffer.push_slots::<WINDOW_LEN>(urls.len());
        for ((url, slot), scanned) in urls.iter().zip(&mut *slots).zip(&mut scanned) {
            let head: &[u8; 8 + WINDOW_LEN] = text.load(url.start);
            let start = scheme_len(head.first_chunk().expect("8 bytes fit"));
            let window = Window::new(simd, head[start..].first_chunk().expect("a window fits"));
            window.in_case(Case::Lower).store(slot);
            *scanned = (Scan::of(window), url.len().saturating_sub(start));
        }
        let forms_of_group = extents.iter_mut().zip(&*slots).zip(&scanned).enumerate();
        long.select(forms_of_group.map(
            #[inline(always)]
            |(index, ((form, slot), &(scan, len)))| {
                let start = first_slot + index * WINDOW_LEN;
                *form = Extent::new(start, start + plain_len(slot, len, scan));
                (form.len() >= WINDOW_LEN, index)
            },
        ));
        for &index in long.iter() {
            let (end, (_, len)) = (urls[index].end, scanned[index]);
            extents[index] = write_long(
                simd,
                text.slice(end - len, end),
                extents[index].len(),
                &mut forms.buffer,
            );
        }
        // In a list where every URL has a query, looking further would only cost time.
        if extents.iter().all(|form| form.is_empty()) {
            break;
        }
    }
    groups.for_each(|(_, extents)| extents.fill(Extent::default()));
}

/// The length of the form of a page of `len` bytes, going by its first window, or 0 if that is
/// not plain.
#[inline(always)]
fn plain_len(window: &[u8; WINDOW_LEN], len: usize, scan: Scan) -> usize {
    let Some(host_len) = scan.try_host_len(window, len) else { return 0 };
    let has_no_port = (window[host_len] == b'/') | (host_len == len);
    let has_no_doubts = scan.doubts().trailing_zeros() as usize >= len.min(WINDOW_LEN);
    let is_root = host_len + 1 == len;
    select_unpredictable(has_no_port & has_no_doubts, len - usize::from(is_root), 0)
}

/// Writes the first `len` bytes of a page that is too long for a slot, if the rest is plain too.
#[inline(always)]
fn write_long<S: Simd>(simd: S, page: Span, len: usize, out: &mut Buffer) -> Extent {
    // Windows overlap by a byte, so that no pair falls between two.
    const STEP: usize = WINDOW_LEN - 1;
    let mut doubts = 0;
    for at in (STEP..page.len()).step_by(STEP) {
        doubts |= Scan::of(page.window(simd, at)).doubts() & page.inside(at) & !1;
    }
    let start = out.len();
    if doubts == 0 {
        out.push_lower_case(simd, page.slice(0, len));
    }
    Extent::new(start, out.len())
}
