//! Looking at the first lines to choose the key of the texts, and to check that each field exists.

use fearless_simd::dispatch;
use serde_json::Value;

use super::trimmed;
use crate::bytes::Extent;
use crate::cli::engine::Failure;
use crate::cli::formats::Opening;
use crate::cli::formats::slots::first_free;
use crate::cli::formats::top_lines::TopLines;
use crate::cli::terminal::{listed, shell_word};

/// Returns the key of the texts, and the number of the added member's name.
pub fn choose_key(opening: &mut Opening) -> Result<(String, u32), Failure> {
    if opening.first_line.starts_with(b"[") || opening.first_line.trim_ascii() == b"{" {
        return Err(document(opening, "this is JSON, but not one object to a line"));
    }
    let (request, mut lines) = (opening.request, TopLines::default());
    let names: Vec<_> = request.column_names().collect();
    let mut finder = super::finder(request, &names);
    let is_empty = opening.first_line.is_empty();
    let (mut chosen, mut has_fields) =
        (is_empty.then_some((0, 1)), vec![is_empty; request.fields.len()]);
    let mut keys = Vec::new();
    while chosen.is_none() || has_fields.contains(&false) {
        let line = match lines.next(opening.feed) {
            Ok(Some(line)) => line,
            Ok(None) => break,
            Err(failure @ Failure::TooLong) if lines.count == 0 => {
                return Err(document(opening, &failure.to_string()));
            }
            Err(failure) => return Err(failure),
        };
        let text = opening.feed.pending().text;
        let object = text.narrow(trimmed(&text.bytes()[line.start..line.end]));
        finder.listed = keys.is_empty().then(Vec::new);
        let outcome = dispatch!(request.level, simd => finder.find(simd, object, Extent::new(0, object.len())));
        keys.extend(finder.listed.take().into_iter().flatten());
        if outcome.is_ok() {
            let (texts, fields) = finder.values.split_at(names.len());
            let name_number = first_free(1, finder.taken_names.drain(..));
            chosen = chosen.or(texts.iter().position(Option::is_some).zip(Some(name_number)));
            has_fields.iter_mut().zip(fields).for_each(|(has, value)| *has |= value.is_some());
        }
        if names.is_empty() && !keys.is_empty() {
            break;
        }
    }

    let found = format!("the keys found are {}", listed(&keys, ", "));
    let no_key = |wanted| format!("no key {wanted} in the first 1,000 lines; {found}");
    let Some((index, name_number)) = chosen.filter(|_| !names.is_empty()) else {
        let cause = match names.is_empty() {
            true => format!("this is JSON Lines, so choose a key with --column; {found}"),
            false => no_key(listed(&names, " or ")),
        };
        // An object that holds an array of objects may be a whole document.
        let marks = opening.feed.pending().text.bytes()[..lines.start]
            .iter()
            .filter(|byte| !byte.is_ascii_whitespace());
        let has_array = marks.clone().zip(marks.skip(1)).any(|pair| pair == (&b'[', &b'{'));
        return Err(if has_array { document(opening, &cause) } else { Failure::OfInput(cause) });
    };
    let mut has_fields = has_fields.into_iter();
    opening.find_fields(|_| has_fields.next().filter(|&has| has), no_key)?;
    Ok((names[index].to_owned(), name_number))
}

/// Adds to `cause` the `jq` command that makes a JSON document readable under the same options.
fn document(opening: &mut Opening, cause: &str) -> Failure {
    let feed = &mut *opening.feed;
    while feed.pending().text.len() < 64 && !feed.pending().is_whole && feed.read_more(0).is_ok() {}
    let start =
        feed.pending().text.bytes().iter().take(64).filter(|byte| !byte.is_ascii_whitespace());
    let is_har = start.take(8).eq(b"{\"log\":{");
    let filter = match (opening.request.column_names().next(), is_har) {
        (None, true) => ".log.entries[].request.url".to_owned(),
        (Some("url"), true) => ".log.entries[].request".to_owned(),
        (Some(name), true) if name.starts_with("log.") => {
            "{log: {entries: .log.entries[]}}".to_owned()
        }
        (Some(_), true) => ".log.entries[]".to_owned(),
        (None, false) => r#".. | strings | select(test("^https?://"))"#.to_owned(),
        (Some(name), false) => {
            format!(".. | objects | select(getpath({})?)", Value::from_iter(name.split('.')))
        }
    };
    let command = format!("jq -cr {}", shell_word(&filter));
    Failure::OfInput(format!("{cause}; to read a JSON document, pipe it through `{command}`"))
}
