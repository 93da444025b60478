//! `pageid explain`.

mod advice;

use std::ffi::OsString;

use anyhow::{Result, anyhow};
use fearless_simd::Level;

use crate::cli::engine::print;
use crate::cli::options::{FORMATS, RuleOptions};
use crate::cli::output::{Hints, Status};
use crate::cli::records::Input;
use crate::cli::terminal::escaped;
use crate::md5::Digest;
use crate::rules::{Canonicalizer, Parts, UrlError, cut_at};
use crate::{PageId, Rules};
use advice::advice;

/// A part that is longer than this does not widen the first column for the other parts.
const MAX_ALIGNED_CHARS: usize = 48;

#[derive(clap::Args)]
pub struct Args {
    /// The URL to explain
    url: OsString,
    /// A second URL, to compare with the first
    #[arg(value_name = "URL")]
    other: Option<OsString>,
    #[command(flatten)]
    rules: RuleOptions,
}

pub fn run(Args { url, other, rules }: Args, level: Level) -> Result<Status> {
    let (rules, request) = rules.checked(level)?;
    let explained = |url: OsString| {
        let url = url.as_encoded_bytes();
        let located = request.site.as_ref().map_or(url.into(), |site| site.locate(url));
        let refusal = |error: UrlError| {
            anyhow!(Hints::new(&request, &Input::default()).message(error.into(), url))
        };
        Explained::new(level, &rules, &located).map_err(refusal)
    };
    let first = explained(url)?;
    let (lines, differ) = match other.map(explained).transpose()? {
        None => (first.lines(), false),
        Some(second) => {
            let differ = first.canonical != second.canonical;
            let verdict =
                if differ { first.differences(&second) } else { "These are one page.".to_owned() };
            let advice = advice(level, &rules, [&first.url, &second.url]);
            ([vec![verdict, advice], first.short_lines(), second.short_lines()].concat(), differ)
        }
    };
    print((lines.join("\n") + "\n").as_bytes())?;
    Ok(Status::flagged_if(differ))
}

