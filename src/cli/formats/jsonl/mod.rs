//! JSON Lines: each object's text is the string under one key, and its answer is one more member.

mod finder;
mod object;
mod scalar;
mod skeleton;

use std::collections::HashSet;
use std::sync::{Mutex, MutexGuard};

use fearless_simd::{Level, Simd, dispatch};

use super::failure::listed;
use super::line_ends::LineEnds;
use super::lines::LineCutter;
use super::outcomes::Blanks;
use super::records::Slot;
use super::{
    Answer, Content, ExtraColumn, Failure, InputFormat, Layout, Opened, Outcome, Problem,
    ReadOptions, Records, Shown,
};
use crate::bytes::{Buffer, Extent, Texts};
use crate::cli::engine::{Feed, Pending, UTF8_BOM};
use crate::cli::json;
use crate::rules::UrlError;
use finder::{Finder, Finding};
use object::keys;

const MAX_TOP_LINES: usize = 1000;
const MAX_TOP_LEN: usize = 16 << 20;
const LISTED_DEPTH: usize = 3;

/// Whether a first line starts an object, or an array of objects or strings.
pub fn is_json(line: &[u8]) -> bool {
    let second = line.get(1..).unwrap_or_default().trim_ascii_start().first();
    matches!(
        (line.first(), second),
        (Some(b'{'), None | Some(b'"' | b'}')) | (Some(b'['), None | Some(b'"' | b'{'))
    )
}

pub fn open(feed: &mut Feed, sample: &[u8], options: &ReadOptions) -> Result<Opened, Failure> {
    if sample.starts_with(b"[") || sample.trim_ascii() == b"{" {
        return Err(Failure::NotJsonLines);
    }
    let (path, first) = choose_key(feed, options.level, options.column_names())?;
    for extra in options.extra_columns.iter().filter(|extra| extra.is_needed) {
        choose_key(feed, options.level, [extra.key().as_str()].into_iter())?;
    }
    let mut format = JsonLines {
        path,
        name_number: 1,
        options: options.clone(),
        spare_finders: Mutex::default(),
    };
    format.name_number = format.name_number(&first);
    Ok(Opened {
        layout: Layout::Objects,
        ..Opened::new(LineCutter::new(options.prints_rows), format)
    })
}

/// The first of the wanted keys that the first object to have any of them has, and that object.
fn choose_key<'a>(
    feed: &mut Feed,
    level: Level,
    mut names: impl Iterator<Item = &'a str> + Clone,
) -> Result<(String, Vec<u8>), Failure> {
    let (mut line_ends, mut start, mut scanned, mut line_count) = (LineEnds::Undecided, 0, 0, 0);
    let mut found = Vec::new();
    while line_count < MAX_TOP_LINES && start < MAX_TOP_LEN {
        let Pending { text, is_whole } = feed.pending();
        let text = text.bytes();
        let ending = line_ends.first_ending(text, scanned, is_whole);
        if ending.is_none() && !is_whole {
            scanned = line_ends.settled_len(text, false);
            if start == 0 {
                feed.read_more(scanned)?;
            } else if !feed.look_further(scanned - start) {
                // Someone is waiting for the answers, and later objects may yet have the key.
                let Some(first) = names.next() else { break };
                return Ok((first.to_owned(), Vec::new()));
            }
            continue;
        }
        let line = trimmed(&text[start..ending.map_or(text.len(), |ending| ending.start)]);
        let lines = Texts::from_iter([line]);
        let is_there = |name: &&str| {
            let findings = Finder::new(level, name, name).find_each(&lines.buffer, &lines.extents);
            findings[0].is_some_and(|found| found.value.is_some())
        };
        if let Some(name) = names.clone().find(is_there) {
            return Ok((name.to_owned(), line.to_vec()));
        }
        if found.is_empty() {
            found = keys(line, LISTED_DEPTH);
        }
        let Some(ending) = ending.filter(|_| found.is_empty() || names.clone().count() > 0) else {
            break;
        };
        (start, scanned, line_count) = (ending.end, ending.end, line_count + 1);
    }
    if feed.pending().text.bytes().trim_ascii().is_empty()
        && let Some(first) = names.next()
    {
        return Ok((first.to_owned(), Vec::new()));
    }
    let found = format!("the keys found are {}", listed(&found, ", "));
    Err(match listed(names, " or ") {
        wanted if wanted.is_empty() => Failure::NeedsKey { found },
        wanted => Failure::NoKey { wanted, found },
    })
}

/// `cat` leaves each file's byte-order mark at the start of a line.
#[inline(always)]
fn trimmed(line: &[u8]) -> &[u8] {
    match line {
        [b'{', .., b'}'] => line,
        _ => line.strip_prefix(UTF8_BOM).unwrap_or(line).trim_ascii(),
    }
}

struct JsonLines {
    path: String,
    /// Of the added name, as the first object decided it.
    name_number: usize,
    options: ReadOptions,
    /// What earlier chunks learned, a set for each thread.
    spare_finders: Mutex<Vec<Vec<Finder>>>,
}

