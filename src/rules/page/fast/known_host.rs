//! The route for a host that is not plain, but was met before. Real lists repeat their hosts, and
//! parsing an IP address or an international name takes many times as long as the rest of a URL.

use fearless_simd::Simd;

use super::group::{GROUP_LEN, Group};
use super::masks::{Masks, scheme_len};
use super::{Notes, Written};
use crate::bytes::{Buffer, Extent, Span, Texts, WINDOW_LEN, low_bits, set_bits};
use crate::rules::UrlError;
use crate::rules::page::split::split;
use crate::rules::page::writer::{Address, write_port};
use crate::stores::{Entry, NameHash, NameMap};

/// Once this many hosts are known, all are forgotten, which bounds memory.
const MAX_COUNT: usize = 1 << 16;

/// The result of parsing one authority. It is small, so that more entries stay in cache.
#[derive(Clone, Copy, Default)]
struct Known {
    /// Where the canonical host and port start in the map's texts, counted from the start of the
    /// authority. That is 0 if the authority is canonical already. Otherwise they follow it.
    offset: u8,
    host_len: u8,
    /// The length of the port with its colon, or 0 if the form shows none.
    port_len: u8,
    port: u16,
}

/// Where the authority ends in a slot, and where the first byte after it lies that may need more
/// than lower-casing.
#[derive(Clone, Copy, Default)]
struct Cut {
    authority_len: u8,
    page_len: u8,
}

impl Cut {
    /// This takes the authority to end at the first slash. If it really ends at `?` or `#`, the
    /// text found holds that mark, and so is never among the known hosts.
    #[inline(always)]
    fn of(masks: Masks, len: usize) -> Self {
        let outside = !low_bits(len);
        let ends = masks.slashes() | outside;
        let from_first_end = ends | ends.wrapping_neg();
        let stops = (masks.doubts() | outside) & from_first_end;
        Self { authority_len: ends.trailing_zeros() as u8, page_len: stops.trailing_zeros() as u8 }
    }
}

#[derive(Clone, Default)]
pub struct Hosts {
    known: NameMap<Known>,
    scratch: Buffer,
}

impl Hosts {
    /// Writes the page of each URL in `left` that has a known authority and a plain path. Each step
    /// has a loop of its own, so that many cache misses overlap.
    #[inline(always)]
    pub(super) fn try_write<S: Simd>(
        &self,
        simd: S,
        group: &Group,
        left: u64,
        forms: &mut Texts,
        notes: &mut Notes,
    ) -> Written {
        let (mut cuts, mut candidates) = ([Cut::default(); GROUP_LEN], 0);
        let (mut hashes, mut guesses) = ([NameHash::default(); GROUP_LEN], [0; GROUP_LEN]);
        for at in set_bits(left) {
            let cut = Cut::of(group.masks(at), group.lens[at]);
            let authority = forms.buffer.span(group.slot(at, cut.authority_len.into()));
            (cuts[at], hashes[at]) = (cut, self.known.hash(simd, authority));
            let has_scheme = group.lens[at] < group.urls[at].len();
            candidates |= u64::from(has_scheme & (usize::from(cut.page_len) < WINDOW_LEN)) << at;
        }
        for at in set_bits(candidates) {
            guesses[at] = self.known.guess(hashes[at]);
        }
        let mut written = Written::default();
        for at in set_bits(candidates) {
            let page = forms.buffer.span(group.slot(at, cuts[at].page_len.into()));
            let (authority_len, rest_len) =
                (cuts[at].authority_len.into(), group.lens[at] - page.len());
            let Some(known) = self.known.confirm(simd, page.slice(0, authority_len), guesses[at])
            else {
                continue;
            };
            if rest_len > 0 && !matches!(page.load(page.len()), b"?" | b"#") {
                continue;
            }
            let (path, path_len) = (page.window(simd, authority_len), page.len() - authority_len);
            let (index, start) = (group.first + at, forms.buffer.len());
            forms.buffer.push_span(simd, spelled(&self.known, known));
            forms.buffer.push_window(path, path_len - usize::from(path_len == "/".len()));
            forms.extents[index] = Extent::new(start, forms.buffer.len());
            (notes.rest_lens[index], notes.label_ends[index]) = (rest_len, 0);
            written.all |= 1 << at;
            written.with_rest |= u64::from(rest_len > 0) << at;
        }
        written
    }

    pub fn is_empty(&self) -> bool {
        self.known.count() == 0
    }

    /// Like [`split`], but it remembers the result for each authority.
    #[inline(always)]
    pub fn split<'a, S: Simd>(
        &'a mut self,
        simd: S,
        url: Span<'a>,
    ) -> Result<Address<'a>, UrlError> {
        let rest = url.skip(scheme_len(url.load(0)).min(url.len()));
        let len = rest.len().min(rest.window(simd, 0).any_of(b"/\\?#").trailing_zeros() as usize);
        // With any other scheme, or none, the same authority could have another result.
        if rest.len() == url.len() || !(1..WINDOW_LEN).contains(&len) {
            return split(url, &mut self.scratch);
        }
        let (authority, tail) = (rest.slice(0, len), rest.skip(len));
        let hash = self.known.hash(simd, authority);
        let Some(&known) = self.known.confirm(simd, authority, self.known.guess(hash)) else {
            let address = split(url, &mut self.scratch)?;
            learn(&mut self.known, hash, authority.bytes(), address);
            return Ok(address);
        };
        let Known { host_len, port_len, port, .. } = known.value;
        let host = spelled(&self.known, &known).slice(0, host_len.into());
        Ok(Address { host, label_ends: 0, port: (port_len > 0).then_some(port), tail })
    }
}

#[inline(always)]
fn spelled<'a>(map: &'a NameMap<Known>, known: &Entry<Known>) -> Span<'a> {
    let Known { offset, host_len, port_len, .. } = known.value;
    let start = known.key().start + usize::from(offset);
    map.texts.span(Extent::new(start, start + usize::from(host_len) + usize::from(port_len)))
}

fn learn(
    map: &mut NameMap<Known>,
    hash: NameHash,
    authority: &[u8],
    Address { host, port, .. }: Address,
) {
    if map.count() == MAX_COUNT {
        map.clear();
    }
    let key = map.texts.extend(authority);
    let host_end = map.texts.extend(host.bytes()).end;
    write_port(port, &mut map.texts);
    let (port_len, is_unchanged) = (map.texts.len() - host_end, map.texts[key.end..] == *authority);
    if is_unchanged {
        map.texts.truncate(key.end);
    }
    let known = Known {
        offset: if is_unchanged { 0 } else { key.len() as u8 },
        host_len: host.len() as u8,
        port_len: port_len as u8,
        port: port.unwrap_or(0),
    };
    map.insert(hash, key, known);
}