/// The parts of a URL, each with its name. One that is absent is empty.
type NamedParts = [(&'static str, Vec<u8>); 7];

fn named(parts: Parts) -> NamedParts {
    [
        ("scheme", parts.scheme),
        ("user", parts.credentials),
        ("host", Some(parts.host)),
        ("port", parts.port),
        ("path", Some(parts.path)),
        ("query", parts.query),
        ("fragment", parts.fragment),
    ]
    .map(|(name, text)| (name, text.unwrap_or_default().to_vec()))
}

struct Explained {
    url: Vec<u8>,
    canonical: Vec<u8>,
    given: NamedParts,
    kept: NamedParts,
    /// The name of the other rules, and what they make of the URL.
    other: (&'static str, Result<Vec<u8>, UrlError>),
    /// What either set of rules takes for a password. The other set may have put it in any part.
    passwords: Vec<Vec<u8>>,
}

impl Explained {
    fn new(level: Level, rules: &Rules, url: &[u8]) -> Result<Self, UrlError> {
        let (other_name, other_rules) = match rules {
            Rules::Page(_) => ("php", Rules::Php),
            Rules::Php => ("page", Rules::default()),
        };
        let [mut ours, mut theirs] =
            [rules, &other_rules].map(|rules| Canonicalizer::new(level, rules));
        let canonical = ours.canonical(url).map(<[u8]>::to_vec)?;
        let other = (other_name, theirs.canonical(url).map(<[u8]>::to_vec));
        let given = ours.parts(url).expect("the URL is good");
        let passwords = [Some(given), theirs.parts(url)].map(|parts| parts?.password());
        Ok(Self {
            url: url.to_vec(),
            given: named(given),
            kept: named(rules.parts_of_form(&canonical, &given)),
            canonical,
            other,
            passwords: passwords.into_iter().flatten().map(<[u8]>::to_vec).collect(),
        })
    }

    /// Prepares a piece of the URL for the terminal, and hides the password before each `@`.
    fn shown(&self, text: &[u8]) -> String {
        let mut shown = Vec::new();
        for &byte in text {
            if byte == b'@'
                && let Some(start) = self.password_start(&shown)
            {
                shown.splice(start.., *b"***");
            }
            shown.push(byte);
        }
        escaped(&shown)
    }

    /// Where the password that ends `text` starts. The PHP rules may have lower-cased it.
    fn password_start(&self, text: &[u8]) -> Option<usize> {
        self.passwords.iter().find_map(|password| {
            let start = text.len().checked_sub(password.len())?;
            (!password.is_empty() && text[start..].eq_ignore_ascii_case(password)).then_some(start)
        })
    }

    fn lines(&self) -> Vec<String> {
        let digest = Digest::of(&self.canonical);
        let id = PageId::of(digest);
        let mut rows = vec![("url", self.shown(&self.url))];
        let mut parts = vec![("", "given".to_owned(), "kept".to_owned())];
        parts.extend(self.parts());
        rows.extend(aligned(parts, "  "));
        rows.extend([("canonical", self.shown(&self.canonical)), ("md5", digest.to_string())]);
        rows.extend(FORMATS.iter().map(|&(name, format, _)| (name, id.format(format))));
        rows.extend(self.note().map(|note| ("note", note)));
        labelled(rows).collect()
    }

    /// A blank line and at most ten more, so that two URLs fit one screen.
    fn short_lines(&self) -> Vec<String> {
        let mut rows = vec![("url", self.shown(&self.url))];
        rows.extend(aligned(self.parts(), " -> "));
        let id = PageId::of(Digest::of(&self.canonical));
        rows.extend([("canonical", self.shown(&self.canonical)), ("dec", id.to_string())]);
        [String::new()].into_iter().chain(labelled(rows)).collect()
    }

    fn parts(&self) -> Vec<PartRow> {
        let mut rows = Vec::new();
        for ((name, given), (_, kept)) in self.given.iter().zip(&self.kept) {
            let shown = match cut_at(b':', given) {
                (user, Some(_)) if *name == "user" => escaped(user) + ":***",
                _ => self.shown(given),
            };
            match (given.is_empty(), kept.is_empty()) {
                (true, true) => {}
                (false, true) => rows.push((*name, shown, "(dropped)".to_owned())),
                (_, false) => rows.push((*name, shown, self.shown(kept))),
            }
        }
        rows
    }

    /// What the other rules make of the URL, if that is not the same.
    fn note(&self) -> Option<String> {
        match &self.other {
            (_, Ok(form)) if *form == self.canonical => None,
            (name, Ok(form)) => {
                let id = PageId::of(Digest::of(form));
                Some(format!("--rules {name} gives another ID: {id}, of {}", self.shown(form)))
            }
            (name, Err(error)) => Some(format!("--rules {name} gives no ID, finding {error}")),
        }
    }

    fn differences(&self, other: &Self) -> String {
        let parts = self.kept.iter().zip(&other.kept);
        let names: Vec<_> =
            parts.filter(|(ours, theirs)| ours != theirs).map(|((name, _), _)| *name).collect();
        // Under the PHP rules, a lone `?` tells two pages apart.
        let names = if names.is_empty() { "query".to_owned() } else { names.join(", ") };
        format!("These are different pages. They differ in: {names}.")
    }
}

/// A part's name, and the part as given and as kept.
type PartRow = (&'static str, String, String);

fn aligned(parts: Vec<PartRow>, gap: &str) -> impl Iterator<Item = (&'static str, String)> {
    let lengths = parts.iter().map(|(_, given, _)| given.chars().count());
    let width = lengths.filter(|&len| len <= MAX_ALIGNED_CHARS).max().unwrap_or(0);
    parts.into_iter().map(move |(name, given, kept)| (name, format!("{given:width$}{gap}{kept}")))
}

fn labelled(rows: Vec<(&str, String)>) -> impl Iterator<Item = String> {
    rows.into_iter().map(|(label, text)| format!("{label:<10} {text}"))
}
