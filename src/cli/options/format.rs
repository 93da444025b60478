//! How numbers are printed.

use crate::Format;
use crate::cli::records::Answers;
use crate::number::NumberFormat;

use super::{Choice, one_of};

pub const FORMATS: &[Choice<Format>] = &[
    ("dec", Format::Dec, "Unsigned, for MySQL's BIGINT UNSIGNED and ClickHouse's UInt64"),
    (
        "signed",
        Format::Signed,
        "The same bits as two's complement, for PostgreSQL, SQLite, Spanner and Java",
    ),
    ("hex", Format::Hex, "Lower-case hex digits, padded with zeros"),
    (
        "base62",
        Format::Base62,
        "11 digits of 0-9A-Za-z, for spreadsheets, which round 64-bit numbers",
    ),
];

#[derive(clap::Args)]
pub struct FormatOption {
    /// How to print numbers
    #[arg(short, long, default_value = "dec", value_parser = one_of(FORMATS), help_heading = "Output")]
    pub format: Format,
}

impl FormatOption {
    /// Answers that are numbers `bits` wide.
    pub fn numbers(&self, name: &'static str, bits: u32) -> Answers {
        Answers::numbers(name, NumberFormat { format: self.format, bits })
    }
}
