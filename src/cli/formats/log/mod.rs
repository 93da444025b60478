//! Access logs. An entry is a line with a quoted HTTP request in it, or a row of a W3C log.

mod entry;
mod quoted;
mod w3c;

use std::borrow::Cow;

use fearless_simd::dispatch;

use super::lines::LineCutter;
use super::site::put_on_hosts;
use super::top_lines::TopLines;
use super::{Chunk, Column, Cutter, Opening, Request, Splitter};
use crate::bytes::{Buffer, Extent, Span, Texts};
use crate::cli::engine::{Failure, Feed};
use crate::cli::records::{Blanks, Note, Place, Problem, Records};
use crate::cli::terminal::listed;
use crate::rules::{UrlError, trim_bytes};
use entry::{Entry, Name, is_absolute};
use quoted::{QuotedEntry, Stretch};
use w3c::Header;

const BLANK: Problem = Problem::of_url(UrlError::Empty);
const NO_ENTRY: Problem = Problem::new("no access log entry").showing(Place::Record);
const NO_REQUEST: Problem = Problem::new("no request for a page").showing(Place::Record);
const PLUS_AS_SPACE: Note =
    Note::new("path", "IIS writes a space as +, so each + was read as a space in {}");
const FIELDS: &str =
    "a log's fields are url, host, method, path, status, bytes, referrer and agent";

/// Whether `line` holds a quoted request.
pub fn is_entry(line: &[u8]) -> bool {
    QuotedEntry::in_line(Texts::from_iter([line]).span(0)).is_some()
}

pub(super) fn is_log(opening: &mut Opening) -> Result<bool, Failure> {
    // A numbered column asks for the log to be read as a table with no header.
    let has_number =
        opening.request.columns.iter().any(|column| matches!(column, Column::Numbered(_)));
    Ok(!has_number && (is_entry(&opening.first_line) || w3c::has_header(opening)?))
}

pub(super) fn open(opening: &mut Opening) -> Result<Box<dyn Cutter>, Failure> {
    let request = opening.request;
    let chosen = request.columns.iter().find_map(Name::of);
    // After a table, `--column` names a column of that table, and a log need not have it.
    let needs_column = !request.purpose.may_lack_column() && !opening.follows_columns;
    if chosen.is_none() && !request.columns.is_empty() && needs_column {
        let names = listed(request.columns.iter().map(Column::name), " or ");
        return Err(Failure::OfInput(format!("no field {names}; {FIELDS}")));
    }
    let text = chosen.unwrap_or(Name::Url);
    let fields: Vec<_> = request.fields.iter().map(|field| Name::of(&field.column)).collect();
    let w3c = w3c::has_header(opening)?.then(Header::default);
    let missing = missing_fields(
        opening,
        fields.iter().flatten().copied().chain([text]).collect(),
        w3c.clone(),
    )?;
    let refusal = |name| {
        format!(
            "no field {name} in the first 1,000 lines; where their shape makes them plain, {FIELDS}"
        )
    };
    if missing.contains(&text) {
        let column = request.columns.iter().filter(|column| Name::of(column) == Some(text));
        return Err(Failure::OfInput(refusal(listed(column.take(1).map(Column::name), ""))));
    }
    opening
        .find_fields(|column| Name::of(column).filter(|name| !missing.contains(name)), refusal)?;
    Ok(Box::new(LogCutter {
        lines: LineCutter::new(opening),
        entries: Entries { text, fields, w3c },
    }))
}

/// Those of `names` that none of the first entries has. A log with no entries lacks none.
fn missing_fields(
    opening: &mut Opening,
    mut names: Vec<Name>,
    mut w3c: Option<Header>,
) -> Result<Vec<Name>, Failure> {
    names.retain(|&name| name != Name::Url);
    let (mut lines, mut has_entries) = (TopLines::default(), false);
    while !names.is_empty()
        && let Some(line) = lines.next(opening.feed)?
    {
        let line = opening.feed.pending().text.slice(line.start, line.end);
        let mut cross_off = |entry: &dyn Entry| {
            names.retain(|&name| entry.field(name).is_none());
            has_entries = true;
        };
        match &mut w3c {
            Some(header) => header.read(line.bytes()).iter().for_each(|row| cross_off(row)),
            None => QuotedEntry::in_line(line).iter().for_each(|entry| cross_off(entry)),
        }
    }
    Ok(if has_entries { names } else { Vec::new() })
}

struct LogCutter {
    lines: LineCutter,
    /// The splitter of the next chunk.
    entries: Entries,
}

impl Cutter for LogCutter {
    fn cut(&mut self, feed: &mut Feed, chunk: &mut Chunk) -> Result<(), Failure> {
        chunk.splitter = Some(Box::new(self.entries.clone()));
        let (outcome, records) = (self.lines.cut(feed, chunk), &chunk.records);
        if let Some(header) = &mut self.entries.w3c {
            header.follow_all(records.texts.buffer.at(records.bytes), records.line_ends);
        }
        outcome
    }
}

