//! The fast routes. None of them rejects a URL: what they are unsure of goes to
//! [`split`](super::split).
//!
//! They write only the *page* of a URL, which here means its canonical form up to the end of the
//! path.

mod group;
mod known_host;
mod masks;
mod plain_host;
mod plain_url;
mod restyle;

use fearless_simd::{Simd, dispatch};

use crate::bytes::{Extent, IndexSet, Texts};
use group::{GROUP_LEN, Group};
pub use known_host::Hosts;
pub use plain_host::try_split;
use plain_url::try_write_plain;
pub use restyle::restyle;

/// What the fast routes have found out about each URL of a list.
#[derive(Clone, Default)]
pub struct Notes {
    /// The URLs that have no page yet.
    pub unwritten: IndexSet,
    /// The URLs that have a page, and a query or a fragment after it.
    pub with_rest: IndexSet,
    /// For each URL that has a page, the length of its query and fragment.
    pub rest_lens: Vec<usize>,
    /// For each URL, a bit just past each label of its host if that is plain, or else 0.
    pub label_ends: Vec<u64>,
}

impl Notes {
    pub fn restart(&mut self, len: usize) {
        self.unwritten.restart(len, true);
        self.with_rest.restart(len, false);
        self.rest_lens.resize(len, 0);
        self.label_ends.resize(len, 0);
    }
}

/// The URLs of a group that a route wrote pages for, as a bit for each.
#[derive(Clone, Copy, Default)]
struct Written {
    all: u64,
    with_rest: u64,
}

/// Writes the page of each URL by the default rules, or leaves it empty if no route is sure of it.
#[inline(always)]
pub fn try_write_pages<S: Simd>(
    simd: S,
    hosts: &Hosts,
    urls: &Texts,
    forms: &mut Texts,
    notes: &mut Notes,
) {
    let mut group = Group::new(urls.buffer.span_from(0));
    for (word, extents) in urls.extents.chunks(GROUP_LEN).enumerate() {
        group.load(simd, word * GROUP_LEN, extents, &mut forms.buffer);
        let plain = try_write_plain(simd, &group, forms, notes);
        let left = notes.unwritten.words[word] & !plain.all;
        let known = match left == 0 || hosts.is_empty() {
            true => Written::default(),
            false => {
                dispatch!(simd.level(), simd => hosts.try_write(simd, &group, left, forms, notes))
            }
        };
        notes.unwritten.words[word] = left & !known.all;
        notes.with_rest.words[word] = plain.with_rest | known.with_rest;

        // In a list where no URL is plain, looking further would only cost time.
        if notes.unwritten.words[word] == !0 {
            return forms.extents[group.first..].fill(Extent::default());
        }
    }
}
