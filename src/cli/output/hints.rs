//! Messages about bad records. They offer only options that the command has and was not given.

use crate::cli::formats::{Content, Request};
use crate::cli::records::{Advice, Input, Problem};
use crate::cli::terminal::quoted_around;
use crate::rules::UrlError;

/// The options that may be offered for one input.
#[derive(Clone, Copy, Default)]
pub struct Hints<'a> {
    site: bool,
    base: bool,
    encoding: bool,
    input: Option<&'a Input>,
}

/// The message for a value that no option could mend.
pub fn message(problem: impl Into<Problem>, value: &[u8]) -> String {
    Hints::default().message(problem.into(), value)
}

impl<'a> Hints<'a> {
    pub fn new(request: &Request, input: &'a Input) -> Self {
        let is_placed = request.site.is_some() || request.base().is_some();
        Self {
            site: !is_placed && !matches!(request.content, Content::Keys),
            base: !is_placed && request.rules().is_some(),
            encoding: input.name.is_some() && request.encoding.is_none(),
            input: Some(input),
        }
    }

    /// The problem, the value that has it, and a way out.
    pub fn message(self, problem: Problem, value: &[u8]) -> String {
        let (cause, way_out) = self.cause_and_way_out(problem, value);
        format!("{cause} in {}{way_out}", quoted_around(value, problem.spot))
    }

    /// The same without the value.
    pub fn short_message(self, problem: Problem, value: &[u8]) -> String {
        let (cause, way_out) = self.cause_and_way_out(problem, value);
        cause + &way_out
    }

    fn cause_and_way_out(self, problem: Problem, value: &[u8]) -> (String, String) {
        let text = value.trim_ascii();
        let is_path = text.strip_prefix(b"\"").unwrap_or(text).starts_with(b"/");
        let needs_site = self.site && is_path && problem.url_error() == Some(UrlError::Relative);
        let advise = self.input.and_then(|input| input.advise).filter(|_| !needs_site);
        if let Some(Advice { cause, way_out }) = advise.and_then(|advise| advise(problem, text)) {
            return (cause.map_or(problem.to_string(), String::from), format!(" ({way_out})"));
        }
        let way_out = match problem.url_error() {
            _ if needs_site => Some("use --site URL for paths on one site"),
            Some(UrlError::Relative)
                if self.base && (text.starts_with(b"?") || text.contains(&b'/')) =>
            {
                Some("use --base URL for links found on one page")
            }
            Some(UrlError::NotUtf8) if self.encoding => {
                Some("name the encoding with --encoding, such as windows-1252")
            }
            Some(UrlError::Nul) if self.encoding => {
                Some("for UTF-16 without a byte-order mark, use --encoding utf-16le")
            }
            Some(UrlError::NotWebLink) => Some("a short link must lead to a web page"),
            _ => problem.way_out,
        };
        (problem.to_string(), way_out.map(|way_out| format!(" ({way_out})")).unwrap_or_default())
    }
}
