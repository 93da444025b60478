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
//! It takes a few dozen URLs through each of two loops. The first does the vector work. The second
//! judges the masks with nothing but arithmetic, so the compiler has it judge several URLs at once.

use fearless_simd::Simd;

use super::masks::{Masks, is_plain, scheme_len};
use crate::bytes::{Case, Extent, Texts, WINDOW_LEN, Window, low_bits, set_bits};

/// One for each bit of a mask.
pub(super) const GROUP_LEN: usize = 64;

/// Fills in the form of each URL that is plain, and adds the indices of the rest to `declined`.
/// In `label_ends`, each URL gets a bit just past each label of its host, or else 0.
#[inline(always)]
pub fn try_write_plain<S: Simd>(
    simd: S,
    urls: &Texts,
    forms: &mut Texts,
    label_ends: &mut [u64],
    declined: &mut Vec<usize>,
) {
    let text = urls.buffer.span_from(0);
    let [mut hosts, mut plains, mut dots_to_nines] = [[0; GROUP_LEN]; 3];
    let mut lens = [0; GROUP_LEN];
    let groups = urls.extents.chunks(GROUP_LEN).zip(forms.extents.chunks_mut(GROUP_LEN));
    for (first, (group, extents)) in (0..).step_by(GROUP_LEN).zip(groups) {
        forms.buffer.align(WINDOW_LEN);
        let first_slot = forms.buffer.len();
        let slots = forms.buffer.push_slots::<WINDOW_LEN>(group.len());
        for (at, (url, slot)) in (0..GROUP_LEN).zip(group.iter().zip(slots)) {
            let head: &[u8; 8 + WINDOW_LEN] = text.load(url.start);
            let start = scheme_len(head.first_chunk().expect("8 bytes fit"));
            let window = Window::new(simd, head[start..].first_chunk().expect("a window fits"));
            window.in_case(Case::Lower).store(slot);
            Masks { host: hosts[at], plain: plains[at], dot_to_nine: dots_to_nines[at] } =
                Masks::of(window);
            lens[at] = url.len().saturating_sub(start);
        }
        let (mut bad, mut long) = (0, 0);
        for (at, (form, ends)) in
            (0..GROUP_LEN).zip(extents.iter_mut().zip(&mut label_ends[first..]))
        {
            let masks =
                Masks { host: hosts[at], plain: plains[at], dot_to_nine: dots_to_nines[at] };
            let (start, len) = (first_slot + at * WINDOW_LEN, plain_len(masks, lens[at]));
            *form = Extent::new(start, start + len);
            *ends = if len > 0 { masks.label_ends(low_bits(lens[at])) } else { 0 };
            bad |= u64::from(len == 0) << at;
            long |= u64::from(len > WINDOW_LEN) << at;
        }
        for at in set_bits(long) {
            let (page, start) =
                (text.slice(group[at].end - lens[at], group[at].end), forms.buffer.len());
            forms.buffer.push_lower_case(simd, page);
            extents[at] = Extent::new(start, forms.buffer.len());
            bad |= u64::from(!is_plain(simd, page)) << at;
        }
        declined.extend(set_bits(bad).map(|at| first + at));
        // In a list where every URL has a query, looking further would only cost time.
        if bad == !0 {
            label_ends[first..].fill(0);
            return declined.extend(first + GROUP_LEN..urls.len());
        }
    }
}

/// The length of the form of a page of `len` bytes, going by its first window, or 0 if that is
/// not plain.
#[inline(always)]
fn plain_len(masks: Masks, len: usize) -> usize {
    let inside = low_bits(len);
    let end = masks.name_end(inside);
    // In the range from dot to nine, only a slash can end a host.
    let faults = (masks.doubts() | (end & !masks.dot_to_nine)) & inside;
    let is_root = end << 1 == inside.wrapping_add(1);
    if (faults == 0) & (end << 1 != 0) { len - usize::from(is_root) } else { 0 }
}
