//! `pageid unique`.

use std::path::PathBuf;

use anyhow::{Context, Result};
use fearless_simd::Level;

use crate::cli::Status;
use crate::cli::formats::Inputs;
use crate::cli::options::{FileArgs, RuleOptions};
use crate::cli::pages::{Pages, SeenPages, Sighting, find_pages, read_excluded};
use crate::cli::run::{Batch, State, Style};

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
    let mut seen = SeenPages::default();
    for path in &exclude {
        let inputs = Inputs::Files(vec![path.as_path().into()]);
        let run = files.options.run(level, content.clone(), inputs, Style::Nothing, []);
        seen = read_excluded(run, &rules, seen).context("--exclude")?;
    }
    run.with_state(find_pages(level, &rules), Unique(seen))
}

struct Unique(SeenPages);

impl State<0> for Unique {
    type Findings = Pages;

    fn settle(
        &mut self,
        Batch { records, findings: pages, .. }: &mut Batch<0, Pages>,
    ) -> Result<()> {
        let sightings = self.0.see_all(&pages.digests, |index| records.outcomes.is_good(index))?;
        for (index, sighting) in sightings.into_iter().enumerate() {
            records.outcomes.drop_if(index, sighting == Some(Sighting::Repeat));
        }
        Ok(())
    }
}
