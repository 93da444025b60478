//! `pageid expand`.

use anyhow::Result;
use fearless_simd::Level;

use crate::bytes::Extent;
use crate::cli::formats::{Answer, Content, Problem, Records};
use crate::cli::links::{Link, LinkReader, code_in, parse_prefix};
use crate::cli::options::{Database, RecordArgs, arguments_named};
use crate::cli::run::{Batch, State};
use crate::cli::{Status, warn};
use crate::rules::{trim_bytes, write_location};

/// The more codes are looked up at once, the more of them share a page of the table.
const LOOKUP_BUDGET: usize = 64 << 20;
/// If their URLs take more than this, fewer are looked up at once.
const MAX_ANSWERS_LEN: usize = 32 << 20;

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
    let mut run = records.run(level, Content::Keys, "url", [Answer::texts("url")])?;
    // The look-ups take nearly all the time, and take turns.
    (run.read_options.pace.gather_budget, run.threads) = (LOOKUP_BUDGET, 1);
    let links = db.named(LinkReader::open(&db.path))?;
    let lookup = Lookup { links, db, is_failing: false, most_codes: usize::MAX };
    run.with_state(move |batch| find_codes(batch, &prefix), lookup)
}

/// The code in each record that has one, by index.
type Codes = Vec<(usize, Extent)>;

fn find_codes(Batch { records, findings: codes, .. }: &mut Batch<1, Codes>, prefix: &str) {
    codes.clear();
    for (index, text) in records.texts.iter().enumerate() {
        let link = trim_bytes(text).map_err(Problem::from);
        match link.and_then(|link| code_in(link.as_bytes(), prefix).ok_or(Problem::NoCode)) {
            Ok(code) => codes.push((index, records.texts.buffer.extent_of(code))),
            Err(problem) => records.outcomes.reject(index, problem),
        }
    }
}

struct Lookup {
    links: LinkReader,
    db: Database,
    /// The cause of a run of failures is given only once.
    is_failing: bool,
    most_codes: usize,
}

impl State<1> for Lookup {
    type Findings = Codes;

    fn settle_from(&mut self, batch: &mut Batch<1, Codes>, start: usize) -> Result<usize> {
        let Records { texts, outcomes, .. } = &mut batch.records;
        let urls = &mut batch.answers[0].texts;
        let left = &batch.findings[batch.findings.partition_point(|&(index, _)| index < start)..];
        let codes = &left[..left.len().min(self.most_codes)];
        let wanted: Vec<_> =
            codes.iter().map(|&(index, code)| (index, texts.buffer.at(code))).collect();
        let end = left.get(codes.len()).map_or(texts.len(), |&(index, _)| index);

        urls.buffer.clear();
        urls.extents.resize(texts.len(), Extent::default());
        let mut problems = vec![Some(Problem::LookupFailed); end - start];
        let outcome = self.links.look_up(&wanted, |index, link| {
            problems[index - start] = match link {
                None => Some(Problem::UnknownCode),
                Some(Link { is_disabled: true, .. }) => Some(Problem::Disabled),
                Some(Link { url, .. }) => urls.set_with(index, |out| {
                    write_location(url, out);
                    None
                }),
            };
            urls.buffer.len() < MAX_ANSWERS_LEN || codes.len() == 1
        });
        match self.db.named(outcome) {
            Ok(false) => {
                self.most_codes = codes.len().div_ceil(4);
                return self.settle_from(batch, start);
            }
            Ok(true) => self.is_failing &= codes.is_empty(),
            Err(error) => {
                problems.fill(Some(Problem::LookupFailed));
                if !std::mem::replace(&mut self.is_failing, true) {
                    warn(error);
                }
            }
        }
        for &(index, _) in codes {
            problems[index - start].into_iter().for_each(|problem| outcomes.reject(index, problem));
        }
        Ok(end)
    }
}
