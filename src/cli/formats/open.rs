//! Choosing an input's format. This is the one place that lists the formats.

use encoding_rs::Encoding;
use fearless_simd::Level;

use super::{Failure, Opened, Records, TableRequest, lines, table};
use crate::cli::engine::{Feed, Origin};

/// How a command wants its inputs read.
#[derive(Clone)]
pub struct ReadOptions {
    pub level: Level,
    pub table: Option<TableRequest>,
    /// The name of the column that a table gains.
    pub added_name: Option<String>,
    pub encoding: Option<&'static Encoding>,
    /// Whether lines are written out again with their own endings. Rows always are.
    pub keeps_endings: bool,
    /// Make chunks of up to this many bytes, of input that has already arrived.
    pub gather_len: usize,
}

impl ReadOptions {
    pub fn new(level: Level) -> Self {
        let (table, added_name, encoding, keeps_endings, gather_len) = Default::default();
        Self { level, table, added_name, encoding, keeps_endings, gather_len }
    }
}

/// Reads as far as it must to know the format. A heading goes to `records`.
pub(super) fn open(
    origin: &Origin,
    feed: &mut Feed,
    options: &ReadOptions,
    records: &mut Records,
) -> Result<Opened, Failure> {
    let bom = feed.skip_bom()?;
    let extension = origin.extension();
    let is_tsv = extension.as_deref() == Some("tsv");
    if let Some(request) = &options.table {
        let opened = table::open(feed, request, is_tsv, options, records)?;
        records.passage.splice(..0, bom.iter().copied());
        return Ok(opened);
    }
    if is_tsv || extension.as_deref() == Some("csv") {
        table::refuse(feed, options.level)?;
    }
    Ok(lines::open(options))
}
