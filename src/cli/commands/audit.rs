//! `pageid audit`.

use std::collections::BTreeMap;

use anyhow::Result;
use fearless_simd::Level;

use crate::cli::Status;
use crate::cli::engine::output::Output;
use crate::cli::options::{FileArgs, FormatOption, RuleOptions};
use crate::cli::pages::{Pages, SeenPages, Sighting, collision_chance, find_pages};
use crate::cli::run::{Batch, Report, State, Style};
use crate::cli::terminal::quoted;
use crate::{Format, PageId};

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

pub fn run(Args { files, json, format, rules }: Args, level: Level) -> Result<Status> {
    let (rules, content) = rules.checked()?;
    let audit = Audit { json, format: format.format, ..Audit::default() };
    files.run(level, content, Style::Nothing)?.with_state(find_pages(level, &rules), audit)
}

#[derive(Default)]
struct Audit {
    json: bool,
    format: Format,
    seen: SeenPages,
    duplicates: usize,
    /// Each ID that pages share, and the canonical form of the second page to have it.
    shared_ids: BTreeMap<PageId, Vec<u8>>,
}

impl State<0> for Audit {
    type Findings = Pages;

    fn settle(&mut self, batch: &mut Batch<0, Pages>) -> Result<()> {
        let Batch { records, findings: Pages { forms, digests }, .. } = batch;
        let sightings = self.seen.see_all(digests, |index| records.outcomes.is_good(index))?;
        for (index, sighting) in sightings.into_iter().enumerate() {
            self.duplicates += usize::from(sighting == Some(Sighting::Repeat));
            if sighting == Some(Sighting::NewWithTakenId) {
                let id = PageId::of(digests[index]);
                self.shared_ids.entry(id).or_insert_with(|| forms[index].to_vec());
            }
        }
        Ok(())
    }

    fn finish(self, report: &Report, output: &mut Output) -> Result<Status> {
        let figures = self.figures(report);
        let text = if self.json { self.as_json(&figures) } else { self.as_text(&figures) };
        output.write(text.as_bytes(), false)?;
        Ok(Status::flagged_if(report.conclude() == Status::Flagged || !self.shared_ids.is_empty()))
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

    fn as_text(&self, figures: &[Figure]) -> String {
        let shared = |(id, second): (&PageId, &Vec<u8>)| {
            (
                "shared ID",
                format!("{} ({} and an earlier page)", id.format(self.format), quoted(second)),
            )
        };
        let rows = figures
            .iter()
            .map(|(label, _, value)| (*label, value.clone()))
            .chain(self.shared_ids.iter().map(shared));
        rows.map(|(label, value)| format!("{label:<17} {value}\n")).collect()
    }

    fn as_json(&self, figures: &[Figure]) -> String {
        let ids: Vec<_> = self.shared_ids.keys().map(|id| id.format(self.format)).collect();
        let fields: String =
            figures.iter().map(|(_, key, value)| format!(r#""{key}":"{value}","#)).collect();
        format!("{{{fields}\"shared_ids\":{}}}\n", serde_json::Value::from(ids))
    }
}
