//! Messages about bad records. They offer only options that the command has and was not given.

use super::text::url_start;
use super::{Content, Problem, ReadOptions};
use crate::cli::terminal::quoted;
use crate::rules::UrlError::{
    Credentials, Host, NoHost, NotUtf8, NotWebLink, Nul, Port, Relative, Tab,
};

/// The options that may be offered for one input.
#[derive(Clone, Copy, Default)]
pub struct Hints {
    site: bool,
    base: bool,
    from: bool,
    column: bool,
    encoding: bool,
}

impl Hints {
    pub fn for_arguments(content: &Content) -> Self {
        let is_given =
            content.site().is_some() || content.rules().is_some_and(|rules| rules.base().is_some());
        Self {
            site: !is_given && !matches!(content, Content::Keys),
            base: !is_given && content.rules().is_some(),
            ..Self::default()
        }
    }

    /// `is_whole_lines` says that each text is a line, in which nothing was picked out.
    pub(super) fn for_file(options: &ReadOptions, is_whole_lines: bool) -> Self {
        let from = is_whole_lines && options.from.is_none();
        Self {
            from,
            column: from && options.columns.is_empty(),
            encoding: options.encoding.is_none(),
            ..Self::for_arguments(&options.content)
        }
    }

    /// The problem, the value that has it, and a way out.
    pub fn message(self, problem: Problem, value: &[u8]) -> String {
        let (cause, way_out) = self.cause_and_way_out(problem, value);
        format!("{cause} in {}{way_out}", quoted(value))
    }

    /// The same without the value.
    pub fn short_message(self, problem: Problem, value: &[u8]) -> String {
        let (cause, way_out) = self.cause_and_way_out(problem, value);
        cause + way_out
    }

    fn cause_and_way_out(self, problem: Problem, value: &[u8]) -> (String, &'static str) {
        let text = value.trim_ascii();
        let has_text_around_url = || {
            url_start(text)
                .is_some_and(|start| start > 0 || text.iter().any(u8::is_ascii_whitespace))
        };
        let is_path = text.strip_prefix(b"\"").unwrap_or(text).starts_with(b"/");
        let way_out = match problem {
            Problem::Url(Relative) if is_path && self.site => {
                " (use --site URL for paths on one site)"
            }
            Problem::NoSite => " (name the log's site with --site URL)",
            Problem::Url(Tab) if self.column && has_text_around_url() => {
                " (use --column for tables, or --from text to pick out the URL)"
            }
            Problem::Url(Relative | NoHost | Host | Port | Credentials | Tab)
                if self.from && !is_path && has_text_around_url() =>
            {
                return ("text around the URL".to_owned(), " (use --from text to pick it out)");
            }
            Problem::Url(Relative | NoHost | Host | Port | Credentials | Tab)
                if self.column && text.iter().any(|byte| b",;|\t".contains(byte)) =>
            {
                " (use --column for tables)"
            }
            Problem::Url(Relative)
                if self.base && (text.starts_with(b"?") || text.contains(&b'/')) =>
            {
                " (use --base URL for links found on one page)"
            }
            Problem::InnerSpace
            | Problem::Invisible(_)
            | Problem::SchemeTwice
            | Problem::Entity
                if self.from =>
            {
                " (use --from text to pick out the URL, or --from lines to take the line as it is)"
            }
            Problem::Url(NotUtf8) if self.encoding => {
                " (name the encoding with --encoding, such as windows-1252)"
            }
            Problem::Url(Nul) if self.encoding => {
                " (for UTF-16 without a byte-order mark, use --encoding utf-16le)"
            }
            Problem::Url(NotWebLink) => " (a short link must lead to a web page)",
            Problem::ExtraCells => " (quote a cell that holds the delimiter)",
            Problem::StrayQuote => " (to read quotes as text, use --no-quotes)",
            _ => "",
        };
        (problem.to_string(), way_out)
    }
}
