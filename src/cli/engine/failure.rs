//! What can be wrong with an input as a whole.

use std::io;

use crate::bytes::OUT_OF_MEMORY;

/// Why an input cannot be read any further. The run ends with status 2.
#[derive(Debug, thiserror::Error)]
pub enum Failure {
    #[error("{0}")]
    Read(#[from] io::Error),
    #[error("a line or row is longer than the limit of 16 MiB")]
    TooLong,
    /// A fault that lies just after the last whole record, so its message gets a line number.
    #[error("{0}")]
    AtLine(String),
    /// A fault that belongs to no line.
    #[error("{0}")]
    OfInput(String),
}

impl Failure {
    pub fn of_input(error: io::Error) -> Self {
        let is_memory = error.kind() == io::ErrorKind::OutOfMemory;
        Self::OfInput(if is_memory { OUT_OF_MEMORY.to_owned() } else { error.to_string() })
    }
}
