//! A list: each line must plainly be one URL. What else a line could be is refused, not guessed at.

mod suspects;

use std::ops::Range;
use std::sync::LazyLock;

use super::lines::LineCutter;
use super::outcomes::Blanks;
use super::{Cutter, Failure, InputFormat, Opened, Problem, ReadOptions, Records, table};
use crate::cli::engine::Feed;
use crate::cli::terminal::is_invisible;
use crate::md5::Digest;
use crate::rules::{Canonicalizer, Rules, UrlError, has_scheme_twice, trim_bytes, trim_space};
use suspects::{Suspects, suspects};

/// A table's header may be this far down.
const MAX_TOP_LINES: usize = 1000;
/// Trying whether white space matters in a longer line would need too much memory.
const MAX_TRIED_LEN: usize = 1 << 20;

pub fn open(options: &ReadOptions) -> Opened {
    let lines = LineCutter::new(options.keeps_endings);
    let cutter = ListCutter {
        lines,
        options: options.clone(),
        top_lines_left: MAX_TOP_LINES,
        last: Vec::new(),
    };
    let (level, rules) = (options.level, options.content.rules());
    let format = List {
        is_checked: rules != Some(&Rules::Php),
        canonicalizer: rules.cloned().map(|rules| {
            let make: Maker = Box::new(move || Canonicalizer::new(level, &rules));
            LazyLock::new(make)
        }),
    };
    Opened::new(cutter, format)
}

/// Cuts lines, and ends the input if those before the first URL show it to be a table.
struct ListCutter {
    lines: LineCutter,
    options: ReadOptions,
    top_lines_left: usize,
    /// The last line at the top, which was no URL.
    last: Vec<u8>,
}

impl Cutter for ListCutter {
    fn cut(&mut self, feed: &mut Feed, records: &mut Records) -> Result<(), Failure> {
        let outcome = self.lines.cut(feed, records);
        let chunk = records.texts.buffer.at(records.chunk);
        for extent in records.line_ends.lines(chunk).take(self.top_lines_left) {
            let line = &chunk[extent.start..extent.end];
            self.top_lines_left -= 1;
            if trim_bytes(line).is_err_and(UrlError::is_blank_line) {
                continue;
            }
            if let Some(failure) = table::refuse_lines(&self.last, line, &self.options) {
                records.chunk.end = records.chunk.start + extent.start;
                return Err(failure);
            }
            if self.is_url(line) {
                self.top_lines_left = 0;
                break;
            }
            self.last = line.to_vec();
        }
        outcome
    }
}

impl ListCutter {
    /// A URL with a title after it counts, since that has a message of its own.
    fn is_url(&self, line: &[u8]) -> bool {
        let content = &self.options.content;
        let takes_relative = content.site().is_some()
            || content.rules().is_some_and(|rules| rules.base().is_some() || *rules == Rules::Php);
        let first_cell = line.split(|byte| b",;|\t".contains(byte)).next().unwrap_or_default();
        let first_word = line.trim_ascii().split(|&byte| byte == b' ').next().unwrap_or_default();
        self.options.is_url(line)
            || (first_word.starts_with(b"http") && self.options.is_url(first_word))
            || (takes_relative
                && !line.contains(&b'\t')
                && first_cell.iter().any(|byte| b"/.?".contains(byte)))
    }
}

type Maker = Box<dyn FnOnce() -> Canonicalizer + Send>;

struct List {
    is_checked: bool,
    /// With none, all of a line reaches its answer. Few lists need it, and a long rules file makes
    /// it slow to prepare.
    canonicalizer: Option<LazyLock<Canonicalizer, Maker>>,
}

impl InputFormat for List {
    fn split(&self, records: &mut Records) {
        records.split_lines(Blanks::EmptyOrComment);
    }

    fn check(&self, records: &mut Records, runs: &mut dyn Iterator<Item = Range<usize>>) {
        if !self.is_checked {
            return;
        }
        let (Suspects { doubtful, with_amp }, mut canonicalizer) = (suspects(records, runs), None);
        for index in doubtful {
            if let Err(problem) = self.check_line(&records.texts[index], &mut canonicalizer) {
                records.outcomes.overrule(index, problem);
            }
        }
        records.with_amp = with_amp;
    }

    fn is_whole_lines(&self) -> bool {
        true
    }
}

impl List {
    /// A line that the rules will reject anyway is left to them.
    fn check_line(
        &self,
        line: &[u8],
        canonicalizer: &mut Option<Canonicalizer>,
    ) -> Result<(), Problem> {
        let Ok(url) = trim_bytes(line) else { return Ok(()) };
        if let Some(mark) =
            url.chars().take(1).chain(url.chars().next_back()).find(|&c| is_invisible(c))
        {
            return Err(Problem::Invisible(mark as u8));
        }
        if has_scheme_twice(url.as_bytes()) {
            return Err(Problem::SchemeTwice);
        }
        let is_entity = |(at, _)| {
            ["&#38;", "&#038;", "&#x26;"].iter().any(|entity| url[at..].starts_with(entity))
        };
        if url.match_indices('&').any(is_entity) {
            return Err(Problem::Entity);
        }
        let Some(space) = url.find(char::is_whitespace) else { return Ok(()) };
        if str::from_utf8(line).is_ok_and(|line| trim_space(line).len() > url.len()) {
            // Quotes or angle brackets show where it ends.
            return Ok(());
        }
        let Some(unused) = self.canonicalizer.as_ref().filter(|_| url.len() <= MAX_TRIED_LEN)
        else {
            return Err(Problem::InnerSpace);
        };
        let canonicalizer = canonicalizer.get_or_insert_with(|| Canonicalizer::clone(unused));
        let mut digest = |text: &str| canonicalizer.canonical(text.as_bytes()).map(Digest::of).ok();
        // White space reaches the answer if another character in its place would change that.
        let is_harmless = match digest(url) {
            Some(as_given) => digest(&url.replace(char::is_whitespace, "~")) == Some(as_given),
            None => digest(&url[..space]).is_none(),
        };
        if is_harmless { Ok(()) } else { Err(Problem::InnerSpace) }
    }
}
