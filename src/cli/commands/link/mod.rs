//! `pageid link add`, `edit`, `disable`, `enable`, `list` and `import`.

mod import;
mod list;

use std::ffi::OsString;

use anyhow::Result;
use fearless_simd::{Level, dispatch};

use crate::bytes::Texts;
use crate::cli::engine::{print, warn};
use crate::cli::links::{LinkStatus, LinkWriter, NO_CODE, NewLink, UNKNOWN_CODE, code_in, is_code};
use crate::cli::options::Database;
use crate::cli::output::{Status, message};
use crate::cli::records::Problem;
use crate::rules::{Hosts, link_text};

#[derive(clap::Subcommand)]
#[command(defer = true)]
pub enum Action {
    /// Store a URL under a code that you choose
    #[command(before_help = "Example:\n  pageid link add summer-sale https://example.com/sale")]
    Add(Pair),
    /// Point a stored code at another URL
    #[command(before_help = "Example:\n  pageid link edit summer-sale https://example.com/autumn")]
    Edit(Pair),
    /// Take links down; their codes are never given out again
    #[command(before_help = "Example:\n  pageid link disable summer-sale")]
    Disable(Codes),
    /// Put disabled links back
    #[command(before_help = "Example:\n  pageid link enable summer-sale")]
    Enable(Codes),
    /// Print the links as CSV, in code order
    #[command(before_help = "Example:\n  pageid link list example.com/sale")]
    List(list::Args),
    /// Store a table's links under their own codes
    #[command(before_help = "Example:\n  pageid link import --code-column keyword yourls.csv")]
    Import(import::Args),
}

#[derive(clap::Args)]
pub struct Pair {
    /// 1 to 64 of A-Z a-z 0-9 _ -
    code: OsString,
    /// Where it is to lead
    url: OsString,
    #[command(flatten)]
    db: Database,
}

#[derive(clap::Args)]
pub struct Codes {
    /// Codes, or whole short links
    #[arg(value_name = "CODE", required = true)]
    codes: Vec<OsString>,
    #[command(flatten)]
    db: Database,
}

pub fn run(action: Action, level: Level) -> Result<Status> {
    let refusals = match action {
        Action::Add(pair) => add(&pair, level)?,
        Action::Edit(pair) => edit(&pair, level)?,
        Action::Disable(codes) => set_status(&codes, LinkStatus::Disabled)?,
        Action::Enable(codes) => set_status(&codes, LinkStatus::Active)?,
        Action::List(args) => return list::run(args),
        Action::Import(args) => return import::run(args, level),
    };
    refusals.iter().for_each(warn);
    Ok(Status::flagged_if(!refusals.is_empty()))
}

fn refusal(problem: impl Into<Problem>, value: &OsString) -> String {
    message(problem, value.as_encoded_bytes())
}

impl Pair {
    /// The trimmed URL, checked as `short` checks one.
    fn url(&self, level: Level) -> Result<Vec<u8>, String> {
        let given = Texts::from_iter([self.url.as_encoded_bytes()]);
        let link = dispatch!(level, simd => link_text(simd, given.span(0), &mut Hosts::default()));
        link.map(|link| link.bytes().to_vec()).map_err(|error| refusal(error, &self.url))
    }
}

fn add(pair @ Pair { code: given, db, .. }: &Pair, level: Level) -> Result<Vec<String>> {
    let code = given.as_encoded_bytes();
    let url = match pair.url(level) {
        _ if !is_code(code) => return Ok(vec![refusal(NO_CODE, given)]),
        Err(refusal) => return Ok(vec![refusal]),
        Ok(url) => url,
    };
    let mut links = db.named(LinkWriter::create(&db.path))?;
    let link = NewLink { index: 0, code, url: &url, status: Some(LinkStatus::Active) };
    let refused: Vec<_> =
        db.named(links.add(&[link]))?.into_iter().filter_map(|(_, problem)| problem).collect();
    db.named(links.finish())?;
    if refused.is_empty() {
        print(&[code, b"\n"].concat())?;
    }
    Ok(refused.into_iter().map(|problem| refusal(problem, given)).collect())
}

fn edit(pair @ Pair { code: given, db, .. }: &Pair, level: Level) -> Result<Vec<String>> {
    let url = match pair.url(level) {
        Err(refusal) => return Ok(vec![refusal]),
        Ok(url) => url,
    };
    let mut links = db.named(LinkWriter::open(&db.path))?;
    let is_known = db.named(links.edit(code_of(given), &url))?;
    db.named(links.finish())?;
    Ok(Vec::from_iter((!is_known).then(|| refusal(UNKNOWN_CODE, given))))
}

fn set_status(Codes { codes: given, db }: &Codes, status: LinkStatus) -> Result<Vec<String>> {
    let mut links = db.named(LinkWriter::open(&db.path))?;
    let codes: Vec<_> = given.iter().map(code_of).collect();
    let are_known = db.named(links.set_statuses(&codes, status))?;
    db.named(links.finish())?;
    let unknown = given.iter().zip(are_known).filter(|(_, is_known)| !is_known);
    Ok(unknown.map(|(code, _)| refusal(UNKNOWN_CODE, code)).collect())
}

/// A text that holds no code is tried as it is, since SQL can have stored any.
fn code_of(given: &OsString) -> &[u8] {
    code_in(given.as_encoded_bytes().trim_ascii(), "").unwrap_or(given.as_encoded_bytes())
}
