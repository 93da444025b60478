//! Reading the pages that `unique --exclude` counts as seen.
//!
//! Such a file may mix URLs with the canonical forms that `canon` prints. Read as a URL, a form can
//! give another page (under `--base`) or none (under `--from text`). So a line that could be a form
//! also counts as the page that has exactly that form.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::sync::Arc;

use anyhow::{Result, ensure};

use super::{PageFinder, SeenPages, Sightings};
use crate::cli::engine::{Origin, print, warn};
use crate::cli::formats::FormatName;
use crate::cli::job::Job;
use crate::cli::records::Outcome;
use crate::cli::terminal::counted;
use crate::md5::Digest;

pub fn read_excluded(mut job: Job, mut finder: PageFinder, seen: &Arc<SeenPages>) -> Result<()> {
    let (origin, request) = (job.inputs.origins()[0].clone(), &mut job.request);
    // The other formats are known by their content, and this file need not share the input's.
    request.from = request
        .from
        .filter(|from| matches!(from, FormatName::Lines | FormatName::Text | FormatName::Urls));
    request.skips_invalid = true;
    let (shared, mut sightings) = (Arc::clone(seen), Sightings::default());
    let report = job.run(move |records, _| {
        finder.find(records);
        let mut bare_forms = Vec::new();
        for index in 0..records.count() {
            let (line, is_good) =
                (records.whole(index).bytes().trim_ascii(), records.outcomes.is_good(index));
            if could_be_form(line) && !(is_good && *line == finder.forms[index]) {
                finder.digests.push(Digest::of(line));
                // A form such as `intranet/x` is no URL by itself. Its slash tells it from a line
                // with an ID.
                bare_forms.extend(line.contains(&b'/').then_some(index));
            }
        }
        let is_page = |index| index >= records.count() || records.outcomes.is_good(index);
        shared.see_all(records.turn, &finder.digests, is_page, &mut sightings)?;
        bare_forms.into_iter().for_each(|index| records.outcomes.set(index, Outcome::Good));
        Ok(())
    })?;
    seen.end_run();

    let (name, counts) = (origin.name(), &report.counts);
    if counts[Outcome::Bad] > 0 {
        let bad_lines = counted(counts[Outcome::Bad], "bad line");
        ensure!(
            counts[Outcome::Good] > 0,
            "{name}: {bad_lines} and no good URL; it must hold URLs, not IDs"
        );
        warn(format_args!("{name}: skipped {bad_lines}"));
    }
    counts.note_messages().iter().for_each(warn);
    match &origin {
        // Otherwise the first line of output would run on from the file's last.
        Origin::File(path)
            if origin.is_also_output()
                && File::open(path).and_then(is_last_line_open).unwrap_or(false) =>
        {
            print(b"\n")
        }
        _ => Ok(()),
    }
}

fn is_last_line_open(mut file: File) -> io::Result<bool> {
    let mut last = [0];
    file.seek(SeekFrom::End(-1))?;
    file.read_exact(&mut last).map(|()| !b"\r\n".contains(&last[0]))
}

/// Whether `line` starts with a host, and has nothing that a form would have escaped.
fn could_be_form(line: &[u8]) -> bool {
    let host = line.split(|byte| b"/?".contains(byte)).next().unwrap_or_default();
    !host.is_empty()
        && !host.ends_with(b":")
        && !host.contains(&b',')
        && !line.iter().any(|byte| b" \t\"".contains(byte))
}
