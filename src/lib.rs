//! Stable 64-bit IDs for web pages.
//!
//! A URL is brought to a canonical form, and its ID is the first 16 hex digits of that form's MD5.
//! IDs never change between releases. They are no defence against someone who wants a collision.
//!
//! # One URL
//!
//! ```
//! let url = "http://domain.com?y=2&x=1";
//! assert_eq!(pageid::canonical(url)?, "domain.com?x=1&y=2");
//!
//! let id = pageid::page_id(url)?;
//! assert_eq!(id.0, 13766650532828456759);
//! assert_eq!(id.format(pageid::Format::Hex), "bf0cf7b8842ea737");
//! # Ok::<(), pageid::UrlError>(())
//! ```
//!
//! # A batch, with rule options
//!
//! ```
//! use pageid::{Identifier, PageRules, Rules, UrlError};
//!
//! let mut rules = PageRules::default();
//! rules.strip_tracking = true;
//! let mut identifier = Identifier::new(&Rules::Page(rules));
//!
//! let ids = identifier.page_ids(["example.com/a", "https://example.com/a?utm_id=1", "/about"]);
//! assert_eq!(ids[0], ids[1]);
//! assert_eq!(ids[2], Err(UrlError::Relative));
//! ```
//!
//! # Short codes
//!
//! ```
//! let mut shortener = pageid::Shortener::default();
//! assert_eq!(shortener.code("https://example.com/share/Kite")?.to_string(), "qGhK3");
//! # Ok::<(), pageid::UrlError>(())
//! ```

pub use canonical::{Base, PageRules, Rules, UrlError};
pub use format::Format;
pub use id::{Identifier, PageId, canonical, page_id};
pub use short::{ShortCode, Shortener};

mod flat_table;
mod id;

// The rest is public for the binary and the tests. It is no part of the API, and changes freely.
#[doc(hidden)]
pub mod canonical;
#[doc(hidden)]
pub mod format;
#[doc(hidden)]
pub mod hash;
#[doc(hidden)]
pub mod input;
#[doc(hidden)]
pub mod keys;
#[doc(hidden)]
pub mod md5;
#[doc(hidden)]
pub mod os;
#[doc(hidden)]
pub mod records;
#[doc(hidden)]
pub mod ring;
#[doc(hidden)]
pub mod seen;
#[doc(hidden)]
pub mod short;
#[doc(hidden)]
pub mod stream;
#[doc(hidden)]
pub mod terminal;
#[doc(hidden)]
pub mod text;
