//! The route for most URLs: a plain host and path, which no default rule changes but for case.
//!
//! The page is the start of the URL's slot, so its length is all that is left to find. The first
//! doubt must be where the path ends:
//!
//! ```text
//! URL                       slot                first doubt   page
//! https://Example.com/A     example.com/a\nht…  the \n        13 bytes
//! http://example.com/?q=1   example.com/?q=1\n  the ?         11 bytes: a lone / goes
//! http://example.com/%7e    example.com/%7e\nh  the %         none
//! ```

use fearless_simd::Simd;

use super::group::{GROUP_LEN, Group};
use super::masks::{Masks, ends_path, try_plain_len};
use super::{Notes, Written};
use crate::bytes::{Extent, Texts, WINDOW_LEN, low_bits, set_bits};

#[inline(always)]
pub fn try_write_plain<S: Simd>(
    simd: S,
    group: &Group,
    forms: &mut Texts,
    notes: &mut Notes,
) -> Written {
    let range = group.first..group.first + group.urls.len();
    let pages = &mut forms.extents[range.clone()];
    let (label_ends, rest_lens) =
        (&mut notes.label_ends[range.clone()], &mut notes.rest_lens[range]);

    // Nothing but arithmetic, so that the compiler makes vector code of it.
    let (mut written, mut long, mut named) = (0, 0, 0);
    for at in 0..pages.len().min(GROUP_LEN) {
        let len = page_len(group.masks(at), group.lens[at]);
        let labels = group.masks(at).label_ends(low_bits(group.lens[at]));
        (pages[at], label_ends[at], rest_lens[at]) =
            (group.slot(at, len), if len > 0 { labels } else { 0 }, 0);
        written |= u64::from(len > 0) << at;
        long |= u64::from(len > WINDOW_LEN) << at;
        named |= u64::from(labels != 0) << at;
    }

    // A query or a fragment may follow the page, or it may outgrow its slot.
    let mut with_rest = 0;
    for at in set_bits(named & !written) {
        let len = group.lens[at].min(group.masks(at).doubts().trailing_zeros() as usize);
        let page_len = page_len(group.masks(at), len);
        if page_len > 0 && ends_path(group.after_scheme(at), len) {
            (pages[at], rest_lens[at]) = (group.slot(at, page_len), group.lens[at] - len);
            label_ends[at] = group.masks(at).label_ends(!0);
            with_rest |= 1 << at;
        }
    }
    for at in set_bits(long) {
        let (url, start) = (group.after_scheme(at), forms.buffer.len());
        let len = try_plain_len(simd, url).unwrap_or(0);
        forms.buffer.push_lower_case(simd, url.slice(0, len));
        (pages[at], rest_lens[at]) = (Extent::new(start, start + len), url.len() - len);
        written ^= u64::from(len == 0) << at;
        with_rest |= u64::from((1..url.len()).contains(&len)) << at;
    }
    Written { all: written | with_rest, with_rest, usual: written | with_rest }
}

/// The length of the page for a host and path of `len` bytes, going by their first window, or 0 if
/// that is not plain.
#[inline(always)]
fn page_len(masks: Masks, len: usize) -> usize {
    let inside = low_bits(len);
    let end = masks.name_end(inside);
    // In the range from dot to nine, only a slash can end a host.
    let faults = (masks.doubts() | (end & !masks.dot_to_nine)) & inside;
    let is_root = end << 1 == inside.wrapping_add(1);
    if (faults == 0) & (end << 1 != 0) { len - usize::from(is_root) } else { 0 }
}
