//! `pageid unique`.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use fearless_simd::Level;

use crate::Rules;
use crate::cli::formats::Inputs;
use crate::cli::options::{FileArgs, InputOptions, RuleOptions};
use crate::cli::pages::{Pages, SeenPages, Sighting, find_pages};
use crate::cli::run::{Batch, State, Style};
use crate::cli::terminal::counted;
use crate::cli::{Status, warn};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    files: FileArgs,
    /// Treat the pages in this URL list as seen already (repeatable)
    #[arg(long, value_name = "FILE", help_heading = "Input")]
    exclude: Vec<PathBuf>,
    #[command(flatten)]
    rules: RuleOptions,
}

pub fn run(Args { files, exclude, rules }: Args, level: Level) -> Result<Status> {
    let rules = rules.rules()?;
    let run = files.run(level, Style::Records)?;
    let mut unique = Unique::default();
    for path in &exclude {
        unique = read_excluded(path, level, &files.options, &rules, unique.seen)?;
    }
    run.with_state(find_pages(level, &rules), unique)
}

fn read_excluded(
    path: &Path,
    level: Level,
    options: &InputOptions,
    rules: &Rules,
    seen: SeenPages,
) -> Result<Unique> {
    let mut run = options.run(level, Inputs::Files(vec![path.into()]), Style::Nothing, []);
    run.read_options.table = None;
    run.skips_invalid = true;
    let (unique, report) =
        run.settle_all(find_pages(level, rules), Unique { seen, good_count: 0 })?;
    if report.bad_count > 0 {
        let (name, bad_lines) = (path.display(), counted(report.bad_count, "bad line"));
        ensure!(
            unique.good_count > 0,
            "{name}: {bad_lines} and no good URL; --exclude takes a list of URLs, not IDs or a table"
        );
        warn(format_args!("{name}: skipped {bad_lines}"));
    }
    Ok(unique)
}

#[derive(Default)]
struct Unique {
    seen: SeenPages,
    good_count: usize,
}

impl State<0> for Unique {
    type Findings = Pages;

    fn settle(
        &mut self,
        Batch { records, findings: pages, .. }: &mut Batch<0, Pages>,
    ) -> Result<()> {
        let sightings =
            self.seen.see_all(&pages.digests, |index| records.outcomes.is_good(index))?;
        for (index, sighting) in sightings.into_iter().enumerate() {
            self.good_count += usize::from(sighting.is_some());
            records.outcomes.drop_if(index, sighting == Some(Sighting::Repeat));
        }
        Ok(())
    }
}
