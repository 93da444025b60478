//! Free text: the `http://` and `https://` URLs in prose, Markdown or HTML.

mod prose;

use std::borrow::Cow;
use std::ops::ControlFlow::{self, Break, Continue};

use memchr::{memchr, memchr2_iter};

use super::lines::cut_lines;
use super::{Cutter, Opening, Purpose, Request, Splitter, entities};
use crate::bytes::Texts;
use crate::cli::engine::Failure;
use crate::cli::records::{Blanks, Note, Problem, Records};
use crate::rules::{UrlError, has_scheme_twice};
pub use prose::url_start;

/// All the records of one line are in memory at once.
const MAX_URLS_IN_LINE: usize = 250_000;
const TOO_MANY_URLS: Problem = Problem::new("a line past the limit of 250,000 URLs");
const FURTHER_URLS: Note = Note::new(
    "line",
    "only the first URL was read in {} with several (--from urls reads them all)",
);

pub(super) fn open_first_urls(opening: &Opening) -> Result<Box<dyn Cutter>, Failure> {
    Ok(cut_lines(opening, FirstUrls))
}

pub(super) fn open_all_urls(opening: &Opening) -> Result<Box<dyn Cutter>, Failure> {
    Ok(cut_lines(opening, AllUrls))
}

/// Each line is a record.
#[derive(Clone)]
struct FirstUrls;

impl Splitter for FirstUrls {
    fn split(&mut self, records: &mut Records, request: &Request) {
        let mut crowded_count = 0;
        records.pick_from_lines(request.level, |line| {
            let (url, has_more) = first_url(line).ok_or(UrlError::Empty)?;
            crowded_count += usize::from(has_more);
            if has_scheme_twice(&url) { Err(UrlError::SchemeTwice.into()) } else { Ok(url) }
        });
        records.note(FURTHER_URLS, crowded_count);
    }
}

/// Each URL is a record.
#[derive(Clone)]
struct AllUrls;

impl Splitter for AllUrls {
    fn split(&mut self, records: &mut Records, request: &Request) {
        records.split_lines(request.level, Blanks::Lines);
        let (mut urls, mut places) = (Texts::default(), Vec::new());
        for (lines_before, line) in records.texts.iter().enumerate() {
            let limit = urls.len() + MAX_URLS_IN_LINE;
            _ = each_url(line, &mut |url| {
                let problem = (urls.len() == limit).then_some(TOO_MANY_URLS);
                urls.push(&url);
                let twice = || has_scheme_twice(&url).then(|| UrlError::SchemeTwice.into());
                places.push((lines_before, problem.or_else(twice).map(Box::new)));
                if problem.is_some() { Break(()) } else { Continue(()) }
            });
            // A file for `--exclude` may also hold canonical forms, and whole URLs with spaces.
            if request.purpose == Purpose::Exclude {
                let is_url = url_start(line) == Some(0);
                urls.push(line);
                places.push((lines_before, (!is_url).then(|| Box::new(UrlError::Empty.into()))));
            }
        }
        records.texts.extents.clear();
        records.outcomes.restart(Blanks::Lines, 0);
        for (url, (lines_before, problem)) in urls.iter().zip(places) {
            records.push(url, lines_before, problem.map(|problem| *problem));
        }
    }
}

/// The first URL in a line, and whether another follows it.
pub fn first_url(line: &[u8]) -> Option<(Cow<'_, [u8]>, bool)> {
    let mut first = None;
    let flow = each_url(line, &mut |url| match first {
        Some(_) => Break(()),
        None => {
            first = Some(url);
            Continue(())
        }
    });
    first.map(|url| (url, flow.is_break()))
}

type Found<'f, 'a> = &'f mut dyn FnMut(Cow<'a, [u8]>) -> ControlFlow<()>;

/// Finds each URL in a line. In a quoted attribute the quotes show where it ends, and the rest of
/// the line is read as prose.
fn each_url<'a>(line: &'a [u8], found: Found<'_, 'a>) -> ControlFlow<()> {
    let mut prose_start = 0;
    for quote in memchr2_iter(b'"', b'\'', line) {
        if quote >= prose_start
            && opens_attribute(&line[prose_start..quote])
            && let Some(len) = memchr(line[quote], &line[quote + 1..])
            && let value = entities::decode_attribute(line[quote + 1..][..len].trim_ascii())
            && url_start(&value[..value.len().min("https://".len())]) == Some(0)
        {
            each_in_prose(&line[prose_start..quote], found)?;
            found(without_doubled_scheme(value))?;
            prose_start = quote + 1 + len + 1;
        }
    }
    each_in_prose(&line[prose_start..], found)
}

/// Whether `text` ends in `name=`. In `https://a.com/?q=`, the name is part of a longer word.
fn opens_attribute(text: &[u8]) -> bool {
    let Some(text) = text.trim_ascii_end().strip_suffix(b"=") else { return false };
    let is_in_name = |byte: &&u8| byte.is_ascii_alphanumeric() || b"-_:.".contains(byte);
    text.trim_ascii_end().iter().rfind(|byte| !is_in_name(byte)).is_none_or(u8::is_ascii_whitespace)
}

fn each_in_prose<'a>(text: &'a [u8], found: Found<'_, 'a>) -> ControlFlow<()> {
    match entities::decode(text, |_| true) {
        Cow::Borrowed(text) => prose::urls(text).map(without_doubled_scheme).try_for_each(found),
        Cow::Owned(text) => prose::urls(&text)
            .try_for_each(|url| found(without_doubled_scheme(url).into_owned().into())),
    }
}

/// `https://https://a.com` comes of pasting a URL after a scheme.
fn without_doubled_scheme(url: Cow<[u8]>) -> Cow<[u8]> {
    let second = has_scheme_twice(&url).then(|| url_start(&url[1..])).flatten();
    match second.filter(|&at| at < "https://".len()) {
        Some(at) => url[at + 1..].to_vec().into(),
        None => url,
    }
}
