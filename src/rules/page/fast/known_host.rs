//! The route for a host that is not plain, but was met before. Real lists repeat their hosts, and
//! parsing an IP address or an international name takes many times as long as the rest of a URL.

use fearless_simd::Simd;

use super::masks::{is_plain, scheme_len};
use super::plain_url::GROUP_LEN;
use crate::bytes::{Buffer, Entry, Extent, NameHash, NameMap, Span, Texts, WINDOW_LEN};
use crate::rules::UrlError;
use crate::rules::page::split::split;
use crate::rules::page::writer::{Address, write_port};

/// When so many are known, all are forgotten.
const MAX_COUNT: usize = 1 << 16;

/// What an authority comes to. Its host and port follow it in the map's texts, as a form has them.
#[derive(Clone, Copy, Default)]
struct Known {
    host_len: u8,
    port_len: u8,
    port: Option<u16>,
}

/// A URL, cut where its authority ends.
#[derive(Clone, Copy)]
struct Cut<'a> {
    authority: Span<'a>,
    tail: Span<'a>,
}

impl<'a> Cut<'a> {
    /// Only after `http://` or `https://` does the authority alone decide.
    #[inline(always)]
    fn of<S: Simd>(simd: S, url: Span<'a>) -> Option<Self> {
        let rest = url.skip(scheme_len(url.load(0)).min(url.len()));
        let len = rest.len().min(rest.window(simd, 0).any_of(b"/\\?#").trailing_zeros() as usize);
        (rest.len() < url.len() && (1..WINDOW_LEN).contains(&len))
            .then_some(Self { authority: rest.slice(0, len), tail: rest.skip(len) })
    }
}

#[derive(Clone, Default)]
pub struct Hosts {
    known: NameMap<Known>,
    scratch: Buffer,
}

impl Hosts {
    /// Of the URLs at `indices`, writes those that are a known authority and a plain path. The rest
    /// go to `left`. Each step has a loop of its own, so that many cache misses overlap.
    #[inline(always)]
    pub fn try_write<S: Simd>(
        &self,
        simd: S,
        urls: &Texts,
        indices: &[usize],
        forms: &mut Texts,
        left: &mut Vec<usize>,
    ) {
        let (mut cuts, mut found) = (Vec::new(), Vec::new());
        let mut is_worth_trying = self.known.count() > 0;
        for group in indices.chunks(GROUP_LEN) {
            if !is_worth_trying {
                left.extend(group);
                continue;
            }
            let left_before = left.len();
            cuts.clear();
            for &index in group {
                match Cut::of(simd, urls.span(index)) {
                    Some(cut) => cuts.push((index, cut, self.known.hash(simd, cut.authority))),
                    None => left.push(index),
                }
            }
            found.clear();
            for &(.., hash) in &cuts {
                found.push(self.known.guess(hash));
            }
            for (&(index, Cut { authority, tail }, _), &slot) in cuts.iter().zip(&found) {
                let is_path = tail.is_empty() | (tail.load(0) == b"/");
                if is_path
                    && is_plain(simd, tail)
                    && let Some(known) = self.known.confirm(simd, authority, slot)
                {
                    forms.set_with(
                        index,
                        #[inline(always)]
                        |out| {
                            out.push_span(simd, self.spelled(known));
                            out.push_lower_case(simd, tail);
                            out.truncate(out.len() - usize::from(tail.len() == 1));
                        },
                    );
                } else {
                    left.push(index);
                }
            }
            // If not, the plain route most likely declined these for their queries.
            is_worth_trying = left.len() - left_before < group.len();
        }
    }

    /// As [`split`], which it asks about each authority once.
    #[inline(always)]
    pub fn split<'a, S: Simd>(
        &'a mut self,
        simd: S,
        url: Span<'a>,
    ) -> Result<Address<'a>, UrlError> {
        let Some(Cut { authority, tail }) = Cut::of(simd, url) else {
            return split(url, &mut self.scratch);
        };
        let hash = self.known.hash(simd, authority);
        let Some(&known) = self.known.confirm(simd, authority, self.known.guess(hash)) else {
            return self.learn(hash, authority.bytes(), url);
        };
        let host = self.spelled(&known).slice(0, known.value.host_len.into());
        Ok(Address { host, port: known.value.port, tail })
    }

    #[inline(always)]
    fn spelled(&self, known: &Entry<Known>) -> Span<'_> {
        let (start, Known { host_len, port_len, .. }) = (known.key().end, known.value);
        self.known
            .texts
            .span(Extent::new(start, start + usize::from(host_len) + usize::from(port_len)))
    }

    fn learn<'a>(
        &'a mut self,
        hash: NameHash,
        authority: &[u8],
        url: Span<'a>,
    ) -> Result<Address<'a>, UrlError> {
        let Self { known, scratch } = self;
        let address @ Address { host, port, .. } = split(url, scratch)?;
        if known.count() == MAX_COUNT {
            known.clear();
        }
        let port_len = port.map_or(0, |port| ":1".len() as u8 + port.max(1).ilog10() as u8);
        known.insert(hash, authority, Known { host_len: host.len() as u8, port_len, port });
        known.texts.extend(host.bytes());
        write_port(port, &mut known.texts);
        Ok(address)
    }
}
