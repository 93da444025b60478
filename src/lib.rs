//! Stable 64-bit IDs for web pages.
//!
//! A URL is brought to a canonical form, and its ID is the first 16 hex digits of that form's MD5.
//! IDs never change between releases. They are no defence against someone who wants a collision.
//!
//! The default feature `cli` builds the binary. Turn it off to depend on the library alone, which
//! also builds for WebAssembly.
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

// Some of the core serves only the commands. The default build still reports code that nothing
// uses.
#![cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports))]

mod bytes;
#[cfg(feature = "cli")]
mod cli;
mod id;
mod md5;
mod number;
mod rules;
mod short;
mod stores;

pub use id::{Identifier, PageId, ParseIdError, canonical, page_id};
pub use number::Format;
pub use rules::{Base, PageRules, Rules, RulesConflict, RulesFileError, UrlError};
pub use short::{ShortCode, Shortener};

#[cfg(feature = "cli")]
#[doc(hidden)]
pub use cli::main as run_command_line;

// Property tests and fuzz targets look inside, to choose the back end and the size of each read.
#[cfg(any(test, fuzzing))]
extern crate self as pageid;
#[cfg(all(feature = "cli", any(test, fuzzing)))]
#[path = "../tests/checks/mod.rs"]
#[allow(missing_docs)]
pub mod checks;
#[cfg(all(feature = "cli", test))]
#[path = "../tests/properties/mod.rs"]
mod properties;