#[derive(Clone)]
struct Entries {
    /// The field that is each record's text, and those that the command named.
    text: Name,
    fields: Vec<Option<Name>>,
    w3c: Option<Header>,
}

impl Splitter for Entries {
    fn split(&mut self, records: &mut Records, request: &Request) {
        records.split_lines(request.level, Blanks::Lines);
        records.wholes.clone_from(&records.texts.extents);
        let Records { texts: Texts { buffer, extents }, fields, outcomes, .. } = records;
        let (mut hosts, mut plus_count) = (vec![Extent::default(); extents.len()], 0);
        fields.iter_mut().for_each(|values| values.clone_from(&hosts));
        let (text, names, unescaped) = (self.text, &self.fields[..], Buffer::default());
        let mut values = Values { text, names, buffer, fields, hosts: &mut hosts, unescaped };
        let mut settle = |index: usize, line: Span, outcome: Option<Result<Extent, &Problem>>| {
            outcome.unwrap_or_else(|| Err(problem_of(line.bytes()))).unwrap_or_else(|problem| {
                outcomes.reject(index, *problem);
                Extent::default()
            })
        };
        if let Some(header) = &mut self.w3c {
            for (index, text) in extents.iter_mut().enumerate() {
                let line = buffer.span(*text);
                let row = header
                    .read(line.bytes())
                    .inspect(|row| plus_count += usize::from(row.has_plus()));
                *text = settle(index, line, row.map(|row| values.add(index, &row)));
            }
        } else {
            // The quotes are found in a separate loop, so that the CPU can work on several lines at
            // once.
            let mut firsts = Vec::with_capacity(extents.len());
            dispatch!(request.level, simd => for &line in &*extents {
                firsts.push(Stretch::first(simd, buffer.span(line)));
            });
            dispatch!(request.level, simd => for (index, (text, first)) in extents.iter_mut().zip(firsts).enumerate() {
                let line = buffer.span(*text);
                *text = match QuotedEntry::find(simd, line, first).map(#[inline(always)] |entry| values.add(index, &entry)) {
                    Some(Ok(text)) => text,
                    outcome => settle(index, line, outcome),
                };
            });
        }
        let unescaped = values.unescaped;
        buffer.extend(&unescaped);
        if matches!(text, Name::Url | Name::Path) {
            records.note(PLUS_AS_SPACE, plus_count);
            if request.site.is_none() || hosts.iter().any(|host| !host.is_empty()) {
                put_on_hosts(request, records, &hosts);
            }
        }
    }
}

/// What is wrong with a line that is no entry.
fn problem_of(line: &[u8]) -> &'static Problem {
    if trim_bytes(line).is_err_and(UrlError::is_blank_line) { &BLANK } else { &NO_ENTRY }
}

/// The fields and hosts of a chunk's records.
struct Values<'a> {
    text: Name,
    names: &'a [Option<Name>],
    buffer: &'a Buffer,
    fields: &'a mut [Vec<Extent>],
    hosts: &'a mut [Extent],
    /// The values whose escapes were undone. They are later appended to the chunk's buffer.
    unescaped: Buffer,
}

impl<'a> Values<'a> {
    /// Keeps an entry's fields and host, and returns its text.
    #[inline(always)]
    fn add(&mut self, index: usize, entry: &impl Entry<'a>) -> Result<Extent, &'static Problem> {
        for (field, name) in self.names.iter().enumerate() {
            if let Some(name) = name
                && let Some(value) = entry.field(*name)
            {
                self.fields[field][index] = self.keep(value);
            }
        }
        if let Some(host) = entry.server() {
            self.hosts[index] = self.keep(host);
        }
        // The usual case has its own branch, so that the compiler makes special code for it.
        let text =
            if self.text == Name::Url { entry.logged(Name::Url) } else { entry.field(self.text) };
        let text = text.ok_or(&BLANK)?;
        match &*text {
            [b'/', ..] => Ok(self.keep(text)),
            // Idle connections, and the server's requests to itself.
            b"" | b"-" | b"*" => Err(&BLANK),
            url if matches!(self.text, Name::Url | Name::Path) && !is_absolute(url) => {
                Err(&NO_REQUEST)
            }
            _ => Ok(self.keep(text)),
        }
    }

    #[inline(always)]
    fn keep(&mut self, value: Cow<[u8]>) -> Extent {
        match value {
            Cow::Borrowed(piece) => self.buffer.extent_of(piece),
            Cow::Owned(text) => {
                let Extent { start, end } = self.unescaped.extend(&text);
                Extent::new(self.buffer.len() + start, self.buffer.len() + end)
            }
        }
    }
}
