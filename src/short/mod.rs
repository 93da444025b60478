//! Short codes, and the promise that two different URLs never get the same one.

mod crc32;
mod memory;

use std::fmt;

use fearless_simd::{Level, dispatch};

use crate::bytes::{Buffer, Extent, Texts};
use crate::id::PageId;
use crate::md5::Digest;
use crate::number::{BASE62_DIGITS, BASE62_LEN, base62_digits};
use crate::rules::{Hosts, Reject, UrlError, link_text};
pub use crc32::Crc32;
pub use memory::MemoryStore;

/// CRC codes have at most 6 digits, so a long code never equals one.
const MIN_LONG_CODE_LEN: usize = 8;

/// A short code: up to 11 digits of `0-9A-Za-z`. It prints as those digits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ShortCode {
    /// Least significant first, then zero bytes. Never empty.
    digits: [u8; 16],
}

impl ShortCode {
    #[inline(always)]
    pub(crate) fn of_crc(crc: u32) -> Self {
        let (mut rest, mut digits) = (crc, 0);
        for place in 0..6 {
            let is_needed = rest > 0 || place == 0;
            digits |= (u64::from(BASE62_DIGITS[rest as usize % 62]) * u64::from(is_needed))
                << (8 * place);
            rest /= 62;
        }
        Self { digits: u128::from(digits).to_le_bytes() }
    }

    fn lowest_digits(number: u64, len: usize) -> Self {
        let mut digits = [0; 16];
        digits[..len].copy_from_slice(&base62_digits(number)[..len]);
        Self { digits }
    }

    fn is_long(self) -> bool {
        self.digits[MIN_LONG_CODE_LEN - 1] != 0
    }

    /// The digits.
    #[inline(always)]
    pub fn as_bytes(&self) -> &[u8] {
        &self.digits[..16 - u128::from_le_bytes(self.digits).leading_zeros() as usize / 8]
    }

    /// Appends the digits.
    #[inline(always)]
    pub(crate) fn write(self, out: &mut Buffer) {
        out.push_first(self.digits, self.as_bytes().len());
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
pub fn make_claims(level: Level, urls: &Texts, claims: &mut Vec<Claim>, reject: Reject) {
    let (mut hosts, crc32) = (Hosts::default(), Crc32::default());
    claims.clear();
    dispatch!(level, simd => for index in 0..urls.len() {
        match link_text(simd, urls.span(index), &mut hosts) {
            Ok(link) => {
                let (link, crc) = (urls.buffer.extent_of(link.bytes()), crc32.of(link.bytes()));
                claims.push(Claim { index, link, crc, code: ShortCode::of_crc(crc) });
            }
            Err(error) => reject(index, error),
        }
    });
}

/// A record of which URL holds which code.
pub trait CodeStore {
    type Error;

    /// Gives each claimed code that is free to its first claimant. Returns the claims to codes
    /// that other URLs hold, in any order.
    fn grant(&mut self, claims: &[Claim], urls: &Buffer) -> Result<Vec<Claim>, Self::Error>;
}

/// Gives out the codes of `claims`. For each URL whose CRC-32 code another URL holds, it returns
/// the URL's index and the longer code that it got, if any was free.
pub fn settle_claims<S: CodeStore>(
    store: &mut S,
    claims: &[Claim],
    urls: &Buffer,
) -> Result<Vec<(usize, Option<ShortCode>)>, S::Error> {
    let mut refused = store.grant(claims, urls)?;
    refused.sort_unstable_by_key(|claim| claim.index);
    refused
        .into_iter()
        .map(|claim| Ok((claim.index, grant_long_code(store, claim, urls)?)))
        .collect()
}

/// What a URL may get if another holds its CRC-32 code, in the order tried.
pub fn long_codes(link: &[u8]) -> impl Iterator<Item = ShortCode> + use<> {
    let PageId(hash) = PageId::of(Digest::of(link));
    (MIN_LONG_CODE_LEN..=BASE62_LEN).map(move |len| ShortCode::lowest_digits(hash, len))
}

fn grant_long_code<S: CodeStore>(
    store: &mut S,
    claim: Claim,
    urls: &Buffer,
) -> Result<Option<ShortCode>, S::Error> {
    for code in long_codes(urls.at(claim.link)) {
        if store.grant(&[Claim { code, ..claim }], urls)?.is_empty() {
            return Ok(Some(code));
        }
    }
    Ok(None)
}

/// Gives out short codes, never the same one to two different URLs.
///
/// It remembers every URL that it has seen. A URL gets the CRC-32 of its text in base 62, or a
/// longer code if an earlier URL holds that one.
pub struct Shortener {
    level: Level,
    store: MemoryStore,
}

impl Default for Shortener {
    fn default() -> Self {
        Self { level: Level::new(), store: MemoryStore::default() }
    }
}

impl Shortener {
    /// The code of `url`, which is taken as it is written and not in canonical form.
    pub fn code(&mut self, url: impl AsRef<[u8]>) -> Result<ShortCode, UrlError> {
        let urls = Texts::from_iter([url]);
        let (mut claims, mut outcome) = (Vec::new(), Ok(()));
        make_claims(self.level, &urls, &mut claims, &mut |_, error| outcome = Err(error));
        outcome?;
        let refused = settle_claims(&mut self.store, &claims, &urls.buffer).expect("out of memory");
        refused.first().map_or(Ok(claims[0].code), |(_, code)| code.ok_or(UrlError::CodesTaken))
    }
}
