//! How a command wants its inputs read.

use std::borrow::Cow;
use std::num::NonZeroUsize;

use encoding_rs::Encoding;
use fearless_simd::Level;

use super::conditions::Condition;
use super::{FormatName, Site, Test};
use crate::cli::engine::Pace;
use crate::rules::{Base, Rules};

/// A table's column, an object's key, or a field of a log entry.
#[derive(Clone, Debug, PartialEq)]
pub enum Column {
    Named(String),
    /// Counted from 1, in a table with no header.
    Numbered(NonZeroUsize),
}

impl Column {
    pub fn name(&self) -> Cow<'_, str> {
        match self {
            Self::Named(name) => name.trim().into(),
            Self::Numbered(number) => number.to_string().into(),
        }
    }
}

/// A value that a command reads beside each record's text.
#[derive(Clone)]
pub struct Field {
    pub column: Column,
    /// Whether every input must have it. In an input that lacks it, its values are empty.
    pub is_needed: bool,
}

/// What a command takes the texts for.
#[derive(Clone)]
pub enum Content {
    /// Any text at all. No format is detected, unless a column is asked for.
    Keys,
    /// URLs to shorten, which are taken as they are written.
    Links,
    Pages(Rules),
}

/// What a command does with the records.
#[derive(Clone, PartialEq)]
pub enum Purpose {
    /// Prints each answer. A row or an object gains it under this name.
    Answer(String),
    AnswerWithInput,
    AnswerAsJson,
    /// Prints some of the records as they are.
    Filter,
    /// Prints only a summary.
    Summarize,
    /// Counts pages, which the entries of a sitemap index are not.
    Count,
    /// Counts pages in files that need not have the same columns.
    Compare,
    /// Remembers pages as seen. The file need not have the columns, and may also be the output.
    Exclude,
}

impl Purpose {
    /// Whether the output holds the input's own rows, with their line endings.
    pub(super) fn prints_rows(&self) -> bool {
        matches!(self, Self::Answer(_) | Self::Filter)
    }

    /// Whether an input that has none of the columns is read as if none had been named.
    pub(super) fn may_lack_column(&self) -> bool {
        matches!(self, Self::Compare | Self::Exclude)
    }
}

#[derive(Clone)]
pub struct Request {
    pub level: Level,
    pub content: Content,
    pub purpose: Purpose,
    pub site: Option<Site>,
    /// The format that `--from` named. Without one, each input's content decides.
    pub from: Option<FormatName>,
    /// Each input takes its texts from the first of these that it has.
    pub columns: Vec<Column>,
    pub fields: Vec<Field>,
    /// A record that fails any of these is left out.
    pub conditions: Vec<Condition>,
    /// The index of the field that has the host of each path.
    pub host_field: Option<usize>,
    pub delimiter: Option<u8>,
    pub quotes_are_text: bool,
    pub encoding: Option<&'static Encoding>,
    /// Whether texts may be printed as JSON.
    pub needs_utf8: bool,
    /// Whether blank and bad records are left out, and are no error.
    pub skips_invalid: bool,
    pub pace: Pace,
}

impl Request {
    pub fn new(level: Level, content: Content, site: Option<Site>) -> Self {
        let mut request = Self {
            level,
            content,
            site,
            from: None,
            columns: Vec::new(),
            fields: Vec::new(),
            conditions: Vec::new(),
            host_field: None,
            delimiter: None,
            quotes_are_text: false,
            encoding: None,
            needs_utf8: false,
            skips_invalid: false,
            pace: Pace::default(),
            purpose: Purpose::Summarize,
        };
        let site_len = request.site.as_ref().map_or(0, Site::len);
        request.allow_for(site_len + request.base().map_or(0, Base::text_len));
        request
    }

    pub fn set_purpose(&mut self, purpose: Purpose) {
        (self.needs_utf8, self.purpose) = (purpose == Purpose::AnswerAsJson, purpose);
        self.allow_for(self.added_name().map_or(0, str::len));
    }

    /// Allows for answers that are up to `len` bytes longer than their records.
    pub fn allow_for(&mut self, len: usize) {
        // The extra bytes may be held three times: in a record's text, in its answer and in the
        // output.
        self.pace.record_cost += 3 * len;
    }

    /// Asks for a field, and returns its index among the records' fields.
    pub fn add_field(&mut self, column: Column, is_needed: bool) -> usize {
        self.pace.record_cost += 16;
        self.fields.push(Field { column, is_needed });
        self.fields.len() - 1
    }

    /// Call this after `set_purpose`, because `compare` lets some of its inputs lack the field.
    pub fn add_condition(&mut self, column: Column, test: Test, is_negated: bool) {
        let field = self.add_field(column, !self.purpose.may_lack_column());
        self.conditions.push(Condition { field, test, is_negated });
    }

    pub fn add_host_field(&mut self, column: Column) {
        self.host_field = Some(self.add_field(column, !self.purpose.may_lack_column()));
    }

    pub fn rules(&self) -> Option<&Rules> {
        if let Content::Pages(rules) = &self.content { Some(rules) } else { None }
    }

    pub fn base(&self) -> Option<&Base> {
        self.rules()?.base()
    }

    pub(super) fn reads_keys(&self) -> bool {
        matches!(self.content, Content::Keys)
    }

    /// The format, unless the content is to decide.
    pub(super) fn format(&self) -> Option<FormatName> {
        self.from.or((self.reads_keys() && self.columns.is_empty()).then_some(FormatName::Lines))
    }

    pub(super) fn column_names(&self) -> impl Iterator<Item = &str> + Clone {
        self.columns.iter().filter_map(|column| match column {
            Column::Named(name) => Some(name.trim()),
            Column::Numbered(_) => None,
        })
    }

    pub(super) fn added_name(&self) -> Option<&str> {
        if let Purpose::Answer(name) = &self.purpose { Some(name) } else { None }
    }

    /// Whether `text` is a URL or a path, as a column's name or a title would not be.
    pub(super) fn is_url(&self, text: &[u8]) -> bool {
        const JUDGED_LEN: usize = 2048;
        let start = String::from_utf8_lossy(&text[..text.len().min(JUDGED_LEN)]);
        let takes_relative = self.base().is_some() || self.rules() == Some(&Rules::Php);
        start.trim_start_matches([' ', '"']).starts_with('/')
            || (takes_relative && start.contains(['/', '.', '?']) && !start.contains(' '))
            || crate::canonical(&*start).is_ok()
    }
}
