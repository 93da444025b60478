//! `pageid audit`.

use std::collections::BTreeMap;

use anyhow::Result;
use pageid::md5::Digest;
use pageid::records::{Batch, Style};
use pageid::seen::{SeenPages, Sighting, collision_chance};
use pageid::terminal::quoted;
use pageid::{Format, PageId};

use super::id::page_digester;
use crate::cli::Status;
use crate::cli::list::Settle;
use crate::cli::options::{FileArgs, FormatOption, RuleOptions};
use crate::cli::output::print;
use crate::cli::report::Report;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    files: FileArgs,
    /// Print the report as one JSON object, with every value as a string
    #[arg(long, help_heading = "Output")]
    json: bool,
    #[command(flatten)]
    format: FormatOption,
    #[command(flatten)]
    rules: RuleOptions,
}

pub fn run(Args { files, json, format, rules }: Args) -> Result<Status> {
    let digester = page_digester(&rules.rules()?);
    let (audit, report) = files.list(Style::Nothing)?.run(digester, Audit::default())?;
    let figures = audit.figures(&report);
    print(
        if json {
            audit.as_json(&figures, format.format)
        } else {
            audit.as_text(&figures, format.format)
        }
        .as_bytes(),
    )?;
    Ok(Status::flagged_if(report.conclude() == Status::Flagged || !audit.shared_ids.is_empty()))
}

#[derive(Default)]
struct Audit {
    seen: SeenPages,
    duplicates: usize,
    /// Each ID that pages share, and the canonical form of the second page to have it.
    shared_ids: BTreeMap<PageId, Vec<u8>>,
}

impl Settle for Audit {
    type Findings = Vec<Digest>;

    fn settle(&mut self, batch: &mut Batch, digests: &mut Vec<Digest>) -> Result<()> {
        let sightings = self.seen.see_all(digests, |index| batch.outcomes.is_good(index))?;
        for (index, sighting) in sightings.into_iter().enumerate() {
            self.duplicates += usize::from(sighting == Some(Sighting::Repeat));
            if sighting == Some(Sighting::NewWithTakenId) {
                let id = PageId(digests[index].first_half());
                self.shared_ids.entry(id).or_insert_with(|| batch.answers[index].to_vec());
            }
        }
        Ok(())
    }
}

/// A label for people, a key for JSON, and the value.
type Figure = (&'static str, &'static str, String);

impl Audit {
    fn figures(&self, report: &Report) -> [Figure; 7] {
        let pages = self.seen.count();
        let blank_count = report.record_count - report.bad_count - pages - self.duplicates;
        let chance =
            if pages < 2 { "0".to_owned() } else { format!("{:.1e}", collision_chance(pages)) };
        [
            ("lines", "lines", report.record_count.to_string()),
            ("blank lines", "blank_lines", blank_count.to_string()),
            ("bad lines", "bad_lines", report.bad_count.to_string()),
            ("pages", "pages", pages.to_string()),
            ("duplicates", "duplicates", self.duplicates.to_string()),
            ("ID collisions", "collisions", self.shared_ids.len().to_string()),
            ("collision chance", "collision_chance", chance),
        ]
    }

    fn as_text(&self, figures: &[Figure], format: Format) -> String {
        let shared = |(id, second): (&PageId, &Vec<u8>)| {
            ("shared ID", format!("{} ({} and an earlier page)", id.format(format), quoted(second)))
        };
        let rows = figures
            .iter()
            .map(|(label, _, value)| (*label, value.clone()))
            .chain(self.shared_ids.iter().map(shared));
        rows.map(|(label, value)| format!("{label:<17} {value}\n")).collect()
    }

    fn as_json(&self, figures: &[Figure], format: Format) -> String {
        let ids: Vec<_> = self.shared_ids.keys().map(|id| id.format(format)).collect();
        let fields: String =
            figures.iter().map(|(_, key, value)| format!(r#""{key}":"{value}","#)).collect();
        format!("{{{fields}\"shared_ids\":{}}}\n", serde_json::Value::from(ids))
    }
}
