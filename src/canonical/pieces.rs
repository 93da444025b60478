//! A URL and its canonical form cut into named pieces, to show a person what the rules did.

use super::split::{Written, cut_tail};
use super::{Rules, php, trim_bytes};

/// The pieces of a URL, without their delimiters.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Pieces<'a> {
    pub scheme: Option<&'a [u8]>,
    pub credentials: Option<&'a [u8]>,
    pub host: &'a [u8],
    pub port: Option<&'a [u8]>,
    pub path: &'a [u8],
    pub query: Option<&'a [u8]>,
    pub fragment: Option<&'a [u8]>,
}

impl<'a> Pieces<'a> {
    /// The pieces of a good `url` as given, and as its `canonical` form keeps them.
    pub fn given_and_kept(rules: &Rules, url: &'a [u8], canonical: &'a [u8]) -> (Self, Self) {
        match rules {
            Rules::Page(rules) => {
                let url = trim_bytes(url).map_or(url, str::as_bytes);
                let written = Written::cut(url);
                let is_relative = written.is_bare && rules.base.is_some();
                let given = if is_relative { Self::of_tail(url) } else { Self::of(&written) };
                (given, Self::of(&Written::cut_bare(canonical)))
            }
            // The recipe keeps the length of the host and of the path.
            Rules::Php => {
                let given = php::cut(url).unwrap_or_default();
                let (host, tail) = canonical.split_at(given.host.len());
                (given, Self { host, ..Self::of_tail(tail) })
            }
        }
    }

    pub(super) fn of_tail(tail: &'a [u8]) -> Self {
        let (path, query, fragment) = cut_tail(tail);
        Self { path, query, fragment, ..Self::default() }
    }

    fn of(&Written { scheme, credentials, host, port, tail, .. }: &Written<'a>) -> Self {
        Self { scheme, credentials, host, port, ..Self::of_tail(tail) }
    }

    /// Each piece under its name, with an empty text for one that is absent.
    pub fn named(&self) -> [(&'static str, &'a [u8]); 7] {
        [
            ("scheme", self.scheme),
            ("user", self.credentials),
            ("host", Some(self.host)),
            ("port", self.port),
            ("path", Some(self.path)),
            ("query", self.query),
            ("fragment", self.fragment),
        ]
        .map(|(name, text)| (name, text.unwrap_or_default()))
    }
}
