//! The list of input formats, and how one is chosen.
//!
//! A format has two halves. Its [`Cutter`] goes through an input in order and cuts it into chunks.
//! Its [`Splitter`] finds the records in one chunk, on any thread.

mod chunk;
mod conditions;
mod entities;
mod jsonl;
mod lines;
mod list;
mod log;
mod opening;
mod reader;
mod request;
mod site;
mod sitemap;
mod slots;
mod table;
mod text;
mod top_lines;

use super::engine::Failure;
pub use chunk::Chunk;
use chunk::{Cutter, Splitter};
pub use conditions::Test;
pub use list::with_spaces_replaced;
use opening::{Layout, Opening};
pub use reader::{Inputs, Reader};
pub use request::{Column, Content, Purpose, Request};
pub use site::Site;
pub use table::{is_delimiter, write_cell};

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum FormatName {
    /// Each whole line, with no checks; for a coprocess
    Lines,
    /// The first http:// or https:// URL in each line
    Text,
    /// Every http:// or https:// URL in a text
    Urls,
    /// The request in each line of an access log, or the field --column
    Log,
    /// Each <loc> of a sitemap or a sitemap index
    Sitemap,
    /// The cell under --column in a CSV or TSV table
    Csv,
    /// The string under the key --column in JSON Lines
    Jsonl,
}

/// Reads as far as it must to know the format, and the header if there is one.
fn open(opening: &mut Opening) -> Result<Box<dyn Cutter>, Failure> {
    let request = opening.request;
    let format = match request.format() {
        named @ Some(_) => named,
        None if sitemap::is_xml(&opening.first_line) => Some(FormatName::Sitemap),
        None if jsonl::is_json(&opening.first_line) => Some(FormatName::Jsonl),
        None if log::is_log(opening)? => Some(FormatName::Log),
        None => (!request.columns.is_empty()).then_some(FormatName::Csv),
    };
    match format {
        Some(FormatName::Lines) => lines::open(opening),
        Some(FormatName::Text) => text::open_first_urls(opening),
        Some(FormatName::Urls) => text::open_all_urls(opening),
        Some(FormatName::Log) => log::open(opening),
        Some(FormatName::Sitemap) => sitemap::open(opening),
        Some(FormatName::Jsonl) => jsonl::open(opening),
        Some(FormatName::Csv) => table::open(opening)?.map_or_else(|| list::open(opening), Ok),
        None => list::open(opening),
    }
}
