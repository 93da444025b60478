//! The fields of a log entry, whichever kind of log it is from.

use std::borrow::Cow;

use crate::cli::formats::Column;
use crate::cli::formats::text::url_start;
use crate::rules::{cut_at, path_start};

#[derive(Clone, Copy, PartialEq)]
pub enum Name {
    /// What was requested: a path with its query, or a whole URL.
    Url,
    Host,
    Method,
    Path,
    Status,
    Bytes,
    Referrer,
    Agent,
}

impl Name {
    pub fn of(column: &Column) -> Option<Self> {
        Some(match &*column.name().to_lowercase() {
            "url" => Self::Url,
            "host" => Self::Host,
            "method" => Self::Method,
            "path" => Self::Path,
            "status" => Self::Status,
            "bytes" => Self::Bytes,
            "referrer" => Self::Referrer,
            "agent" => Self::Agent,
            _ => return None,
        })
    }
}

pub trait Entry<'a> {
    /// A field as the line has it, with its escapes undone. The host may still have a port, and the
    /// path is still the whole URL.
    fn logged(&self, name: Name) -> Option<Cow<'a, [u8]>>;

    /// The host that the request was for, with any unusual port. A usual one would not change the
    /// page, and would keep the URL off the fastest route through the rules.
    #[inline(always)]
    fn server(&self) -> Option<Cow<'a, [u8]>> {
        Some(part_of(self.logged(Name::Host)?, |host| {
            host.strip_suffix(b":443").or(host.strip_suffix(b":80")).unwrap_or(dash_as_empty(host))
        }))
    }

    /// A field as the user sees it. It is `None` if the line's shape does not show it for sure.
    #[inline(always)]
    fn field(&self, name: Name) -> Option<Cow<'a, [u8]>> {
        match name {
            Name::Host => match self.logged(Name::Url).filter(|url| is_absolute(url)) {
                Some(url) => Some(part_of(url, |url| without_port(cut_url(url).0))),
                None => self.server().map(|server| part_of(server, without_port)),
            },
            Name::Path => {
                self.logged(Name::Url).map(|url| part_of(url, |url| cut_at(b'?', cut_url(url).1).0))
            }
            _ => self.logged(name).map(|value| part_of(value, dash_as_empty)),
        }
    }
}

#[inline(always)]
fn part_of(text: Cow<[u8]>, part: impl Fn(&[u8]) -> &[u8]) -> Cow<[u8]> {
    match text {
        Cow::Borrowed(text) => part(text).into(),
        Cow::Owned(text) => part(&text).to_vec().into(),
    }
}

#[inline(always)]
pub fn dash_as_empty(value: &[u8]) -> &[u8] {
    if value == b"-" { &value[..0] } else { value }
}

#[inline(always)]
pub fn is_absolute(url: &[u8]) -> bool {
    !url.starts_with(b"/") && url_start(url) == Some(0)
}

/// A requested URL's host and port, if it has them, and all that follows.
fn cut_url(url: &[u8]) -> (&[u8], &[u8]) {
    let (origin, path) =
        url.split_at(if is_absolute(url) { path_start(url).unwrap_or(0) } else { 0 });
    (origin.rsplit(|byte| b"/@".contains(byte)).next().unwrap_or(origin), path)
}

pub fn without_port(host: &[u8]) -> &[u8] {
    let digit_count = host.iter().rev().take_while(|byte| byte.is_ascii_digit()).count();
    host[..host.len() - digit_count].strip_suffix(b":").filter(|_| digit_count > 0).unwrap_or(host)
}
