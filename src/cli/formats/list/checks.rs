//! The lines of a list that would get an ID, but most likely the wrong one.

use std::sync::{Arc, OnceLock};

use super::suspects::{Suspects, suspects};
use crate::cli::formats::text::first_url;
use crate::cli::formats::{Purpose, Request, Splitter, log};
use crate::cli::records::{Advice, Blanks, Note, Problem, Records};
use crate::cli::terminal::{is_invisible, quoted};
use crate::md5::Digest;
use crate::rules::UrlError::{Credentials, Host, NoHost, Port, Relative, SchemeTwice, Tab};
use crate::rules::{Canonicalizer, Rules, has_scheme_twice, trim_bytes, trim_space};

/// In a longer line all white space is bad, since finding out if it matters would take too much
/// memory.
const MAX_TRIED_LEN: usize = 1 << 20;

const AS_IT_IS: &str = "use --from lines to take the line as it is";
const INNER_SPACE: Problem = Problem::new("white space inside the URL or text after it")
    .at(|line| str::from_utf8(line).ok()?.trim_end().find(char::is_whitespace))
    .with_way_out(AS_IT_IS);
const INVISIBLE: Problem = Problem::new("an invisible mark at one end of the URL")
    .at(|line| str::from_utf8(line).ok()?.rfind(is_invisible))
    .with_way_out(AS_IT_IS);
const ENTITY: Problem = Problem::new("an HTML entity whose # would cut the query short")
    .at(find_entity)
    .with_way_out(AS_IT_IS);
const AMP: Note = Note::new("line", "&amp; was left as it is in {} (--from text reads it as &)");

#[derive(Clone, Default)]
pub struct CheckedLines {
    /// Shared by all threads and made on first use: few lists need it, and a long rules file makes
    /// it slow.
    unused_canonicalizer: Arc<OnceLock<Canonicalizer>>,
    canonicalizer: Option<Canonicalizer>,
}

impl Splitter for CheckedLines {
    fn split(&mut self, records: &mut Records, request: &Request) {
        records.split_lines(request.level, Blanks::Lines);
        if request.purpose == Purpose::Exclude || request.rules() == Some(&Rules::Php) {
            return;
        }
        let Suspects { doubtful, with_amp } = suspects(request.level, records);
        for index in doubtful {
            // A line that the rules will reject anyway is left to them.
            let line = &records.texts[index];
            let Ok(url) = trim_bytes(line) else { continue };
            if let Some(problem) = problem_under_any_rules(line, url) {
                records.outcomes.reject(index, problem);
            } else if has_open_space(line, url) {
                records.with_space.push(index);
                if self.does_space_matter(url, request) {
                    records.outcomes.reject(index, INNER_SPACE);
                }
            }
        }
        let is_url =
            |&&index: &&usize| records.outcomes.is_good(index) && records.texts[index][0] != b'#';
        records.note(AMP, with_amp.iter().filter(is_url).count());
    }
}

impl CheckedLines {
    fn does_space_matter(&mut self, url: &str, request: &Request) -> bool {
        let Some(rules) = request.rules() else { return true };
        let canonicalizer = self.canonicalizer.get_or_insert_with(|| {
            self.unused_canonicalizer
                .get_or_init(|| Canonicalizer::new(request.level, rules))
                .clone()
        });
        let mut digest = |text: &str| {
            let located = request.site.as_ref().map(|site| site.locate(text.as_bytes()));
            canonicalizer
                .canonical(located.as_deref().unwrap_or(text.as_bytes()))
                .map(Digest::of)
                .ok()
        };
        match digest(url) {
            Some(as_given) => digest(&with_spaces_replaced(url)) != Some(as_given),
            None => url.split(char::is_whitespace).next().and_then(digest).is_some(),
        }
    }
}

/// White space in `url` matters if this changed text gets another canonical form than `url` does.
pub fn with_spaces_replaced(url: &str) -> String {
    url.replace(char::is_whitespace, "~")
}

fn problem_under_any_rules(line: &[u8], url: &str) -> Option<Problem> {
    if url.starts_with(is_invisible) || url.ends_with(is_invisible) {
        Some(INVISIBLE)
    } else if has_scheme_twice(url.as_bytes()) {
        Some(Problem::from(SchemeTwice).with_way_out(AS_IT_IS))
    } else if find_entity(url.as_bytes()).is_some() {
        Some(ENTITY)
    } else {
        (url.len() > MAX_TRIED_LEN && has_open_space(line, url)).then_some(INNER_SPACE)
    }
}

/// Whether `url` has white space, and no quotes or angle brackets in `line` show where it ends.
fn has_open_space(line: &[u8], url: &str) -> bool {
    url.contains(char::is_whitespace)
        && str::from_utf8(line).is_ok_and(|line| trim_space(line).len() == url.len())
}

fn find_entity(text: &[u8]) -> Option<usize> {
    let entities: [&[u8]; 4] = [b"&#38;", b"&#038;", b"&#x26;", b"&#X26;"];
    memchr::memchr_iter(b'&', text)
        .find(|&at| entities.iter().any(|entity| text[at..].starts_with(entity)))
}

/// Offers the format that would read a bad line rightly.
pub fn advise(problem: Problem, line: &[u8]) -> Option<Advice> {
    let is_checked = problem.way_out == Some(AS_IT_IS);
    let error = problem.url_error();
    if !is_checked && !matches!(error?, Relative | NoHost | Host | Port | Credentials | Tab) {
        return None;
    }
    let picked = first_url(line).filter(|(url, _)| **url != *line);
    let picked = picked.map(|(url, _)| format!("; the URL picked is {}", quoted(&url)));
    let (cause, way_out) = match picked {
        _ if log::is_entry(line) => (Some("an access log entry"), "use --from log".to_owned()),
        Some(picked) if is_checked => (
            None,
            format!(
                "use --from text to pick out the URL, or --from lines to take the line as it is{picked}"
            ),
        ),
        Some(picked) if error == Some(Tab) => {
            (None, format!("use --column for tables, or --from text to pick out the URL{picked}"))
        }
        Some(picked) => {
            (Some("text around the URL"), format!("use --from text to pick it out{picked}"))
        }
        None if !is_checked && line.iter().any(|byte| b",;|\t".contains(byte)) => {
            (None, "use --column for tables".to_owned())
        }
        None => return None,
    };
    Some(Advice { cause, way_out })
}
