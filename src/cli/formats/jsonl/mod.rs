//! JSON Lines. The text of each object is the string under one key, and the answer is added as a
//! member.

mod finder;
mod scanner;
mod skeleton;
mod string;
mod top;

use fearless_simd::{Level, Simd, dispatch};

use super::lines::cut_lines;
use super::slots::{AddedName, first_free, write_around};
use super::{Cutter, Layout, Opening, Request, Splitter};
use crate::bytes::{Buffer, Extent, Texts};
use crate::cli::engine::{Failure, UTF8_BOM};
use crate::cli::json;
use crate::cli::records::{Answers, Blanks, Outcome, Place, Problem, Records, Shown};
use crate::rules::UrlError;
use finder::Finder;
use skeleton::{GROUP_LEN, Skeleton};
use string::push_unescaped;

const NOT_JSON: Problem = Problem::new("no JSON object").showing(Place::Record).at(find_fault);
const NOT_A_STRING: Problem = Problem::new("a value that is not a string");

/// Whether a first line starts an object, or an array of objects or strings.
pub fn is_json(line: &[u8]) -> bool {
    let second = line.get(1..).unwrap_or_default().trim_ascii_start().first();
    matches!(
        (line.first(), second),
        (Some(b'{'), None | Some(b'"' | b'}')) | (Some(b'['), None | Some(b'"' | b'{'))
    )
}

pub(super) fn open(opening: &mut Opening) -> Result<Box<dyn Cutter>, Failure> {
    let ((key, name_number), request) = (top::choose_key(opening)?, opening.request);
    let (finder, stem) =
        (finder(request, &[&key]), request.added_name().unwrap_or_default().to_owned());
    opening.layout = Layout::Objects;
    Ok(cut_lines(opening, Objects { finder, stem, name_number, slots: Vec::new() }))
}

/// A finder that looks for `names`, and then for the fields.
fn finder(request: &Request, names: &[&str]) -> Finder {
    let fields = request.fields.iter().map(|field| field.column.name().into_owned());
    let paths = names.iter().map(|&name| name.to_owned()).chain(fields).map(String::into_bytes);
    Finder::new(paths.collect(), request.added_name())
}

/// `cat` leaves each file's byte-order mark at the start of a line.
#[inline(always)]
fn trimmed(line: &[u8]) -> &[u8] {
    match line {
        [b'{', .., b'}'] => line,
        _ => line.strip_prefix(UTF8_BOM).unwrap_or(line).trim_ascii(),
    }
}

fn find_fault(line: &[u8]) -> Option<usize> {
    let (line, mut finder) = (Texts::from_iter([line]), Finder::new(Vec::new(), None));
    dispatch!(Level::baseline(), simd => finder.find(simd, line.span(0), line.extents[0]).err())
}

#[derive(Clone)]
struct Objects {
    /// Its first path is that of the texts, and the others are those of the fields.
    finder: Finder,
    /// The name of the added member, and its number: 2 if the first object had that name already,
    /// and so on.
    stem: String,
    name_number: u32,
    /// Where each answer goes, which is before the closing brace. A line that is no object gets
    /// none.
    slots: Vec<(Extent, Option<Member>)>,
}

#[derive(Clone, Copy)]
struct Member {
    name_number: u32,
    is_first: bool,
}

/// Where the text of a JSON string lies.
#[inline(always)]
fn string_text<S: Simd>(simd: S, buffer: &mut Buffer, json: Extent) -> Option<Extent> {
    match buffer.span(json) {
        span if span.get(0) != Some(b'"') => None,
        span if !span.has_any(simd, b"\\") => Some(Extent::new(json.start + 1, json.end - 1)),
        _ => push_unescaped(simd, buffer, json),
    }
}

