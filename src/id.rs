//! Page IDs: canonical forms joined to MD5.

use std::cell::RefCell;
use std::fmt;

use crate::canonical::{Canonicalizer, Rules, UrlError};
use crate::format::{Format, NumberFormat};
use crate::md5::{Digest, Md5Batch};
use crate::text::{Buffer, Texts};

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

    /// The ID as `pageid --format` prints it.
    pub fn format(self, format: Format) -> String {
        let mut out = Buffer::default();
        NumberFormat { format, bits: u64::BITS }.write_lines(&[self.0], &mut out);
        String::from_utf8_lossy(out.trim_ascii_end()).into_owned()
    }
}

impl fmt::Display for PageId {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// Gives URLs their canonical forms and IDs under one set of [`Rules`].
///
/// It reuses its memory from call to call, so keep one for each thread.
#[derive(Clone)]
pub struct Identifier {
    canonicalizer: Canonicalizer,
    md5: Md5Batch,
    urls: Texts,
    forms: Texts,
}

impl Default for Identifier {
    fn default() -> Self {
        Self::new(&Rules::default())
    }
}

impl Identifier {
    /// Prepares to apply `rules`.
    pub fn new(rules: &Rules) -> Self {
        Self {
            canonicalizer: Canonicalizer::new(rules),
            md5: Md5Batch::default(),
            urls: Texts::default(),
            forms: Texts::default(),
        }
    }

    /// The canonical form of one URL. It is ASCII under the page rules; the PHP rules pass other
    /// bytes through.
    pub fn canonical(&mut self, url: impl AsRef<[u8]>) -> Result<&[u8], UrlError> {
        self.canonicalizer.canonical(url.as_ref())
    }

    /// The ID of one URL.
    pub fn page_id(&mut self, url: impl AsRef<[u8]>) -> Result<PageId, UrlError> {
        self.canonical(url).map(|form| PageId(Digest::of(form).first_half()))
    }

    /// The ID of each URL, in order. Hashing many at once is several times as fast.
    pub fn page_ids(
        &mut self,
        urls: impl IntoIterator<Item = impl AsRef<[u8]>>,
    ) -> Vec<Result<PageId, UrlError>> {
        let mut urls = urls.into_iter();
        let mut ids = Vec::with_capacity(urls.size_hint().0);
        let mut digests = Vec::new();
        loop {
            self.urls.clear();
            urls.by_ref().take(BATCH_LEN).for_each(|url| self.urls.push(url.as_ref()));
            let first = ids.len();
            ids.resize(first + self.urls.len(), Ok(PageId(0)));
            self.canonicalizer.write_all(&self.urls, &mut self.forms, &mut |index, error| {
                ids[first + index] = Err(error)
            });
            self.md5.digest_all(&self.forms, &mut digests);
            for (id, digest) in ids[first..].iter_mut().zip(&digests) {
                *id = id.map(|_| PageId(digest.first_half()));
            }
            if self.urls.len() < BATCH_LEN {
                return ids;
            }
        }
    }
}

thread_local! {
    /// Making one for each call would cost more than the call.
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
