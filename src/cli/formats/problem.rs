//! What can be wrong with one record.

use crate::cli::terminal::quoted;
use crate::rules::UrlError;

/// Why a record is bad. The run goes on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Problem {
    #[error(transparent)]
    Url(#[from] UrlError),
    #[error("no whole number")]
    NotANumber,
    #[error("a negative number")]
    Negative,
    #[error("a number wider than {0} bits")]
    TooWide(u8),
    #[error("bytes that are not in the input's encoding")]
    Undecodable,
    #[error("more cells than the table has columns")]
    ExtraCells,
    #[error("an unknown code")]
    UnknownCode,
    #[error("a code that could not be looked up")]
    LookupFailed,
}

impl Problem {
    /// Whether it lies in the record's text, and not in the record around that.
    pub fn is_in_text(self) -> bool {
        self != Self::ExtraCells
    }

    /// The problem, the value that has it, and a way out.
    pub fn message(self, text: &[u8]) -> String {
        format!("{self} in {}{}", quoted(text), self.hint(text))
    }

    /// A way out, with a space before it, or nothing.
    pub fn hint(self, text: &[u8]) -> &'static str {
        use UrlError::{Credentials, Host, NoHost, NotUtf8, NotWebLink, Nul, Port, Relative, Tab};
        let looks_like_row = || text.iter().any(|byte| b",;|\t".contains(byte));
        match self {
            Self::Url(Relative) => " (use --base for relative links)",
            Self::Url(Tab | Credentials | Host | NoHost | Port) if looks_like_row() => {
                " (use --column for tables)"
            }
            Self::Url(NotUtf8) | Self::Undecodable => {
                " (name the encoding with --encoding, such as windows-1252)"
            }
            Self::Url(Nul) => " (for UTF-16 without a byte-order mark, use --encoding utf-16le)",
            Self::Url(NotWebLink) => " (a short link must lead to a web page)",
            Self::ExtraCells => " (quote a cell that holds the delimiter)",
            _ => "",
        }
    }
}
