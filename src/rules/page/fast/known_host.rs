//! The route for a host that is not plain, but was met before. Real lists repeat their hosts, and
//! parsing an IP address or an international name takes many times as long as the rest of a URL.

use std::hash::BuildHasher;

use fearless_simd::Simd;
use hashbrown::{DefaultHashBuilder, HashTable};

use super::masks::scheme_len;
use crate::bytes::{Buffer, Extent, Span, WINDOW_LEN};
use crate::rules::UrlError;
use crate::rules::page::split::split;
use crate::rules::page::writer::Address;

/// A table of this many has 65,536 slots. When it is full, all are forgotten.
const MAX_COUNT: usize = 57_000;

/// An authority, and after it in the same buffer, its host in final form.
#[derive(Clone, Copy)]
struct Known {
    start: u32,
    authority_len: u8,
    host_len: u8,
    /// 80, which is never kept, stands for none.
    port: u16,
}

impl Known {
    #[inline(always)]
    fn authority(self) -> Extent {
        Extent::new(self.start as usize, self.start as usize + usize::from(self.authority_len))
    }
}

#[derive(Clone, Default)]
pub struct Hosts {
    known: HashTable<Known>,
    texts: Buffer,
    hasher: DefaultHashBuilder,
    scratch: Buffer,
}

impl Hosts {
    /// As [`split`], which it asks about each authority once.
    #[inline(always)]
    pub fn split<'a, S: Simd>(
        &'a mut self,
        simd: S,
        url: Span<'a>,
    ) -> Result<Address<'a>, UrlError> {
        let rest = url.skip(scheme_len(url.load(0)).min(url.len()));
        let window = rest.window(simd, 0);
        let len = rest.len().min(window.any_of(b"/\\?#").trailing_zeros() as usize);
        // Only after `http://` or `https://` does the authority alone decide.
        if rest.len() == url.len() || !(1..WINDOW_LEN).contains(&len) {
            return split(url, &mut self.scratch);
        }
        let authority = &rest.bytes()[..len];
        let hash = self.hasher.hash_one(authority);
        let Some(found) = self.find(hash, authority) else {
            return self.learn(hash, authority, url);
        };
        let start = found.authority().end;
        let host = self.texts.span(Extent::new(start, start + usize::from(found.host_len)));
        Ok(Address {
            host,
            port: Some(found.port).filter(|&port| port != 80),
            tail: rest.skip(len),
        })
    }

    #[inline]
    fn find(&self, hash: u64, authority: &[u8]) -> Option<Known> {
        self.known.find(hash, |other| self.texts.at(other.authority()) == authority).copied()
    }

    fn learn<'a>(
        &'a mut self,
        hash: u64,
        authority: &[u8],
        url: Span<'a>,
    ) -> Result<Address<'a>, UrlError> {
        let Self { known, texts, hasher, scratch } = self;
        let address = split(url, scratch)?;
        if known.len() == MAX_COUNT {
            known.clear();
            texts.clear();
        }
        let new = Known {
            start: texts.extend(authority).start as u32,
            authority_len: authority.len() as u8,
            host_len: texts.extend(address.host.bytes()).len() as u8,
            port: address.port.unwrap_or(80),
        };
        known.insert_unique(hash, new, |other| hasher.hash_one(texts.at(other.authority())));
        Ok(address)
    }
}
