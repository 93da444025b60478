//! Reading the pages that `unique --exclude` counts as seen.
//!
//! Such a file may mix the output of `canon` with that of earlier runs. A canonical form can read as
//! another page (under `--base`) or as none (under `--from text`), so each line that could be a
//! form also counts as the page with that very form.

use std::sync::Arc;

use anyhow::{Result, ensure};

use super::{PageFinder, Pages, SeenPages, Sightings};
use crate::cli::formats::{FormatName, Outcome, Records};
use crate::cli::run::{Batch, Run, State};
use crate::cli::terminal::counted;
use crate::cli::warn;
use crate::md5::Digest;
use crate::rules::Rules;

pub fn read_excluded(mut run: Run<0>, rules: &Rules, seen: &Arc<SeenPages>) -> Result<()> {
    let options = &mut run.read_options;
    // The other formats are known by their content, and this file need not share the input's.
    options.from = options.from.filter(|from| matches!(from, FormatName::Lines | FormatName::Text));
    (options.may_lack_column, options.may_read_output, run.skips_invalid) = (true, true, true);
    let (mut finder, shared) = (PageFinder::new(options.level, rules), Arc::clone(seen));
    let (mut pages, mut sightings) = Default::default();
    let compute = move |batch: &mut Batch<0, Counts>| {
        finder.find(&mut batch.records, &mut pages);
        batch.findings = exclude(&mut batch.records, &mut pages, &shared, &mut sightings);
    };
    let (Excluded { name, counts: Counts { good_count, bad_count } }, report) =
        run.settle_all(compute, Excluded::default())?;
    seen.end_run();
    if bad_count > 0 {
        let bad_lines = counted(bad_count, "bad line");
        ensure!(good_count > 0, "{name}: {bad_lines} and no good URL; it must hold URLs, not IDs");
        warn(format_args!("{name}: skipped {bad_lines}"));
    }
    report.tell_of_stray_quote();
    Ok(())
}

#[derive(Default)]
struct Counts {
    good_count: usize,
    bad_count: usize,
}

fn exclude(
    records: &mut Records,
    pages: &mut Pages,
    seen: &SeenPages,
    sightings: &mut Sightings,
) -> Counts {
    let mut counts = Counts::default();
    for (index, outcome) in records.outcomes.all().iter().enumerate() {
        let line = records.whole(index).bytes().trim_ascii();
        let is_form = could_be_form(line);
        if is_form && (*outcome != Outcome::Good || *line != pages.forms[index]) {
            pages.digests.push(Digest::of(line));
        }
        // A form such as `intranet/x` is no URL by itself, but an ID never has a slash.
        let is_good = *outcome == Outcome::Good || (is_form && line.contains(&b'/'));
        counts.good_count += usize::from(is_good);
        counts.bad_count += usize::from(!is_good && matches!(outcome, Outcome::Bad(_)));
    }
    let is_page = |index| index >= records.texts.len() || records.outcomes.is_good(index);
    let outcome = seen.see_all(records.turn, &pages.digests, is_page, sightings);
    records.fail_on(outcome);
    counts
}

#[derive(Default)]
struct Excluded {
    name: String,
    counts: Counts,
}

impl State<0> for Excluded {
    type Findings = Counts;

    fn settle(&mut self, Batch { records, findings, .. }: &mut Batch<0, Counts>) -> Result<()> {
        self.name = records.input.name.clone().unwrap_or_default();
        self.counts.good_count += findings.good_count;
        self.counts.bad_count += findings.bad_count;
        Ok(())
    }
}

/// Whether `line` starts with a host, and has nothing that a form would have escaped.
fn could_be_form(line: &[u8]) -> bool {
    let host = line.split(|byte| b"/?".contains(byte)).next().unwrap_or_default();
    !host.is_empty()
        && !host.ends_with(b":")
        && !host.contains(&b',')
        && !line.iter().any(|byte| b" \t\"".contains(byte))
}
