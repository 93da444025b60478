//! `pageid compare`.

use std::collections::HashSet;
use std::sync::Arc;

use anyhow::{Result, bail, ensure};
use clap::builder::NonEmptyStringValueParser;
use fearless_simd::Level;

use crate::bytes::Buffer;
use crate::cli::engine::{Origin, print};
use crate::cli::formats::{Purpose, write_cell};
use crate::cli::json;
use crate::cli::options::{FileArgs, RuleOptions};
use crate::cli::output::{Status, print_all};
use crate::cli::pages::{Entries, PageFinder, Tally};
use crate::number::write_decimal;

#[derive(clap::Args)]
#[command(mut_arg("files", |files| files.help("Two or more files, each in its own format; - is standard input")))]
pub struct Args {
    #[command(flatten)]
    files: FileArgs,
    /// The name of a file's column; give it once for each file, in order
    #[arg(long = "as", value_name = "NAME", value_parser = NonEmptyStringValueParser::new(), help_heading = "Output")]
    names: Vec<String>,
    /// Only pages that some file lacks
    #[arg(long, help_heading = "Output")]
    missing: bool,
    /// Print a JSON object for each page, with every value as a string
    #[arg(long, help_heading = "Output")]
    json: bool,
    #[command(flatten)]
    rules: RuleOptions,
}

pub fn run(Args { files, mut names, missing, json, rules }: Args, level: Level) -> Result<Status> {
    let (rules, request) = rules.checked(level)?;
    let mut job = files.job(request, Purpose::Compare)?;
    job.request.needs_utf8 = json;
    let origins = job.inputs.origins();
    ensure!(origins.len() > 1, "compare takes two or more files; for one, use `pageid count`");
    ensure!(
        names.iter().collect::<HashSet<_>>().len() == names.len(),
        "--as gives two files one name"
    );
    if names.is_empty() {
        names.extend(origins.iter().map(Origin::name));
    }
    ensure!(names.len() == origins.len(), "give --as once for each of the {} files", origins.len());

    let (tally, threads) = (Arc::new(Tally::new(names.len())), job.threads);
    let (shared, mut finder, mut entries) =
        (Arc::clone(&tally), PageFinder::new(level, &rules), Entries::default());
    let report = job.run(move |records, _| {
        finder.find(records);
        let add = |_, counts: &mut [u64]| {
            counts[records.input.number] += 1;
            Ok(())
        };
        shared.add_all(records, &finder.forms, &finder.digests, add, &mut entries)
    })?;

    if let Some(name) = report.missing_field() {
        bail!("no file has a field {name}");
    }

    if !json {
        print(&header(&names))?;
    }
    let member_starts: Vec<_> = names.iter().map(|name| json::member_start(name)).collect();
    let counts_len: usize =
        member_starts.iter().map(|start| if json { start.len() + 4 } else { 2 }).sum();
    let pages = tally.close();
    let usual_len = pages.texts.byte_len() / pages.count().max(1) + counts_len;
    print_all(threads, pages.count(), usual_len, move |indices, out| {
        for index in indices {
            match (pages.texts.get(index), pages.of(index)) {
                (_, counts) if missing && !counts.contains(&0) => {}
                (form, counts) if json => write_object(form, counts, &member_starts, out),
                (form, counts) => write_row(form, counts, out),
            }
        }
    })?;
    Ok(report.conclude())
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
