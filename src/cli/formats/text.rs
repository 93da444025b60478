//! Free text: the first `http://` or `https://` URL in each line, in prose, Markdown or HTML.

use std::borrow::Cow;

use quick_xml::escape::resolve_html5_entity;

use super::entities::push_unescaped;
use super::lines::LineCutter;
use super::outcomes::Blanks;
use super::{InputFormat, Opened, Problem, ReadOptions, Records};
use crate::bytes::ByteSet;
use crate::cli::terminal::is_invisible;
use crate::rules::{UrlError, has_scheme_twice, trim_space};

/// Marks that open, and those that close them.
const BRACKETS: [(char, char); 14] = [
    ('(', ')'),
    ('[', ']'),
    ('{', '}'),
    ('（', '）'),
    ('【', '】'),
    ('「', '」'),
    ('『', '』'),
    ('《', '》'),
    ('〈', '〉'),
    ('“', '”'),
    ('‘', '’'),
    ('«', '»'),
    ('„', '“'),
    ('»', '«'),
];
const PUNCTUATION: &str = ".,;:!?'\"…。，、；：！？．｡､";

/// The bytes that can neither end a URL nor open anything.
static IS_ORDINARY: [bool; 256] = {
    const ORDINARY: ByteSet = ByteSet::ALPHANUMERIC.with(b"/.-_=&%:?#+~,;!*@$");
    let (mut table, mut byte) = ([false; 256], 0);
    while byte < 256 {
        table[byte] = ORDINARY.contains(byte as u8);
        byte += 1;
    }
    table
};

pub fn open(options: &ReadOptions) -> Opened {
    Opened::new(LineCutter::new(options.keeps_endings), Text)
}

struct Text;

impl InputFormat for Text {
    fn split(&self, records: &mut Records) {
        records.pick_from_lines(Blanks::EmptyOrComment, |line| first_url(line.bytes()));
    }
}

/// Where the first `http://` or `https://` starts, in any case.
pub fn url_start(text: &[u8]) -> Option<usize> {
    memchr::memchr_iter(b':', text).filter(|&colon| text[colon..].starts_with(b"://")).find_map(
        |colon| {
            let start_of = |scheme: &[u8]| {
                colon
                    .checked_sub(scheme.len())
                    .filter(|&start| text[start..colon].eq_ignore_ascii_case(scheme))
            };
            start_of(b"https").or_else(|| start_of(b"http"))
        },
    )
}

fn first_url(line: &[u8]) -> Result<Cow<'_, [u8]>, Problem> {
    let start = url_start(line);
    // Entities may hide the URL's own slashes, or the marks around it.
    let is_escaped = start.is_none_or(|start| line[..start].ends_with(b";"));
    if is_escaped && line.contains(&b'&') {
        let decoded = decoded(line);
        return Ok(pick(&decoded, url_start(&decoded), |url| url.into())?.into_owned().into());
    }
    pick(line, start, decoded)
}

fn decoded(text: &[u8]) -> Cow<'_, [u8]> {
    if memchr::memchr(b'&', text).is_none() {
        return text.into();
    }
    let mut decoded = Vec::with_capacity(text.len());
    for piece in text.utf8_chunks() {
        let mut valid = String::new();
        push_unescaped(piece.valid(), resolve_html5_entity, &mut valid);
        decoded.extend(valid.bytes().chain(piece.invalid().iter().copied()));
    }
    decoded.into()
}

