//! What can be wrong with an input as a whole.

use std::io;

use crate::cli::engine::ReadError;

/// Why an input cannot be read any further. The run ends.
#[derive(Debug, thiserror::Error)]
pub enum Failure {
    #[error("{0}")]
    Open(io::Error),
    #[error("{0}")]
    Read(#[from] ReadError),
    #[error("an unclosed quote: the row that starts here runs on into later ones")]
    UnclosedQuote,
    #[error("an unclosed quote, or a row longer than the limit of 16 MiB")]
    TooLongInQuotes,
    #[error("an unclosed quote in the header or above it")]
    UnclosedQuoteAtTop,
    #[error("no column {wanted}; {found}")]
    NoColumn { wanted: String, found: String },
    #[error("this is a table, so choose a column with --column; {found}")]
    NeedsColumn { found: String },
}

impl Failure {
    /// Whether it lies on the line after the last whole record.
    pub fn has_line(&self) -> bool {
        matches!(self, Self::Read(_) | Self::UnclosedQuote | Self::TooLongInQuotes)
    }
}
