//! Page IDs, which are the MD5 of canonical forms.

use std::cell::RefCell;
use std::fmt;
use std::str::FromStr;

use fearless_simd::Level;

use crate::bytes::Texts;
use crate::md5::{Digest, Md5Batch};
use crate::number::{BASE62_DIGITS, Format, NumberFormat};
use crate::rules::{Canonicalizer, Reject, Rules, UrlError};

/// Enough URLs to fill the vector lanes many times over, and few enough to stay in cache.
const BATCH_LEN: usize = 1024;

/// A page's ID: the first 16 hex digits of the MD5 of its canonical form. It prints in decimal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PageId(pub u64);

impl PageId {
    /// The same bits as two's complement, for databases that have no unsigned type.
    pub fn signed(self) -> i64 {
        self.0.cast_signed()
    }

    /// The ID as text.
    pub fn format(self, format: Format) -> String {
        NumberFormat { format, bits: u64::BITS }.text(self.0)
    }

    /// Reads an ID as [`format`](Self::format) writes it. Hex may be in either case.
    ///
    /// ```
    /// use pageid::{Format, PageId};
    ///
    /// assert_eq!(PageId::parse("bf0cf7b8842ea737", Format::Hex), "13766650532828456759".parse());
    /// assert!(PageId::parse("bf0cf7b8", Format::Hex).is_err());
    /// ```
    pub fn parse(text: &str, format: Format) -> Result<Self, ParseIdError> {
        let number = match format {
            Format::Dec => text.parse().ok(),
            Format::Signed => text.parse().map(i64::cast_unsigned).ok(),
            Format::Hex => u64::from_str_radix(text, 16).ok(),
            Format::Base62 => text.bytes().try_fold(0_u64, |number, digit| {
                let value = BASE62_DIGITS.iter().position(|&known| known == digit)?;
                number.checked_mul(62)?.checked_add(value as u64)
            }),
        };
        // A text that has lost or gained digits must not pass for another ID.
        let is_exact = |id: &Self| id.format(format).eq_ignore_ascii_case(text);
        number.map(Self).filter(is_exact).ok_or(ParseIdError(format))
    }

    #[inline(always)]
    pub(crate) fn of(digest: Digest) -> Self {
        Self((u128::from_be_bytes(digest.0) >> 64) as u64)
    }
}

impl fmt::Display for PageId {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// Reads unsigned decimal. For the other formats, use [`PageId::parse`].
impl FromStr for PageId {
    type Err = ParseIdError;

    fn from_str(text: &str) -> Result<Self, ParseIdError> {
        Self::parse(text, Format::Dec)
    }
}

/// The text is not an ID in the format that it was read in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("not a page ID in the format {0:?}")]
pub struct ParseIdError(Format);

/// The one route from URLs to digests, for the library and the commands alike.
#[derive(Clone)]
pub struct Digester {
    pub canonicalizer: Canonicalizer,
    md5: Md5Batch,
}

impl Digester {
    pub fn new(level: Level, rules: &Rules) -> Self {
        Self { canonicalizer: Canonicalizer::new(level, rules), md5: Md5Batch::new(level) }
    }

    /// Replaces `forms` and `digests` with those of each URL. For a bad URL they mean nothing.
    pub fn digest_all(
        &mut self,
        urls: &Texts,
        forms: &mut Texts,
        digests: &mut Vec<Digest>,
        reject: Reject,
    ) {
        self.canonicalizer.write_all(urls, forms, reject);
        self.md5.digest_all(forms, digests);
    }
}

/// Gives URLs their canonical forms and IDs under one set of [`Rules`].
///
/// It reuses its memory from call to call, so keep one for each thread.
#[derive(Clone)]
pub struct Identifier {
    digester: Digester,
    urls: Texts,
    forms: Texts,
    digests: Vec<Digest>,
}

impl Default for Identifier {
    fn default() -> Self {
        Self::new(&Rules::default())
    }
}

impl Identifier {
    /// Prepares to apply `rules`.
    pub fn new(rules: &Rules) -> Self {
        Self::at_level(Level::new(), rules)
    }

    pub(crate) fn at_level(level: Level, rules: &Rules) -> Self {
        let (urls, forms, digests) = Default::default();
        Self { digester: Digester::new(level, rules), urls, forms, digests }
    }

    /// The canonical form of one URL. It is ASCII under the page rules; the PHP rules pass other
    /// bytes through.
    pub fn canonical(&mut self, url: impl AsRef<[u8]>) -> Result<&[u8], UrlError> {
        self.digester.canonicalizer.canonical(url.as_ref())
    }

    /// The ID of one URL.
    pub fn page_id(&mut self, url: impl AsRef<[u8]>) -> Result<PageId, UrlError> {
        let mut outcome = Ok(());
        self.urls.set_one(url.as_ref());
        self.digest_urls(&mut |_, error| outcome = Err(error));
        outcome.map(|()| PageId::of(self.digests[0]))
    }

    /// The ID of each URL, in order. Hashing many at once is several times as fast.
    pub fn page_ids(
        &mut self,
        urls: impl IntoIterator<Item = impl AsRef<[u8]>>,
    ) -> Vec<Result<PageId, UrlError>> {
        let mut urls = urls.into_iter();
        let (mut ids, mut errors) = (Vec::with_capacity(urls.size_hint().0), Vec::new());
        loop {
            self.urls.clear();
            urls.by_ref().take(BATCH_LEN).for_each(|url| self.urls.push(url.as_ref()));
            let first = ids.len();
            self.digest_urls(&mut |index, error| errors.push((first + index, error)));
            ids.extend(self.digests.iter().map(|&digest| Ok(PageId::of(digest))));
            errors.drain(..).for_each(|(index, error)| ids[index] = Err(error));
            if self.urls.len() < BATCH_LEN {
                return ids;
            }
        }
    }

    fn digest_urls(&mut self, reject: Reject) {
        self.digester.digest_all(&self.urls, &mut self.forms, &mut self.digests, reject);
    }
}

thread_local! {
    /// Kept for each thread, since making an identifier costs more than using it once.
    static DEFAULT: RefCell<Identifier> = RefCell::default();
}

/// The ID of `url` under the default rules.
pub fn page_id(url: impl AsRef<[u8]>) -> Result<PageId, UrlError> {
    let url = url.as_ref();
    DEFAULT.with_borrow_mut(|identifier| identifier.page_id(url))
}

/// The canonical form of `url` under the default rules.
pub fn canonical(url: impl AsRef<[u8]>) -> Result<String, UrlError> {
    let url = url.as_ref();
    DEFAULT.with_borrow_mut(|identifier| {
        Ok(String::from_utf8_lossy(identifier.canonical(url)?).into_owned())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_format_is_read_back_and_nothing_else_is() {
        let mut rng = fastrand::Rng::with_seed(1);
        let numbers = (0..64).map(|shift| rng.u64(..) >> shift).chain([0, 1 << 63, u64::MAX]);
        for id in numbers.map(PageId) {
            for format in [Format::Dec, Format::Signed, Format::Hex, Format::Base62] {
                assert_eq!(PageId::parse(&id.format(format), format), Ok(id));
            }
        }
        for (text, format) in [
            ("", Format::Base62),
            ("-1", Format::Dec),
            ("18446744073709551616", Format::Dec),
            ("9223372036854775808", Format::Signed),
            ("+f0cf7b8842ea737", Format::Hex),
            ("zzzzzzzzzzz", Format::Base62),
            ("qGhK3", Format::Base62),
        ] {
            assert_eq!(PageId::parse(text, format), Err(ParseIdError(format)), "{text}");
        }
    }
}
