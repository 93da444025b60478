//! The route for most URLs: those with a plain host and path, which the default rules only
//! lower-case.
//!
//! Each URL's first 64 bytes are in a slot already, in lower case, so only the length of its page
//! must be found. The first *doubt*, which is a byte that may need more work, must be where the
//! path ends:
//!
//! ```text
//! URL                       slot                first doubt   page
//! https://Example.com/A     example.com/a\nht…  the \n        13 bytes
//! http://example.com/?q=1   example.com/?q=1\n  the ?         11 bytes: a lone / goes
//! http://example.com/%7e    example.com/%7e\nh  the %         none
//! ```

use fearless_simd::Simd;

use super::group::{GROUP_LEN, Group};
use super::masks::{Masks, try_plain_len};
use super::{Notes, Written};
use crate::bytes::{Extent, Texts, low_bits, set_bits};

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
    let (mut written, mut long, mut with_rest) = (0, 0, 0);
    for at in 0..pages.len().min(GROUP_LEN) {
        let (masks, len) = (group.masks(at), group.lens[at]);
        let sound = low_bits(len) & masks.doubts().wrapping_sub(1) & !masks.doubts();
        let (sound_len, labels) = (sound.count_ones() as usize, plain_labels(masks, sound));
        let is_root = sound & !(sound >> 1) & labels != 0;
        let page_len = sound_len - usize::from(is_root);
        pages[at] = group.slot(at, if labels != 0 { page_len } else { 0 });
        (label_ends[at], rest_lens[at]) = (labels, len - sound_len);
        written |= u64::from(labels != 0) << at;
        long |= u64::from(sound == !0) << at;
        with_rest |= u64::from(sound_len < len) << at;
    }

    (long, with_rest) = (long & written, with_rest & written & !long);
    for at in set_bits(with_rest) {
        let slot = forms.buffer.span(group.slot(at, 0));
        if !matches!(slot.load(group.lens[at] - rest_lens[at]), b"?" | b"#") {
            (written, with_rest) = (written ^ 1 << at, with_rest ^ 1 << at);
            pages[at] = Extent::default();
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
    Written { all: written, with_rest }
}

/// If the bytes in the mask `sound` are a domain name and perhaps a path, this gives a bit just
/// past each label of the name. Otherwise it gives 0.
#[inline(always)]
fn plain_labels(masks: Masks, sound: u64) -> u64 {
    let end = masks.name_end(sound);
    let is_plain = (end << 1 != 0) & (end & sound & !masks.slashes() == 0);
    if is_plain { masks.label_ends(end) } else { 0 }
}
