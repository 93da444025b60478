//! How a command wants its inputs read.

use std::num::NonZeroUsize;

use encoding_rs::Encoding;
use fearless_simd::Level;

use super::Site;
use crate::cli::engine::Pace;
use crate::cli::terminal::quoted;
use crate::rules::{Canonicalizer, Rules};

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum FormatName {
    /// Each whole line, with no checks; for a coprocess
    Lines,
    /// The first http:// or https:// URL in each line
    Text,
    /// The request in each line of a common or combined access log
    Log,
    /// Each <loc> of a sitemap or a sitemap index
    Sitemap,
    /// The cell under --column in a CSV or TSV table
    Csv,
    /// The string under the key --column in JSON Lines
    Jsonl,
}

#[derive(Clone, Debug)]
pub enum Column {
    Named(String),
    /// Counted from 1, in a table with no header.
    Numbered(NonZeroUsize),
}

/// A column that a command reads beside its texts.
#[derive(Clone)]
pub struct ExtraColumn {
    pub column: Column,
    /// If not, an input may lack it, and its values are then empty.
    pub is_needed: bool,
}

impl ExtraColumn {
    pub(super) fn key(&self) -> String {
        match &self.column {
            Column::Named(name) => name.trim().to_owned(),
            Column::Numbered(number) => number.to_string(),
        }
    }

    pub(super) fn shown(&self) -> String {
        quoted(self.key().as_bytes())
    }
}

/// What a command takes the texts for.
#[derive(Clone, Default)]
pub enum Content {
    /// Anything at all, so that no format is detected unless a column is asked for.
    #[default]
    Keys,
    /// URLs, of which every byte counts.
    Links {
        site: Option<Site>,
    },
    Pages {
        site: Option<Site>,
        rules: Rules,
    },
}

impl Content {
    pub fn site(&self) -> Option<&Site> {
        match self {
            Self::Keys => None,
            Self::Links { site } | Self::Pages { site, .. } => site.as_ref(),
        }
    }

    pub fn rules(&self) -> Option<&Rules> {
        if let Self::Pages { rules, .. } = self { Some(rules) } else { None }
    }

    /// The most that reading and the rules add to a text's length.
    pub fn added_len(&self) -> usize {
        let base = self.rules().and_then(Rules::base);
        self.site().map_or(0, Site::len) + base.map_or(0, |base| base.text_len())
    }
}

#[derive(Clone)]
pub struct ReadOptions {
    pub level: Level,
    pub content: Content,
    /// With none, each input's content decides.
    pub from: Option<FormatName>,
    /// Each input takes the first of these that it has.
    pub columns: Vec<Column>,
    /// Whether an input that has none of them is a list.
    pub may_lack_column: bool,
    pub extra_columns: Vec<ExtraColumn>,
    pub delimiter: Option<u8>,
    pub quotes_are_text: bool,
    pub encoding: Option<&'static Encoding>,
    /// The name of the column or member that a record gains.
    pub added_name: Option<String>,
    /// Whether lines are written out again with their own endings.
    pub keeps_endings: bool,
    /// Whether rows and objects are written out again.
    pub prints_rows: bool,
    /// Whether all is read before anything is written, so that an input may be the output too.
    pub may_read_output: bool,
    pub pace: Pace,
}

impl ReadOptions {
    pub fn new(level: Level, content: Content) -> Self {
        Self {
            level,
            content,
            from: None,
            columns: Vec::new(),
            may_lack_column: false,
            extra_columns: Vec::new(),
            delimiter: None,
            quotes_are_text: false,
            encoding: None,
            added_name: None,
            keeps_endings: false,
            prints_rows: false,
            may_read_output: false,
            pace: Pace::default(),
        }
    }

    /// Allows for answers that are up to `len` bytes longer than their records.
    pub fn allow_for(&mut self, len: usize) {
        // It may be in a record's text, in its answer and in the output.
        self.pace.record_cost += 3 * len;
    }

    pub(super) fn column_names(&self) -> impl Iterator<Item = &str> + Clone {
        self.columns.iter().filter_map(|column| match column {
            Column::Named(name) => Some(name.trim()),
            Column::Numbered(_) => None,
        })
    }

    /// The number that makes the added name free: 1 for none, or else 2 for `name_2` and so on.
    pub(super) fn free_name_number(&self, first: usize, is_taken: impl Fn(&str) -> bool) -> usize {
        let is_free = |&number: &usize| !is_taken(&self.numbered_name(number).to_lowercase());
        (first..).find(is_free).expect("names are finite")
    }

    pub(super) fn numbered_name(&self, number: usize) -> String {
        let name = self.added_name.as_deref().unwrap_or_default();
        if number == 1 { name.to_owned() } else { format!("{name}_{number}") }
    }

    /// Whether a cell looks like what the command reads, as a column's name or prose would not.
    pub(super) fn is_data(&self, cell: &[u8]) -> bool {
        let cell = cell.trim_ascii();
        match self.content {
            Content::Keys => cell.iter().any(u8::is_ascii_digit) && !cell.contains(&b' '),
            _ => cell.starts_with(b"/") || self.is_url(cell),
        }
    }

    /// Whether the start of `text` is good under the default rules.
    pub(super) fn is_url(&self, text: &[u8]) -> bool {
        const JUDGED_LEN: usize = 2048;
        let start = String::from_utf8_lossy(&text[..text.len().min(JUDGED_LEN)]);
        Canonicalizer::new(self.level, &Rules::default()).canonical(start.as_bytes()).is_ok()
    }
}
