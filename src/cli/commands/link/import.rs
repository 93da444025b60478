//! `pageid link import`.

use anyhow::Result;
use clap::builder::Resettable::Reset;
use fearless_simd::{Level, dispatch};

use crate::cli::Status;
use crate::cli::engine::output::Output;
use crate::cli::formats::{Column, Content, ExtraColumn, Problem, Records};
use crate::cli::links::{LinkStatus, LinkWriter, NewLink, WRITE_BUDGET, code_in};
use crate::cli::options::{Database, FileArgs, parse_column};
use crate::cli::run::{Batch, Report, State, Style};
use crate::cli::terminal::counted;
use crate::rules::{Hosts, UrlError, link_text};

#[derive(clap::Args)]
#[command(
    mut_arg("column", |column| column.short(None).long("url-column").default_value("url").help("The column of URLs")),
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
}

pub fn run(Args { db, files, code_column }: Args, level: Level) -> Result<Status> {
    let mut run = files.run(level, Content::Links { site: None }, Style::Nothing)?;
    run.read_options.extra_columns = vec![
        ExtraColumn { column: code_column, is_needed: true },
        ExtraColumn { column: Column::Named("status".to_owned()), is_needed: false },
    ];
    (run.read_options.pace.gather_budget, run.threads) = (WRITE_BUDGET, 1);
    let links = db.named(LinkWriter::create(&db.path))?;
    run.with_state(|_| (), Import { links, db, new_count: 0, old_count: 0 })
}

struct Import {
    links: LinkWriter,
    db: Database,
    new_count: usize,
    old_count: usize,
}

impl State<0> for Import {
    type Findings = ();

    fn settle(&mut self, Batch { records, .. }: &mut Batch<0>) -> Result<()> {
        let (mut links, mut bad, mut hosts) = (Vec::new(), Vec::new(), Hosts::default());
        for index in (0..records.texts.len()).filter(|&index| records.outcomes.is_good(index)) {
            match read_link(records, index, &mut hosts) {
                Ok(link) => links.push(link),
                Err(problem) => bad.push((index, problem)),
            }
        }
        let (new_count, refused) = self.db.named(self.links.add(&links))?;
        self.new_count += new_count;
        self.old_count += links.len() - new_count - refused.len();
        bad.into_iter()
            .chain(refused)
            .for_each(|(index, problem)| records.outcomes.reject(index, problem));
        Ok(())
    }

    fn finish(self, report: &Report, mut output: Output) -> Result<Status> {
        self.db.named(self.links.finish())?;
        let summary =
            format!("{}, {} there already\n", counted(self.new_count, "new link"), self.old_count);
        output.write(summary.as_bytes(), false)?;
        Ok(report.conclude())
    }
}

fn read_link<'a>(
    records: &'a Records,
    index: usize,
    hosts: &mut Hosts,
) -> Result<NewLink<'a>, Problem> {
    let (cell, code) = (records.texts.span(index), unguarded(records.extra(0, index).trim_ascii()));
    let url = match dispatch!(records.level(), simd => link_text(simd, cell.narrow(unguarded(cell.bytes())), hosts))
    {
        Err(UrlError::Empty) if !code.is_empty() => return Err(Problem::NoUrl),
        url => url?.bytes(),
    };
    let status = match records.extra(1, index).trim_ascii() {
        b"" => None,
        word if word.eq_ignore_ascii_case(b"active") => Some(LinkStatus::Active),
        word if word.eq_ignore_ascii_case(b"disabled") => Some(LinkStatus::Disabled),
        _ => return Err(Problem::NoStatus),
    };
    Ok(NewLink { index, code: code_in(code, "").ok_or(Problem::NoCode)?, url, status })
}

/// `link list` puts a `'` before a cell that a spreadsheet would run.
fn unguarded(cell: &[u8]) -> &[u8] {
    if cell.starts_with(b"'-") { &cell[1..] } else { cell }
}
