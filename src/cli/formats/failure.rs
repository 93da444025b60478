//! What can be wrong with an input as a whole.

use std::io;

use crate::bytes::OUT_OF_MEMORY;
use crate::cli::engine::ReadError;
use crate::cli::terminal::quoted;

const MAX_LISTED_NAMES: usize = 40;
const NO_QUOTES: &str = "(to read quotes as text, use --no-quotes)";

/// Why an input cannot be read any further. The run ends.
#[derive(Debug, thiserror::Error)]
pub enum Failure {
    #[error("{0}")]
    Open(io::Error),
    #[error("this input is also the output")]
    AlsoOutput,
    #[error("{0}")]
    Read(#[from] ReadError),
    #[error("{}", if .0.kind() == io::ErrorKind::OutOfMemory { OUT_OF_MEMORY.to_owned() } else { .0.to_string() })]
    Command(io::Error),
    #[error("this is UTF-16 with no byte-order mark; use --encoding utf-16le or utf-16be")]
    Utf16,
    #[error(
        "its columns or its format differ from the first input's, so they cannot share one output"
    )]
    Unlike,

    #[error("an unclosed quote: the row that starts here runs on into later ones {NO_QUOTES}")]
    UnclosedQuote,
    #[error("an unclosed quote, or a row longer than the limit of 16 MiB {NO_QUOTES}")]
    TooLongInQuotes,
    #[error("an unclosed quote in the header or above it {NO_QUOTES}")]
    UnclosedQuoteAtTop,
    #[error("a row at the top has more cells than the limit of 100,000 columns")]
    TooManyColumns,
    #[error("more than the limit of 16 MiB follows the tables of these inputs")]
    TooMuchAfterTables,
    #[error("no column {wanted}; {found}")]
    NoColumn { wanted: String, found: String },
    #[error("this is a table, so choose a column with --column; {found}")]
    NeedsColumn { found: String },

    #[error("no key {wanted} in the first 1,000 lines; {found}")]
    NoKey { wanted: String, found: String },
    #[error("this is JSON Lines, so choose a key with --column; {found}")]
    NeedsKey { found: String },
    #[error("this is JSON, but not one object to a line; `jq -c '.[]'` or `jq -c .` makes it so")]
    NotJsonLines,

    #[error(
        "this is HTML, or XML that is no sitemap; --from text takes the first URL of each line"
    )]
    NotSitemap,
    #[error("the sitemap is cut off")]
    CutOffSitemap,
    #[error("the sitemap is not well-formed: {0}")]
    BadXml(String),
}

impl Failure {
    /// Whether it lies on the line after the last whole record.
    pub fn has_line(&self) -> bool {
        use Failure::{BadXml, CutOffSitemap, Read, TooLongInQuotes, UnclosedQuote};
        matches!(self, Read(_) | UnclosedQuote | TooLongInQuotes | CutOffSitemap | BadXml(_))
    }
}

/// Names of columns or keys, for a message.
pub fn listed(names: impl IntoIterator<Item = impl AsRef<str>>, separator: &str) -> String {
    let mut names = names.into_iter().map(|name| quoted(name.as_ref().as_bytes()));
    let mut shown: Vec<_> = names.by_ref().take(MAX_LISTED_NAMES).collect();
    shown.extend(names.next().map(|_| "...".to_owned()));
    shown.join(separator)
}
