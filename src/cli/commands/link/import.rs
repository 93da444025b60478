//! `pageid link import`.

use anyhow::Result;
use clap::builder::Resettable::Reset;
use fearless_simd::{Level, dispatch};

use crate::cli::engine::{print, warn};
use crate::cli::formats::{Column, Content, FormatName, Purpose, Request};
use crate::cli::links::{LinkStatus, LinkWriter, NewLink, WRITE_BUDGET, exact_code, parse_prefix};
use crate::cli::options::{Choice, Database, FileArgs, one_of, parse_column};
use crate::cli::output::Status;
use crate::cli::records::{Outcome, Place, Problem, Records};
use crate::cli::terminal::counted;
use crate::rules::{Hosts, UrlError, link_text};

const FORMATS: &[Choice<FormatName>] = &[
    ("csv", FormatName::Csv, "A CSV or TSV table"),
    ("jsonl", FormatName::Jsonl, "JSON Lines, as `link list --json` prints them"),
];

#[derive(clap::Args)]
#[command(
    mut_arg("column", |column| column.short(None).long("url-column").default_value("url").help("The column of URLs")),
    mut_arg("from", |from| from.value_parser(one_of(FORMATS)).help("The input's format [default: judged by content]")),
    mut_arg("delimiter", |delimiter| delimiter.requires(Reset)),
    mut_arg("no_quotes", |no_quotes| no_quotes.requires(Reset))
)]
pub struct Args {
    #[command(flatten)]
    db: Database,
    #[command(flatten)]
    files: FileArgs,
    /// The column of codes, or of whole short links
    #[arg(long, value_name = "NAME", default_value = "code", value_parser = parse_column, help_heading = "Input")]
    code_column: Column,
    /// In a whole short link, the code is what follows this [default: the scheme and host]
    #[arg(long, value_name = "TEXT", default_value = "", hide_default_value = true, value_parser = parse_prefix, help_heading = "Input")]
    prefix: String,
    /// Report all that the import would, and store nothing
    #[arg(long, help_heading = "Input")]
    dry_run: bool,
}

/// The indices of the records' fields.
const CODE: usize = 0;
const STATUS: usize = 1;

const NOT_ONE_CODE: Problem = Problem::new("no code of 1 to 64 letters, digits, _ and -")
    .showing(Place::Field(CODE))
    .with_way_out("if more than a host stands before the code, name that with --prefix");
const NO_URL: Problem = Problem::new("a code with no URL").showing(Place::Record);
const NO_STATUS: Problem =
    Problem::new("a status that is neither active nor disabled").showing(Place::Field(STATUS));

pub fn run(Args { db, files, code_column, prefix, dry_run }: Args, level: Level) -> Result<Status> {
    let mut request = Request::new(level, Content::Links, None);
    request.add_field(code_column, true);
    request.add_field(Column::Named("status".to_owned()), false);
    let job = files.job(request, Purpose::Summarize)?;
    let open = if dry_run { LinkWriter::dry_run } else { LinkWriter::create };
    let (mut writer, mut hosts) = (db.named(open(&db.path))?, Hosts::default());
    let report = job.run_in_bulk(WRITE_BUDGET, |records, _, _| {
        let (mut links, mut bad) = (Vec::new(), Vec::new());
        for index in records.outcomes.indices(Outcome::Good) {
            match read_link(level, records, index, &prefix, &mut hosts) {
                Ok(link) => links.push(link),
                Err(problem) => bad.push((index, problem)),
            }
        }
        for (index, problem) in db.named(writer.add(&links))? {
            match problem {
                Some(problem) => bad.push((index, problem.showing(Place::Record))),
                None => records.outcomes.set(index, Outcome::Repeat),
            }
        }
        bad.into_iter().for_each(|(index, problem)| records.outcomes.reject(index, problem));
        Ok(records.count())
    })?;
    db.named(writer.finish())?;
    let new_links = counted(report.counts[Outcome::Good], "new link");
    print(format!("{new_links}, {} there already\n", report.counts[Outcome::Repeat]).as_bytes())?;
    if dry_run {
        warn("this was a dry run, so nothing was stored");
    }
    Ok(report.conclude())
}

fn read_link<'a>(
    level: Level,
    records: &'a Records,
    index: usize,
    prefix: &str,
    hosts: &mut Hosts,
) -> Result<NewLink<'a>, Problem> {
    let (cell, code) =
        (records.texts.span(index), unguarded(records.field(CODE, index).trim_ascii()));
    let url = match dispatch!(level, simd => link_text(simd, cell.narrow(unguarded(cell.bytes())), hosts))
    {
        Err(UrlError::Empty) if !code.is_empty() => return Err(NO_URL),
        url => url?.bytes(),
    };
    let status = match records.field(STATUS, index).trim_ascii() {
        b"" => None,
        word if word.eq_ignore_ascii_case(b"active") => Some(LinkStatus::Active),
        word if word.eq_ignore_ascii_case(b"disabled") => Some(LinkStatus::Disabled),
        _ => return Err(NO_STATUS),
    };
    Ok(NewLink { index, code: exact_code(code, prefix).ok_or(NOT_ONE_CODE)?, url, status })
}

/// `link list` puts a `'` before a cell that a spreadsheet would run.
fn unguarded(cell: &[u8]) -> &[u8] {
    if cell.starts_with(b"'-") { &cell[1..] } else { cell }
}
