//! The first step of the fast routes, which take 64 URLs at a time.
//!
//! The 64 bytes after each URL's scheme are lower-cased into a *slot* in the buffer of forms, and
//! bit masks note what kinds of byte they are. A separate loop then judges the masks, so that
//! waiting for one URL's vectors does not hold up the next URL.

use fearless_simd::Simd;

use super::masks::{Masks, scheme_len};
use crate::bytes::{Buffer, Case, Extent, Span, WINDOW_LEN, Window};

/// As many URLs as a word has bits.
pub const GROUP_LEN: usize = 64;

pub struct Group<'a> {
    /// The buffer of the URLs.
    text: Span<'a>,
    pub urls: &'a [Extent],
    /// The index of the group's first URL in the whole list.
    pub first: usize,
    first_slot: usize,
    /// The length of each URL without its scheme.
    pub lens: [usize; GROUP_LEN],
    // An array for each mask lets the compiler judge several URLs at once.
    hosts: [u64; GROUP_LEN],
    plains: [u64; GROUP_LEN],
    dots_to_nines: [u64; GROUP_LEN],
}

impl<'a> Group<'a> {
    #[inline(always)]
    pub fn new(text: Span<'a>) -> Self {
        let [hosts, plains, dots_to_nines] = [[0; GROUP_LEN]; 3];
        Self {
            text,
            urls: &[],
            first: 0,
            first_slot: 0,
            lens: [0; GROUP_LEN],
            hosts,
            plains,
            dots_to_nines,
        }
    }

    #[inline(always)]
    pub fn load<S: Simd>(&mut self, simd: S, first: usize, urls: &'a [Extent], forms: &mut Buffer) {
        forms.align(WINDOW_LEN);
        (self.first, self.urls, self.first_slot) = (first, urls, forms.len());
        let (text, slots) = (self.text, forms.push_slots::<WINDOW_LEN>(urls.len()));
        for (at, (url, slot)) in (0..GROUP_LEN).zip(urls.iter().zip(slots)) {
            let head: &[u8; 8 + WINDOW_LEN] = text.load(url.start);
            let start = scheme_len(head.first_chunk().expect("8 bytes fit"));
            let window = Window::new(simd, head[start..].first_chunk().expect("a window fits"));
            window.in_case(Case::Lower).store(slot);
            let Masks { host, plain, dot_to_nine } = Masks::of(window);
            (self.hosts[at], self.plains[at], self.dots_to_nines[at]) = (host, plain, dot_to_nine);
            self.lens[at] = url.len().saturating_sub(start);
        }
    }

    #[inline(always)]
    pub fn masks(&self, at: usize) -> Masks {
        Masks { host: self.hosts[at], plain: self.plains[at], dot_to_nine: self.dots_to_nines[at] }
    }

    /// The first `len` bytes of a slot.
    #[inline(always)]
    pub fn slot(&self, at: usize, len: usize) -> Extent {
        let start = self.first_slot + at * WINDOW_LEN;
        Extent::new(start, start + len)
    }

    #[inline(always)]
    pub fn after_scheme(&self, at: usize) -> Span<'a> {
        self.text.slice(self.urls[at].end - self.lens[at], self.urls[at].end)
    }
}
