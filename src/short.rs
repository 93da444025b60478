//! Short codes, and the promise that two different URLs never get the same one.

use std::convert::Infallible;
use std::fmt;

use fearless_simd::{Level, dispatch};
use hashbrown::HashMap;
use hashbrown::hash_map::Entry;

use crate::canonical::{Reject, UrlError, link_text};
use crate::format::{BASE62_LEN, base62_digits};
use crate::hash::Crc32;
use crate::md5::Digest;
use crate::text::{Buffer, Extent, Texts};

/// CRC codes have at most 6 digits, so the two kinds never meet.
const MIN_LONG_CODE_LEN: usize = 8;

/// A short code: up to 11 digits of `0-9A-Za-z`. It prints as those digits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ShortCode {
    /// Least significant first, and zero bytes after the last.
    digits: [u8; BASE62_LEN],
    len: u8,
}

impl ShortCode {
    #[inline(always)]
    fn lowest_digits(number: u64, len: usize) -> Self {
        let mut digits = base62_digits(number);
        for (place, digit) in digits.iter_mut().enumerate() {
            *digit = if place < len { *digit } else { 0 };
        }
        Self { digits, len: len as u8 }
    }

    /// Orders codes as their texts are ordered, as far as the eighth digit.
    pub(crate) fn sort_key(&self) -> u64 {
        u64::from_be_bytes(*self.digits.first_chunk().expect("there are 11 places"))
    }

    /// The digits.
    pub fn as_bytes(&self) -> &[u8] {
        &self.digits[..self.len.into()]
    }
}

impl fmt::Display for ShortCode {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(&String::from_utf8_lossy(self.as_bytes()))
    }
}

/// A URL's request for a code.
#[derive(Clone, Copy, Debug)]
pub struct Claim {
    /// The URL's place in its list.
    pub index: usize,
    /// The trimmed URL, in the list's buffer.
    pub link: Extent,
    pub crc: u32,
    pub code: ShortCode,
}

/// Replaces `claims` with each good URL's claim to its CRC-32 code.
pub fn make_claims(urls: &Texts, claims: &mut Vec<Claim>, reject: Reject) {
    let (mut scratch, crc32) = (Buffer::default(), Crc32::default());
    claims.clear();
    dispatch!(Level::new(), simd => for index in 0..urls.len() {
        match link_text(simd, urls.span(index), &mut scratch) {
            Ok(link) => {
                let crc = crc32.of(link.bytes());
                let len = 1 + (1..6).filter(|&power| crc >= 62_u32.pow(power)).count();
                let code = ShortCode::lowest_digits(crc.into(), len);
                claims.push(Claim { index, link: urls.buffer.extent_of(link.bytes()), crc, code });
            }
            Err(error) => reject(index, error),
        }
    });
}

/// A record of which URL holds which code.
pub trait CodeStore {
    type Error;

    /// Gives the claimed code to `link` if it is free, and returns whether `link` holds it.
    fn grant(&mut self, claim: &Claim, link: &[u8]) -> Result<bool, Self::Error>;
}

/// Settles `claims`, and returns those whose CRC-32 code another URL holds, by index, each with the
/// longer code that it got, if any was free.
///
/// `claims` may be in any order that keeps equal codes in input order.
pub fn settle_claims<S: CodeStore>(
    store: &mut S,
    claims: &[Claim],
    urls: &Buffer,
) -> Result<Vec<(usize, Option<ShortCode>)>, S::Error> {
    let mut refused = Vec::new();
    for claim in claims {
        if !store.grant(claim, urls.at(claim.link))? {
            refused.push(claim);
        }
    }
    refused.sort_unstable_by_key(|claim| claim.index);
    refused
        .iter()
        .map(|claim| Ok((claim.index, grant_long_code(store, claim, urls.at(claim.link))?)))
        .collect()
}

fn grant_long_code<S: CodeStore>(
    store: &mut S,
    claim: &Claim,
    link: &[u8],
) -> Result<Option<ShortCode>, S::Error> {
    let hash = Digest::of(link).first_half();
    for len in MIN_LONG_CODE_LEN..=BASE62_LEN {
        let code = ShortCode::lowest_digits(hash, len);
        if store.grant(&Claim { code, ..*claim }, link)? {
            return Ok(Some(code));
        }
    }
    Ok(None)
}

/// The codes given in one run. It keeps whole URLs, since any digest of them could be forged.
#[derive(Default)]
pub struct MemoryStore {
    links: Texts,
    /// The holder of each code, as an index into `links`. Small entries keep this table fast.
    crc_codes: HashMap<u32, u32>,
    long_codes: HashMap<ShortCode, Vec<u8>>,
}

impl CodeStore for MemoryStore {
    type Error = Infallible;

    #[inline(always)]
    fn grant(&mut self, claim: &Claim, link: &[u8]) -> Result<bool, Infallible> {
        if claim.code.as_bytes().len() >= MIN_LONG_CODE_LEN {
            return Ok(self.long_codes.entry(claim.code).or_insert_with(|| link.to_vec()) == link);
        }
        Ok(match self.crc_codes.entry(claim.crc) {
            Entry::Occupied(holder) => self.links[*holder.get() as usize] == *link,
            Entry::Vacant(free) => {
                // There is at most one link for each 32-bit CRC, so the index fits.
                free.insert(self.links.len() as u32);
                self.links.push(link);
                true
            }
        })
    }
}

/// Gives out short codes, never the same one to two different URLs.
///
/// It remembers every URL that it has seen. A URL gets the CRC-32 of its text in base 62, or a
/// longer code if an earlier URL holds that one.
#[derive(Default)]
pub struct Shortener {
    store: MemoryStore,
}

impl Shortener {
    /// The code of `url`, which is taken as it is written and not in canonical form.
    pub fn code(&mut self, url: impl AsRef<[u8]>) -> Result<ShortCode, UrlError> {
        let urls = Texts::from_iter([url]);
        let (mut claims, mut outcome) = (Vec::new(), Ok(()));
        make_claims(&urls, &mut claims, &mut |_, error| outcome = Err(error));
        outcome?;
        let Ok(refused) = settle_claims(&mut self.store, &claims, &urls.buffer);
        refused.first().map_or(Ok(claims[0].code), |(_, code)| code.ok_or(UrlError::CodesTaken))
    }
}