impl JsonLines {
    /// One for the text, and one for each extra column.
    fn new_finders(&self) -> Vec<Finder> {
        let ReadOptions { level, added_name, extra_columns, .. } = &self.options;
        let extras =
            extra_columns.iter().map(ExtraColumn::key).map(|key| Finder::new(*level, &key, &key));
        let stem = added_name.as_deref().unwrap_or_default();
        std::iter::once(Finder::new(*level, &self.path, stem)).chain(extras).collect()
    }

    fn spare_finders(&self) -> MutexGuard<'_, Vec<Vec<Finder>>> {
        self.spare_finders.lock().expect("nothing panics under this lock")
    }

    fn name_number(&self, object: &[u8]) -> usize {
        let taken: HashSet<_> = keys(object, 1).iter().map(|key| key.to_lowercase()).collect();
        self.options.free_name_number(self.name_number, |name| taken.contains(name))
    }

    /// The answer goes before the closing brace.
    #[inline(always)]
    fn slot(&self, buffer: &Buffer, object: Extent, finding: Finding) -> Slot {
        let Some(found) = finding else {
            return Slot { place: Extent::empty_at(object.end), ..Slot::default() };
        };
        let may_have_name = found.has_stem && self.options.added_name.is_some();
        Slot {
            place: Extent::empty_at(object.end - "}".len()),
            separators: (!found.is_empty).into(),
            name_number: if may_have_name {
                self.name_number(buffer.at(object))
            } else {
                self.name_number
            },
        }
    }
}

/// Where the text lies of a JSON string and, if it `takes_numbers`, of a number.
#[inline(always)]
fn value_text<S: Simd>(
    simd: S,
    buffer: &mut Buffer,
    value: Option<Extent>,
    takes_numbers: bool,
) -> Result<Extent, Problem> {
    let value = value.ok_or(UrlError::Empty)?;
    let json = buffer.span(value);
    match json.bytes() {
        [b'"', ..] if !json.has_any(simd, b"\\") => Ok(Extent::new(value.start + 1, value.end - 1)),
        string @ [b'"', ..] => match serde_json::from_slice::<String>(string) {
            Ok(text) => Ok(buffer.extend(text.as_bytes())),
            Err(_) => Err(Problem::NotAString),
        },
        b"null" => Err(UrlError::Empty.into()),
        [b'-' | b'0'..=b'9', ..] if takes_numbers => Ok(value),
        _ => Err(Problem::NotAString),
    }
}

/// A value that is no string or number stays JSON, for the command to refuse.
#[inline(always)]
fn extra_text<S: Simd>(simd: S, buffer: &mut Buffer, finding: Finding) -> Extent {
    let json = finding.and_then(|found| found.value).filter(|&json| buffer.at(json) != b"null");
    value_text(simd, buffer, json, true).unwrap_or(json.unwrap_or_default())
}

impl InputFormat for JsonLines {
    fn split(&self, records: &mut Records) {
        records.split_lines(Blanks::Empty);
        let level = records.level();
        let Records {
            texts: Texts { buffer, extents: texts },
            wholes,
            slots,
            outcomes,
            extras,
            ..
        } = records;
        wholes.clone_from(texts);
        // Each text is the line's object until it is the value in that.
        texts.iter_mut().for_each(|text| *text = buffer.extent_of(trimmed(buffer.at(*text))));

        let spare = self.spare_finders().pop();
        let mut finders = spare.unwrap_or_else(|| self.new_finders());
        let (finder, extra_finders) = finders.split_first_mut().expect("the text has one");
        for finder in extra_finders {
            let mut values = Vec::with_capacity(texts.len());
            let findings = finder.find_each(buffer, texts);
            dispatch!(level, simd => for finding in findings {
                values.push(extra_text(simd, buffer, finding));
            });
            extras.push(values);
        }
        let findings = finder.find_each(buffer, texts);
        self.spare_finders().push(finders);

        let takes_numbers = matches!(self.options.content, Content::Keys);
        dispatch!(level, simd => for (index, (text, finding)) in texts.iter_mut().zip(findings).enumerate() {
            slots.push(self.slot(buffer, *text, finding));
            let value = match finding {
                Some(found) => value_text(simd, buffer, found.value, takes_numbers),
                None if text.is_empty() => Err(UrlError::Empty.into()),
                None => Err(Problem::NotJson),
            };
            *text = value.unwrap_or_else(|problem| {
                outcomes.reject(index, problem);
                Extent::empty_at(text.start)
            });
        });
    }

    fn write_answers(&self, shown: Shown, answer: &mut Answer, out: &mut Buffer) {
        let (records, is_number) = (shown.records, answer.format.is_some());
        let answers = answer.spelled(records.level());
        let member_start = |number| json::member_start(&self.options.numbered_name(number));
        let usual_start = Texts::from_iter([member_start(self.name_number)]);
        dispatch!(records.level(), simd => records.write_around_slots(simd, &shown, out, #[inline(always)] |index, outcome, slot, out| {
            // An empty object needs no comma.
            let skipped = 1 - slot.separators;
            match slot.name_number {
                0 => return,
                usual if usual == self.name_number => out.push_span(simd, usual_start.span(0).skip(skipped)),
                other => _ = out.extend(&member_start(other).as_bytes()[skipped..]),
            }
            match outcome {
                Outcome::Good => json::write_answer(simd, answers.span(index), is_number, out),
                _ => out.push_first(*b"null", 4),
            }
        }));
    }
}