/// Stores a record's text and fields. A value that is no string is kept as JSON, and `null` is
/// empty.
#[inline(always)]
fn keep_values<S: Simd>(
    simd: S,
    Records { texts, fields, outcomes, .. }: &mut Records,
    request: &Request,
    index: usize,
    value: impl Fn(usize) -> Option<Extent>,
) {
    let buffer = &mut texts.buffer;
    for path in 0..=fields.len() {
        let json = value(path).filter(|json| buffer[json.start] != b'n').unwrap_or_default();
        let string = string_text(simd, buffer, json);
        if path > 0 {
            fields[path - 1].push(string.unwrap_or(json));
            continue;
        }
        texts.extents[index] = string.unwrap_or(json);
        if string.is_none() {
            match buffer.at(json).first() {
                None => outcomes.reject(index, UrlError::Empty),
                Some(b'-' | b'0'..=b'9') if request.reads_keys() => {}
                Some(_) => outcomes.reject(index, NOT_A_STRING),
            }
        }
    }
}

impl Objects {
    #[inline(always)]
    fn scan<S: Simd>(&mut self, simd: S, records: &mut Records, request: &Request, index: usize) {
        let (buffer, object) = (&records.texts.buffer, records.texts.extents[index]);
        if self.finder.find(simd, buffer.span_from(0), object).is_ok() {
            let name_number = match self.finder.taken_names.is_empty() {
                true => self.name_number,
                false => first_free(self.name_number, self.finder.taken_names.drain(..)),
            };
            let is_first = buffer.at(object)[1..].trim_ascii_start() == b"}";
            self.slots
                .push((Extent::empty_at(object.end - 1), Some(Member { name_number, is_first })));
        } else {
            self.slots.push((Extent::empty_at(object.end), None));
            self.finder.forget_values();
            records
                .outcomes
                .reject(index, if object.is_empty() { UrlError::Empty.into() } else { NOT_JSON });
        }
        keep_values(simd, records, request, index, |path| {
            self.finder.values[path].map(|(json, _)| json)
        });
    }
}

impl Splitter for Objects {
    fn split(&mut self, records: &mut Records, request: &Request) {
        records.split_lines(request.level, Blanks::Rows);
        let (Texts { buffer, extents: objects }, level) = (&mut records.texts, request.level);
        records.wholes.clone_from(objects);
        // Until the values are found, each record's text is its whole object.
        objects.iter_mut().for_each(|line| *line = buffer.extent_of(trimmed(buffer.at(*line))));
        self.slots.reserve(objects.len());
        let mut skeleton = objects
            .first()
            .and_then(|&first| Skeleton::of(level, buffer.span_from(0), first, &mut self.finder));
        for start in (0..records.count()).step_by(GROUP_LEN) {
            let group = start..records.count().min(start + GROUP_LEN);
            let Texts { buffer, extents: objects } = &records.texts;
            let alike = skeleton.as_mut().map_or(0, |skeleton| {
                skeleton.try_group(level, buffer.span_from(0), &objects[group.clone()])
            });
            dispatch!(level, simd => for (line, index) in group.enumerate() {
                match skeleton.as_ref().filter(|_| alike >> line & 1 != 0) {
                    Some(skeleton) => {
                        let member = Member { name_number: self.name_number, is_first: false };
                        self.slots.push((Extent::empty_at(records.texts.extents[index].end - 1), Some(member)));
                        keep_values(simd, records, request, index, |path| skeleton.value(path, line));
                    }
                    None => self.scan(simd, records, request, index),
                }
            });
            // Where most lines differ, trying the skeleton would only add to the scan.
            skeleton.take_if(|_| (alike.count_ones() as usize) < GROUP_LEN / 3);
        }
    }

    fn write_answers(&self, shown: Shown, answers: &mut Answers, out: &mut Buffer) {
        let (level, is_number) = (shown.level, answers.are_numbers());
        let answers = answers.printed(level);
        let member_start = |number| json::member_start(&AddedName(&self.stem).numbered(number));
        let usual_start = Texts::from_iter([member_start(self.name_number)]);
        dispatch!(level, simd => write_around(simd, &shown, &self.slots, out, #[inline(always)] |index, outcome, member, out| {
            let Some(Member { name_number, is_first }) = member else { return };
            // The first member has no comma before it.
            if name_number == self.name_number {
                out.push_span(simd, usual_start.span(0).skip(is_first.into()));
            } else {
                out.extend(member_start(name_number).as_bytes());
            }
            match outcome {
                Outcome::Good => json::write_answer(simd, answers.span(index), is_number, out),
                _ => out.push_first(*b"null", 4),
            }
        }));
    }
}
