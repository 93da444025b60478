//! `pageid link add`, `edit`, `disable` and `enable`.

use std::ffi::OsString;

use anyhow::Result;
use fearless_simd::{Level, dispatch};

use crate::bytes::Texts;
use crate::cli::engine::{print, warn};
use crate::cli::links::{
    LinkStatus, LinkWriter, NO_CODE, NewLink, UNKNOWN_CODE, code_in, is_code, parse_prefix,
};
use crate::cli::options::Database;
use crate::cli::output::{Status, message};
use crate::cli::terminal::{listed, quoted, shown};
use crate::rules::{Hosts, link_text};

#[derive(clap::Args)]
pub struct AddArgs {
    /// 1 to 64 of A-Z a-z 0-9 _ -
    code: OsString,
    /// Where it is to lead
    url: OsString,
    #[command(flatten)]
    db: Database,
}

#[derive(clap::Args)]
pub struct EditArgs {
    /// A code or, with --prefix, a short link
    code: OsString,
    /// Where it is to lead
    url: OsString,
    #[command(flatten)]
    links: Links,
}

#[derive(clap::Args)]
pub struct StatusArgs {
    /// Codes or, with --prefix, short links
    #[arg(value_name = "CODE", required = true)]
    codes: Vec<OsString>,
    #[command(flatten)]
    links: Links,
}

#[derive(clap::Args)]
struct Links {
    #[command(flatten)]
    db: Database,
    /// Also take short links that start with this
    #[arg(long, value_name = "TEXT", value_parser = parse_prefix)]
    prefix: Option<String>,
}

impl Links {
    /// The code that `given` names. A text that is no short link is taken whole, since SQL can have
    /// stored any code. Its end is never taken alone, because the end of a destination could be
    /// another link's code.
    fn code<'a>(&self, given: &'a OsString) -> &'a [u8] {
        let text = given.as_encoded_bytes().trim_ascii();
        let prefix = self.prefix.as_deref().filter(|prefix| !prefix.is_empty() && !is_code(text));
        prefix.and_then(|prefix| code_in(text, prefix)).unwrap_or(text)
    }

    /// Says why `given` named no link.
    fn refuse(&self, given: &OsString, writer: &mut LinkWriter) -> Result<()> {
        let (text, is_code) = (given.as_encoded_bytes(), is_code(self.code(given)));
        let codes = self.db.named(writer.codes_of(text.trim_ascii()))?;
        let codes = listed(codes.iter().map(|code| String::from_utf8_lossy(code)), " and ");
        warn(match codes.is_empty() {
            false => {
                format!("{} is a destination, not a code; it is stored under {codes}", quoted(text))
            }
            true if is_code => message(UNKNOWN_CODE, text),
            true => message(
                NO_CODE.with_way_out("for a short link, name its start with --prefix"),
                text,
            ),
        });
        Ok(())
    }
}

/// The trimmed URL, checked as `short` checks one. A bad one gets its message.
fn destination(url: &OsString, level: Level) -> Option<Vec<u8>> {
    let given = Texts::from_iter([url.as_encoded_bytes()]);
    let link = dispatch!(level, simd => link_text(simd, given.span(0), &mut Hosts::default()));
    Some(link.inspect_err(|&error| warn(message(error, &given[0]))).ok()?.bytes().to_vec())
}

pub fn add(AddArgs { code, url, db }: AddArgs, level: Level) -> Result<Status> {
    let code = code.as_encoded_bytes();
    if !is_code(code) {
        warn(message(NO_CODE, code));
        return Ok(Status::Flagged);
    }
    let Some(url) = destination(&url, level) else { return Ok(Status::Flagged) };
    let mut writer = db.named(LinkWriter::create(&db.path))?;
    let link = NewLink { index: 0, code, url: &url, status: Some(LinkStatus::Active) };
    let problem = db.named(writer.add(&[link]))?.pop().and_then(|(_, problem)| problem);
    db.named(writer.finish())?;
    match problem {
        Some(problem) => warn(message(problem, code)),
        None => print(&[code, b"\n"].concat())?,
    }
    Ok(Status::flagged_if(problem.is_some()))
}

pub fn edit(EditArgs { code: given, url, links }: EditArgs, level: Level) -> Result<Status> {
    let Some(url) = destination(&url, level) else { return Ok(Status::Flagged) };
    let (db, code) = (&links.db, links.code(&given));
    let mut writer = db.named(LinkWriter::open(&db.path))?;
    let old_url = db.named(writer.edit(code, &url))?;
    match &old_url {
        Some(old_url) if *old_url == url => {}
        Some(old_url) => warn(format_args!(
            "{} now leads to {}, and no longer to {}",
            shown(code),
            shown(&url),
            shown(old_url)
        )),
        None => links.refuse(&given, &mut writer)?,
    }
    db.named(writer.finish())?;
    Ok(Status::flagged_if(old_url.is_none()))
}

pub fn set_status(
    StatusArgs { codes: given, links }: StatusArgs,
    status: LinkStatus,
) -> Result<Status> {
    let (db, codes): (_, Vec<_>) =
        (&links.db, given.iter().map(|given| links.code(given)).collect());
    let mut writer = db.named(LinkWriter::open(&db.path))?;
    let old_links = db.named(writer.set_statuses(&codes, status))?;
    let verb = if status == LinkStatus::Active { "enabled" } else { "disabled" };
    for ((given, code), old_link) in given.iter().zip(codes).zip(&old_links) {
        match old_link {
            Some((_, old_status)) if *old_status == status => {}
            Some((url, _)) => {
                warn(format_args!("{verb} {}, which leads to {}", shown(code), shown(url)))
            }
            None => links.refuse(given, &mut writer)?,
        }
    }
    db.named(writer.finish())?;
    Ok(Status::flagged_if(old_links.contains(&None)))
}
