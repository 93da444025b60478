//! `pageid unique`.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result};
use fearless_simd::Level;

use crate::cli::Status;
use crate::cli::formats::Inputs;
use crate::cli::options::{FileArgs, RuleOptions};
use crate::cli::pages::{PageFinder, Pages, SeenPages, Sighting, Sightings, read_excluded};
use crate::cli::run::{Batch, Style};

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
    let (rules, content) = rules.checked()?;
    let run = files.run(level, content.clone(), Style::Records)?;
    let seen = Arc::new(SeenPages::default());
    for path in &exclude {
        let inputs = Inputs::Files(vec![path.as_path().into()]);
        let run = files.options.run(level, content.clone(), inputs, Style::Nothing, []);
        read_excluded(run, &rules, &seen).context("--exclude")?;
    }
    let (mut finder, mut pages, mut sightings) =
        (PageFinder::new(level, &rules), Pages::default(), Sightings::default());
    run.answer(move |Batch { records, .. }| {
        finder.find(records, &mut pages);
        let is_page = |index| records.outcomes.is_good(index);
        let outcome = seen.see_all(records.turn, &pages.digests, is_page, &mut sightings);
        records
            .outcomes
            .drop_each(sightings.each.iter().map(|&sighting| sighting == Sighting::Repeat));
        records.fail_on(outcome);
    })
}
