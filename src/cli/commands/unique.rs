//! `pageid unique`.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result};
use fearless_simd::Level;

use crate::cli::formats::{Inputs, Purpose};
use crate::cli::options::{FileArgs, RuleOptions};
use crate::cli::output::Status;
use crate::cli::pages::{PageFinder, SeenPages, Sightings, read_excluded};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    files: FileArgs,
    /// Treat the pages in this file, of any format, as seen already (repeatable)
    #[arg(long, value_name = "FILE", help_heading = "Input")]
    exclude: Vec<PathBuf>,
    #[command(flatten)]
    rules: RuleOptions,
}

pub fn run(Args { files, exclude, rules }: Args, level: Level) -> Result<Status> {
    let (rules, request) = rules.checked(level)?;
    let job = files.job(request.clone(), Purpose::Filter)?;
    let (mut finder, seen) = (PageFinder::new(level, &rules), Arc::new(SeenPages::default()));
    for path in &exclude {
        let inputs = Inputs::Files(vec![path.as_path().into()]);
        let job = files.options.job(request.clone(), Purpose::Exclude, inputs);
        read_excluded(job, finder.clone(), &seen).context("--exclude")?;
    }
    let mut sightings = Sightings::default();
    let report = job.run(move |records, _| {
        finder.find(records);
        seen.mark_repeats(records, &finder.digests, &mut sightings)
    })?;
    Ok(report.conclude())
}
