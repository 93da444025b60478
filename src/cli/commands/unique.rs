//! `pageid unique`.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use pageid::Rules;
use pageid::md5::Digest;
use pageid::records::{Batch, Inputs, Style};
use pageid::seen::{SeenPages, Sighting};
use pageid::terminal::counted;

use super::id::page_digester;
use crate::cli::list::Settle;
use crate::cli::options::{FileArgs, InputOptions, RuleOptions};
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

pub fn run(Args { files, exclude, rules }: Args) -> Result<Status> {
    let rules = rules.rules()?;
    let list = files.list(Style::Records)?;
    let mut unique = Unique::default();
    for path in &exclude {
        unique = read_excluded(path, &files.options, &rules, unique.seen)?;
    }
    let (_, report) = list.run(page_digester(&rules), unique)?;
    Ok(report.conclude())
}

fn read_excluded(
    path: &Path,
    options: &InputOptions,
    rules: &Rules,
    seen: SeenPages,
) -> Result<Unique> {
    let mut list = options.list(Inputs::Files(vec![path.into()]), Style::Nothing);
    list.read_options.table = None;
    list.renderer.skips_invalid = true;
    let (unique, report) = list.run(page_digester(rules), Unique { seen, good_count: 0 })?;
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

impl Settle for Unique {
    type Findings = Vec<Digest>;

    fn settle(&mut self, batch: &mut Batch, digests: &mut Vec<Digest>) -> Result<()> {
        let sightings = self.seen.see_all(digests, |index| batch.outcomes.is_good(index))?;
        for (index, sighting) in sightings.into_iter().enumerate() {
            self.good_count += usize::from(sighting.is_some());
            batch.outcomes.drop_if(index, sighting == Some(Sighting::Repeat));
        }
        Ok(())
    }
}
