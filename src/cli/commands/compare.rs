//! `pageid compare`.

use std::sync::Arc;

use anyhow::{Result, bail};
use fearless_simd::Level;

use crate::bytes::Buffer;
use crate::cli::engine::output::Output;
use crate::cli::formats::{Inputs, write_cell};
use crate::cli::options::{FileArgs, RuleOptions};
use crate::cli::pages::{Entries, Ledger, PageFinder, Pages, Tally};
use crate::cli::run::{Batch, Report, State, Style, print_all};
use crate::cli::{Status, json};
use crate::number::write_decimal;

#[derive(clap::Args)]
#[command(mut_arg("files", |files| files.help("Two or more files, each in its own format; - is standard input")))]
pub struct Args {
    #[command(flatten)]
    files: FileArgs,
    /// Only pages that some file lacks
    #[arg(long, help_heading = "Output")]
    missing: bool,
    /// Print a JSON object for each page, with every value as a string
    #[arg(long, help_heading = "Output")]
    json: bool,
    #[command(flatten)]
    rules: RuleOptions,
}

type Findings = (Pages, Entries);

pub fn run(Args { files, missing, json, rules }: Args, level: Level) -> Result<Status> {
    let (rules, content) = rules.checked()?;
    let mut run = files.run(level, content, Style::Nothing)?;
    run.read_options.may_lack_column = true;
    let names: Vec<_> = match &run.inputs {
        Inputs::Files(origins) if origins.len() > 1 => {
            origins.iter().map(ToString::to_string).collect()
        }
        _ => bail!("compare takes two or more files; for one, use `pageid count`"),
    };
    let tally = Arc::new(Tally::new(names.len()));
    let (mut finder, shared) = (PageFinder::new(level, &rules), Arc::clone(&tally));
    finder.needs_utf8 = json;
    let compute =
        move |Batch { records, findings: (pages, entries), .. }: &mut Batch<0, Findings>| {
            finder.find(records, pages);
            let add = |_, counts: &mut [u64]| {
                counts[records.input.number] += 1;
                Ok(())
            };
            let outcome = shared.add_all(
                records.turn,
                &pages.digests,
                |index| records.outcomes.is_good(index),
                add,
                entries,
            );
            records.fail_on(outcome);
        };
    let compare =
        Compare { names, missing, json, threads: run.threads, tally, ledger: Ledger::default() };
    run.with_state(compute, compare)
}

struct Compare {
    names: Vec<String>,
    missing: bool,
    json: bool,
    threads: usize,
    tally: Arc<Tally>,
    ledger: Ledger,
}

impl State<0> for Compare {
    type Findings = Findings;

    fn settle(
        &mut self,
        Batch { records, findings: (pages, entries), .. }: &mut Batch<0, Findings>,
    ) -> Result<()> {
        records.fail_on(self.ledger.keep_new(entries, |index| &pages.forms[index]));
        Ok(())
    }

    fn finish(self, report: &Report, mut output: Output) -> Result<Status> {
        let Self { names, missing, json, threads, tally, ledger } = self;
        if !json {
            output.write(&header(&names), false)?;
        }
        let member_starts: Vec<_> = names.iter().map(|name| json::member_start(name)).collect();
        let counts_len: usize =
            member_starts.iter().map(|start| if json { start.len() + 4 } else { 2 }).sum();
        let (count, totals) = (ledger.rows.len(), tally.close());
        let usual_len = ledger.texts.byte_len() / count.max(1) + counts_len;
        print_all(threads, output, count, usual_len, move |indices, out| {
            for index in indices {
                match (ledger.texts.get(index), totals.of(ledger.rows[index])) {
                    (_, counts) if missing && !counts.contains(&0) => {}
                    (form, counts) if json => write_object(form, counts, &member_starts, out),
                    (form, counts) => write_row(form, counts, out),
                }
            }
        })?;
        Ok(report.conclude())
    }
}

fn header(names: &[String]) -> Buffer {
    let mut header = Buffer::default();
    header.extend(b"page");
    for name in names {
        header.push(b',');
        write_cell(name.as_bytes(), b',', &mut header);
    }
    header.push(b'\n');
    header
}

fn write_row(form: &[u8], counts: &[u64], out: &mut Buffer) {
    write_cell(form, b',', out);
    for &count in counts {
        out.push(b',');
        write_decimal(count, out);
    }
    out.push(b'\n');
}

fn write_object(form: &[u8], counts: &[u64], member_starts: &[String], out: &mut Buffer) {
    out.extend(b"{\"page\":");
    json::write_bytes(form, out);
    out.extend(b",\"counts\":{");
    for (place, (start, &count)) in member_starts.iter().zip(counts).enumerate() {
        // The first member has no comma before it.
        out.extend(&start.as_bytes()[usize::from(place == 0)..]);
        json::write_number(count, out);
    }
    out.extend(b"}}\n");
}
