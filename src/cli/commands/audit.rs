//! `pageid audit`.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::Result;
use fearless_simd::Level;

use crate::cli::engine::{InTurn, print};
use crate::cli::formats::Purpose;
use crate::cli::options::{FileArgs, FormatOption, RuleOptions};
use crate::cli::output::Status;
use crate::cli::pages::{PageFinder, SeenPages, Sightings, collision_chance};
use crate::cli::records::{Counts, Outcome};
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

/// Each ID that two pages share, with the canonical form of the second page that got it.
type SharedIds = BTreeMap<PageId, Vec<u8>>;
/// A label for people, a key for JSON, and the value.
type Figure = (&'static str, &'static str, String);

pub fn run(Args { files, json, format, rules }: Args, level: Level) -> Result<Status> {
    let (rules, request) = rules.checked(level)?;
    let (mut finder, mut sightings) = (PageFinder::new(level, &rules), Sightings::default());
    let state = Arc::new((SeenPages::default(), InTurn::new(SharedIds::new())));
    let shared = Arc::clone(&state);
    let report = files.job(request, Purpose::Summarize)?.run(move |records, _| {
        finder.find(records);
        shared.0.mark_repeats(records, &finder.digests, &mut sightings)?;
        shared.1.take_turn(records.turn, |ids| {
            for &index in &sightings.with_taken_id {
                ids.entry(PageId::of(finder.digests[index]))
                    .or_insert_with(|| finder.forms[index].to_vec());
            }
        });
        Ok(())
    })?;
    let shared_ids = state.1.between_runs(std::mem::take);
    let figures = figures(&report.counts, shared_ids.len());
    let text = if json { as_json } else { as_text }(&figures, &shared_ids, format.format);
    print(text.as_bytes())?;
    Ok(Status::flagged_if(report.conclude() == Status::Flagged || !shared_ids.is_empty()))
}

fn figures(counts: &Counts, collision_count: usize) -> Vec<Figure> {
    let [bad, pages, repeats] =
        [Outcome::Bad, Outcome::Good, Outcome::Repeat].map(|outcome| counts[outcome]);
    let blank = counts[Outcome::BlankLine] + counts[Outcome::BlankRow];
    let usual = [
        ("lines", "lines", blank + bad + pages + repeats),
        ("blank lines", "blank_lines", blank),
        ("bad lines", "bad_lines", bad),
        ("pages", "pages", pages),
        ("duplicates", "duplicates", repeats),
        ("ID collisions", "collisions", collision_count),
    ];
    let others = [
        ("left out", "left_out", counts[Outcome::LeftOut]),
        ("passed over", "passed_over", counts.passed_over()),
    ];
    let chance =
        if pages < 2 { "0".to_owned() } else { format!("{:.1e}", collision_chance(pages)) };
    let as_figure = |(label, key, count): (_, _, usize)| (label, key, count.to_string());
    let others = others.into_iter().filter(|&(.., count)| count > 0).map(as_figure);
    usual
        .map(as_figure)
        .into_iter()
        .chain([("collision chance", "collision_chance", chance)])
        .chain(others)
        .collect()
}

fn as_text(figures: &[Figure], shared_ids: &SharedIds, format: Format) -> String {
    let shared = shared_ids.iter().map(|(id, second)| {
        ("shared ID", format!("{} ({} and an earlier page)", id.format(format), quoted(second)))
    });
    let rows = figures.iter().map(|(label, _, value)| (*label, value.clone())).chain(shared);
    rows.map(|(label, value)| format!("{label:<17} {value}\n")).collect()
}

fn as_json(figures: &[Figure], shared_ids: &SharedIds, format: Format) -> String {
    let ids = serde_json::Value::from_iter(shared_ids.keys().map(|id| id.format(format)));
    let fields: String =
        figures.iter().map(|(_, key, value)| format!(r#""{key}":"{value}","#)).collect();
    format!("{{{fields}\"shared_ids\":{ids}}}\n")
}
