//! `pageid expand`.

use anyhow::Result;
use fearless_simd::Level;

use crate::bytes::Texts;
use crate::cli::engine::warn;
use crate::cli::formats::{Content, Request};
use crate::cli::links::{DISABLED, Link, LinkReader, NO_CODE, UNKNOWN_CODE, code_in, parse_prefix};
use crate::cli::options::{Database, RecordArgs, arguments_named};
use crate::cli::output::Status;
use crate::cli::records::{Answers, Problem, Records};
use crate::rules::{trim_bytes, write_location};

/// Codes are looked up in large batches, so that many of them share a page of the table.
const LOOKUP_BUDGET: usize = 64 << 20;
/// If their URLs take more than this, fewer are looked up at once.
const MAX_ANSWERS_LEN: usize = 32 << 20;
const LOOKUP_FAILED: Problem = Problem::new("a code that could not be looked up");

#[derive(clap::Args)]
#[command(mut_args = arguments_named("CODE"))]
pub struct Args {
    #[command(flatten)]
    db: Database,
    /// In a link, the code is what follows this
    #[arg(long, value_name = "TEXT", default_value = "", hide_default_value = true, value_parser = parse_prefix)]
    prefix: String,
    #[command(flatten)]
    records: RecordArgs,
}

pub fn run(Args { db, prefix, records }: Args, level: Level) -> Result<Status> {
    let job =
        records.job(Request::new(level, Content::Keys, None), "url", Answers::texts("url"))?;
    let mut links = LinkReader::new(&db.path);
    // Apache does not restart a program that has exited, so on a stream an unreadable database does
    // not end the run.
    let is_stream = job.inputs.origins().iter().any(|origin| origin.file_len().is_none());
    let is_failing = match db.named(links.check()) {
        Err(error) if !is_stream => return Err(error),
        outcome => outcome.inspect_err(|error| warn(error)).is_err(),
    };
    let mut lookup =
        Lookup { links, db, prefix, is_failing, has_failed: is_failing, most_codes: usize::MAX };
    let report = job.run_in_bulk(LOOKUP_BUDGET, |records, start, urls| {
        Ok(lookup.answer(records, start, &mut urls.texts))
    })?;
    let status = report.conclude();
    Ok(if lookup.has_failed { Status::Failure } else { status })
}

struct Lookup {
    links: LinkReader,
    db: Database,
    prefix: String,
    /// Whether the last look-up failed. Failures in a row get only one message.
    is_failing: bool,
    has_failed: bool,
    most_codes: usize,
}

impl Lookup {
    /// Answers some of the records from `start` on, and returns how far it got.
    fn answer(&mut self, records: &mut Records, start: usize, urls: &mut Texts) -> usize {
        let end = records.count().min(start.saturating_add(self.most_codes));
        let (Records { texts, outcomes, .. }, mut codes) = (&mut *records, Vec::new());
        for index in start..end {
            let link = trim_bytes(&texts[index]).map_err(Problem::from);
            match link.and_then(|link| code_in(link.as_bytes(), &self.prefix).ok_or(NO_CODE)) {
                Ok(code) => codes.push((index, code)),
                Err(problem) => outcomes.reject(index, problem),
            }
        }

        urls.buffer.clear();
        urls.extents.resize(texts.len(), Default::default());
        let mut problems = vec![None; end - start];
        let outcome = self.links.look_up(&codes, |index, link| {
            problems[index - start] = match link {
                None => Some(&UNKNOWN_CODE),
                Some(Link { is_disabled: true, .. }) => Some(&DISABLED),
                Some(Link { url, .. }) => urls.set_with(index, |out| {
                    write_location(url, out);
                    None
                }),
            };
            urls.buffer.len() < MAX_ANSWERS_LEN || codes.len() == 1
        });
        match self.db.named(outcome) {
            Ok(false) => {
                self.most_codes = (end - start).div_ceil(4);
                return self.answer(records, start, urls);
            }
            Ok(true) => self.is_failing &= codes.is_empty(),
            Err(error) => {
                self.has_failed = true;
                problems.fill(Some(&LOOKUP_FAILED));
                if !std::mem::replace(&mut self.is_failing, true) {
                    warn(error);
                }
            }
        }
        for (index, _) in codes {
            problems[index - start]
                .into_iter()
                .for_each(|&problem| outcomes.reject(index, problem));
        }
        end
    }
}
