//! Where a URL ends in a sentence or in Markdown.

use std::borrow::Cow;

use crate::bytes::ByteSet;
use crate::cli::terminal::is_invisible;
use crate::rules::trim_space;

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

/// Every URL in `text`, whose entities must be decoded already.
pub fn urls(text: &[u8]) -> impl Iterator<Item = Cow<'_, [u8]>> {
    let (mut open_marks, mut end) = (OpenMarks::default(), 0);
    std::iter::from_fn(move || {
        let start = end + url_start(&text[end..])?;
        let (before, rest) = text.split_at(start);
        open_marks.pass(&before[end..]);
        let ends_target_start = |text: &[u8]| text.ends_with(b"](") || text.ends_with(b"]: ");
        let in_angles = before.strip_suffix(b"<").is_some_and(ends_target_start);
        let is_target = in_angles || ends_target_start(before);
        let len = in_angles.then(|| len_in_angles(rest)).flatten();
        let len = len.unwrap_or_else(|| url_len(before, rest, &open_marks, is_target));
        end = start + len;
        let url = str::from_utf8(&rest[..len])
            .map_or(&rest[..len], |url| without_ending(before, url).as_bytes());
        open_marks.pass(&rest[url.len()..len]);
        Some(if is_target { without_escapes(url) } else { url.into() })
    })
}

/// The quotes and brackets that the text so far has left open.
#[derive(Default)]
struct OpenMarks {
    double_quote: bool,
    backtick: bool,
    depths: [usize; BRACKETS.len()],
}

impl OpenMarks {
    fn pass(&mut self, text: &[u8]) {
        let mut at = 0;
        while let Some((c, _)) = next_unusual(text, &mut at, |byte| byte == b' ') {
            self.double_quote ^= c == '"';
            self.backtick ^= c == '`';
            for (depth, (open, close)) in self.depths.iter_mut().zip(BRACKETS) {
                *depth = (*depth + usize::from(c == open)).saturating_sub((c == close).into());
            }
        }
    }
}

/// Moves `at` past the next character that is not ordinary, and returns that and where it starts.
#[inline(always)]
fn next_unusual(
    text: &[u8],
    at: &mut usize,
    is_skipped: impl Fn(u8) -> bool,
) -> Option<(char, usize)> {
    let is_ordinary = |&byte: &u8| IS_ORDINARY[usize::from(byte)] | is_skipped(byte);
    let start = *at + text[*at..].iter().position(|byte| !is_ordinary(byte))?;
    let c = text[start..text.len().min(start + 4)].utf8_chunks().next()?.valid().chars().next();
    *at = start + c.map_or(1, char::len_utf8);
    Some((c.unwrap_or(char::REPLACEMENT_CHARACTER), start))
}

/// How much of `rest` comes before white space, a tag, or the mark that closes what it stands in.
fn url_len(before: &[u8], rest: &[u8], around: &OpenMarks, has_escapes: bool) -> usize {
    let (mut depths, mut next) = ([0_usize; BRACKETS.len()], 0);
    while let Some((c, at)) = next_unusual(rest, &mut next, |_| false) {
        let mut ends = match c {
            '\\' if has_escapes && rest.get(next).is_some_and(u8::is_ascii_punctuation) => {
                next += 1;
                false
            }
            '<' | '>' => true,
            '"' => around.double_quote || before.ends_with(b"\""),
            '`' => around.backtick || before.ends_with(b"`"),
            // An apostrophe further back is part of a word.
            '\'' => before.ends_with(b"'"),
            // As in `[url]https://a.com[/url]`.
            '[' => before.ends_with(b"]") && rest[next..].starts_with(b"/"),
            _ => c.is_whitespace(),
        };
        for (kind, &(open, close)) in BRACKETS.iter().enumerate() {
            if c == open {
                depths[kind] += 1;
            } else if c == close && depths[kind] > 0 {
                depths[kind] -= 1;
            } else if c == close {
                ends |= around.depths[kind] > 0;
            }
        }
        if ends {
            return at;
        }
    }
    rest.len()
}

/// A Markdown target in `<…>` may hold spaces.
fn len_in_angles(rest: &[u8]) -> Option<usize> {
    let end = memchr::memchr2_iter(b'<', b'>', rest).find(|&at| rest[at - 1] != b'\\')?;
    (rest[end] == b'>').then_some(end)
}

/// In Markdown, a backslash before punctuation stands for that mark.
fn without_escapes(url: &[u8]) -> Cow<'_, [u8]> {
    if !url.contains(&b'\\') {
        return url.into();
    }
    let (mut text, mut bytes) = (Vec::new(), url.iter().peekable());
    while let Some(byte) = bytes.next() {
        text.push(
            *bytes.next_if(|next| *byte == b'\\' && next.is_ascii_punctuation()).unwrap_or(byte),
        );
    }
    text.into()
}

/// Drops the punctuation that belongs to the sentence around a URL. A URL that starts its line is
/// in no sentence, and keeps it.
fn without_ending<'a>(before: &[u8], url: &'a str) -> &'a str {
    if url.ends_with(|c: char| c.is_ascii_alphanumeric() || c == '/') {
        return url;
    }
    let url = url.trim_end_matches(is_invisible);
    let is_in_markup =
        ["=\"", "='", "](", "<", "<loc>"].iter().any(|mark| before.ends_with(mark.as_bytes()));
    let starts_line = || {
        !before.iter().rev().any(u8::is_ascii_graphic)
            && trim_space(&String::from_utf8_lossy(before)).trim_matches(is_invisible).is_empty()
    };
    if is_in_markup || starts_line() {
        return url;
    }
    let emphasis = before.last().map(|&byte| char::from(byte)).filter(|c| "*_~".contains(*c));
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
