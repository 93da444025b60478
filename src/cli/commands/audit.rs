//! `pageid audit`.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::Result;
use fearless_simd::Level;

use crate::cli::Status;
use crate::cli::engine::output::Output;
use crate::cli::options::{FileArgs, FormatOption, RuleOptions};
use crate::cli::pages::{PageFinder, Pages, SeenPages, Sighting, Sightings, collision_chance};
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
    let (mut finder, seen) = (PageFinder::new(level, &rules), Arc::clone(&audit.seen));
    let compute =
        move |Batch { records, findings: (pages, sightings), .. }: &mut Batch<0, Findings>| {
            finder.find(records, pages);
            let outcome = seen.see_all(
                records.turn,
                &pages.digests,
                |index| records.outcomes.is_good(index),
                sightings,
            );
            records.fail_on(outcome);
        };
    files.run(level, content, Style::Nothing)?.with_state(compute, audit)
}

type Findings = (Pages, Sightings);

#[derive(Default)]
struct Audit {
    json: bool,
    format: Format,
    seen: Arc<SeenPages>,
    duplicates: usize,
    /// Each ID that pages share, and the canonical form of the second page to have it.
    shared_ids: BTreeMap<PageId, Vec<u8>>,
}

impl State<0> for Audit {
    type Findings = Findings;

    fn settle(
        &mut self,
        Batch { findings: (pages, sightings), .. }: &mut Batch<0, Findings>,
    ) -> Result<()> {
        for (index, &sighting) in sightings.each.iter().enumerate() {
            self.duplicates += usize::from(sighting == Sighting::Repeat);
            if sighting == Sighting::NewWithTakenId {
                let id = PageId::of(pages.digests[index]);
                self.shared_ids.entry(id).or_insert_with(|| pages.forms[index].to_vec());
            }
        }
        Ok(())
    }

    fn finish(self, report: &Report, mut output: Output) -> Result<Status> {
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
        let pages = self.seen.end_run();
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
