//! `pageid explain`.

use std::ffi::OsString;

use anyhow::{Result, anyhow};
use pageid::canonical::Pieces;
use pageid::md5::Digest;
use pageid::records::Problem;
use pageid::terminal::{escaped, without_password};
use pageid::{Identifier, PageId, Rules};

use crate::cli::Status;
use crate::cli::options::{FORMATS, RuleOptions};
use crate::cli::output::print;

/// A longer piece does not push the others' second column along with it.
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

pub fn run(Args { url, other, rules }: Args) -> Result<Status> {
    let rules = rules.rules()?;
    let first = Explained::new(&rules, url.as_encoded_bytes())?;
    let mut lines = first.lines();
    let mut differ = false;
    if let Some(other) = other {
        let second = Explained::new(&rules, other.as_encoded_bytes())?;
        differ = first.canonical != second.canonical;
        let verdict =
            if differ { first.differences(&second) } else { "These are one page.".to_owned() };
        lines.extend([vec![String::new()], second.lines(), vec![String::new(), verdict]].concat());
    }
    print((lines.join("\n") + "\n").as_bytes())?;
    Ok(Status::flagged_if(differ))
}

struct Explained<'a> {
    rules: &'a Rules,
    url: &'a [u8],
    canonical: Vec<u8>,
}

impl<'a> Explained<'a> {
    fn new(rules: &'a Rules, url: &'a [u8]) -> Result<Self> {
        let canonical = Identifier::new(rules).canonical(url).map(<[u8]>::to_vec);
        Ok(Self {
            rules,
            url,
            canonical: canonical.map_err(|error| anyhow!(Problem::from(error).message(url)))?,
        })
    }

    fn pieces(&self) -> (Pieces<'_>, Pieces<'_>) {
        Pieces::given_and_kept(self.rules, self.url, &self.canonical)
    }

    /// The URL, or a form of it that may still hold its password.
    fn shown(&self, text: &[u8]) -> String {
        if self.pieces().0.credentials.is_some() {
            escaped(&without_password(text))
        } else {
            escaped(text)
        }
    }

    fn lines(&self) -> Vec<String> {
        let digest = Digest::of(&self.canonical);
        let id = PageId(digest.first_half());
        let mut rows = vec![("url", self.shown(self.url))];
        rows.extend(self.piece_rows());
        rows.extend([("canonical", escaped(&self.canonical)), ("md5", digest.to_string())]);
        rows.extend(FORMATS.iter().map(|&(name, format, _)| (name, id.format(format))));
        rows.extend(self.other_rule_set().map(|note| ("note", note)));
        rows.into_iter().map(|(label, text)| format!("{label:<10} {text}")).collect()
    }

    fn piece_rows(&self) -> Vec<(&'static str, String)> {
        let (given, kept) = self.pieces();
        let mut rows = vec![("", "given".to_owned(), "kept".to_owned())];
        for ((name, given), (_, kept)) in given.named().into_iter().zip(kept.named()) {
            let shown = match given.iter().position(|&byte| byte == b':').filter(|_| name == "user")
            {
                Some(colon) => escaped(&given[..colon]) + ":***",
                None => escaped(given),
            };
            match (given, kept) {
                ([], []) => {}
                (_, []) => rows.push((name, shown, "(dropped)".to_owned())),
                _ => rows.push((name, shown, escaped(kept))),
            }
        }
        let lengths = rows.iter().map(|(_, given, _)| given.chars().count());
        let width = lengths.filter(|&len| len <= MAX_ALIGNED_CHARS).max().unwrap_or(0);
        rows.into_iter()
            .map(|(name, given, kept)| (name, format!("{given:width$}  {kept}")))
            .collect()
    }

    /// What the other rule set makes of the URL, if that is not the same.
    fn other_rule_set(&self) -> Option<String> {
        let (name, rules) = match self.rules {
            Rules::Page(_) => ("php", Rules::Php),
            Rules::Php => ("page", Rules::default()),
        };
        match Identifier::new(&rules).canonical(self.url) {
            Ok(form) if form == self.canonical => None,
            Ok(form) => {
                let id = Digest::of(form).first_half();
                Some(format!("--rules {name} gives another ID: {id}, of {}", self.shown(form)))
            }
            Err(error) => Some(format!("--rules {name} gives no ID, finding {error}")),
        }
    }

    fn differences(&self, other: &Self) -> String {
        let pieces = self.pieces().1.named().into_iter().zip(other.pieces().1.named());
        let names: Vec<_> =
            pieces.filter(|(ours, theirs)| ours != theirs).map(|((name, _), _)| name).collect();
        // Under the PHP rules, a lone `?` tells two pages apart.
        let names = if names.is_empty() { "query".to_owned() } else { names.join(", ") };
        format!("These are different pages. They differ in: {names}.")
    }
}