fn pick(
    line: &[u8],
    start: Option<usize>,
    decode: fn(&[u8]) -> Cow<[u8]>,
) -> Result<Cow<'_, [u8]>, Problem> {
    let mut start = start.ok_or(UrlError::Empty)?;
    let before = str::from_utf8(&line[..start])
        .map_or_else(|_| String::from_utf8_lossy(&line[..start]), Cow::from);
    if has_scheme_twice(&line[start..]) {
        start += 1 + url_start(&line[start + 1..])
            .filter(|&at| at <= "https://".len())
            .ok_or(Problem::SchemeTwice)?;
    }
    let rest = &line[start..];
    let valid = str::from_utf8(rest)
        .unwrap_or_else(|_| rest.utf8_chunks().next().map_or("", |piece| piece.valid()));
    let len = url_len(&before, valid);
    if len == valid.len() && len < rest.len() {
        // Where it would end is unknown, and the rules will reject it.
        return Ok(rest.into());
    }
    Ok(match decode(&rest[..len]) {
        Cow::Borrowed(_) => without_ending(&before, &valid[..len]).as_bytes().into(),
        Cow::Owned(url) => {
            // An entity may have stood for white space.
            let url = String::from_utf8_lossy(&url);
            let word = url.split(char::is_whitespace).next().unwrap_or_default();
            without_ending(&before, word).as_bytes().to_vec().into()
        }
    })
}

/// How much of `rest` comes before white space, a tag, or the mark that closes what it stands in.
fn url_len(before: &str, rest: &str) -> usize {
    let stands_in_quote = |quote: char| match quote {
        // An apostrophe further back is part of a word.
        '\'' => before.ends_with(quote),
        _ => before.ends_with(quote) || before.matches(quote).count() % 2 == 1,
    };
    // Each of these looks at all that is before the URL, and so is asked at most once.
    let mut is_in_quote = [None; 3];
    let mut is_in_bracket = [None; BRACKETS.len()];
    let mut depths = [0_usize; BRACKETS.len()];
    let mut next = 0;
    loop {
        let at = next
            + rest.as_bytes()[next..]
                .iter()
                .take_while(|&&byte| IS_ORDINARY[usize::from(byte)])
                .count();
        let Some(c) = rest[at..].chars().next() else { return at };
        next = at + c.len_utf8();
        let quote = ['"', '\'', '`'].iter().position(|&quote| quote == c);
        let mut ends = c.is_whitespace()
            || matches!(c, '<' | '>')
            || (c == '[' && before.ends_with(']') && rest[at..].starts_with("[/"))
            || quote
                .is_some_and(|quote| *is_in_quote[quote].get_or_insert_with(|| stands_in_quote(c)));
        for (kind, &(open, close)) in BRACKETS.iter().enumerate() {
            if c == open {
                depths[kind] += 1;
            } else if c == close && depths[kind] > 0 {
                depths[kind] -= 1;
            } else if c == close {
                ends |=
                    *is_in_bracket[kind].get_or_insert_with(|| is_left_open(before, open, close));
            }
        }
        if ends {
            return at;
        }
    }
}

fn is_left_open(text: &str, open: char, close: char) -> bool {
    let step = |depth: usize, c: char| {
        if c == close { depth.saturating_sub(1) } else { depth + usize::from(c == open) }
    };
    text.chars().fold(0, step) > 0
}

/// The URL less what belongs to the sentence around it. One that starts its line has no sentence.
fn without_ending<'a>(before: &str, url: &'a str) -> &'a str {
    if url.ends_with(|c: char| c.is_ascii_alphanumeric() || c == '/') {
        return url;
    }
    let url = url.trim_end_matches(is_invisible);
    if trim_space(before).trim_matches(is_invisible).is_empty() || is_enclosed_exactly(before) {
        return url;
    }
    let emphasis = before.chars().next_back().filter(|c| "*_~".contains(*c));
    let mut unopened = BRACKETS.map(|_| None);
    url.trim_end_matches(|c: char| match BRACKETS.iter().position(|&(_, close)| close == c) {
        Some(kind) => {
            let surplus =
                || url.matches(c).count().saturating_sub(url.matches(BRACKETS[kind].0).count());
            let left = unopened[kind].get_or_insert_with(surplus);
            left.checked_sub(1).inspect(|fewer| *left = *fewer).is_some()
        }
        None => PUNCTUATION.contains(c) || is_invisible(c) || Some(c) == emphasis,
    })
}

/// Whether markup, and not prose, holds the URL: an attribute, a Markdown link or `<…>`.
fn is_enclosed_exactly(before: &str) -> bool {
    ["=\"", "='", "](", "<", "<loc>"].iter().any(|opening| before.ends_with(opening))
}
