//! `pageid expand`.

use std::path::PathBuf;

use anyhow::{Context, Result};
use fearless_simd::Level;

use crate::bytes::Extent;
use crate::cli::formats::{Answer, Content, Problem, Records};
use crate::cli::links::Links;
use crate::cli::options::{RecordArgs, arguments_named};
use crate::cli::run::{Batch, State};
use crate::cli::{Status, warn};
use crate::rules::{MAX_LINK_LEN, missing_scheme, trim_bytes};

#[derive(clap::Args)]
#[command(mut_args = arguments_named("CODE"))]
pub struct Args {
    /// The database that `pageid short --db` wrote; read access is enough
    #[arg(long, value_name = "FILE", env = "PAGEID_DB")]
    db: PathBuf,
    #[command(flatten)]
    records: RecordArgs,
}

pub fn run(Args { db, records }: Args, level: Level) -> Result<Status> {
    let mut run = records.run(level, Content::Keys, "url", [Answer::texts("url")])?;
    run.read_options.allow_for(MAX_LINK_LEN);
    // The look-ups take nearly all the time, and take turns.
    run.threads = 1;
    let links = Links::open_to_read(&db).with_context(|| db.display().to_string())?;
    run.with_state(find_codes, Lookup { links, db, is_failing: false })
}

/// The code in each record, by index: the letters and digits that end it.
type Codes = Vec<(usize, Extent)>;

fn find_codes(Batch { records, findings: codes, .. }: &mut Batch<1, Codes>) {
    codes.clear();
    for (index, text) in records.texts.iter().enumerate() {
        match trim_bytes(text) {
            Ok(link) => {
                let start = link.trim_end_matches(|c: char| c.is_ascii_alphanumeric()).len();
                codes.push((index, records.texts.buffer.extent_of(&link.as_bytes()[start..])));
            }
            Err(error) => records.outcomes.reject(index, error),
        }
    }
}

struct Lookup {
    links: Links,
    db: PathBuf,
    /// The cause of a run of failures is given only once.
    is_failing: bool,
}

impl State<1> for Lookup {
    type Findings = Codes;

    fn settle(&mut self, batch: &mut Batch<1, Codes>) -> Result<()> {
        let Records { texts, outcomes, .. } = &mut batch.records;
        let (answers, codes) = (&mut batch.answers[0].texts, &batch.findings);
        answers.reset(texts.len());
        if codes.is_empty() {
            return Ok(());
        }
        let wanted: Vec<_> =
            codes.iter().map(|&(index, code)| (index, texts.buffer.at(code))).collect();
        let looked_up = self.links.look_up(&wanted, |index, url| {
            answers.set_with(index, |out| {
                out.extend(missing_scheme(url).as_bytes());
                out.extend(url);
            });
        });
        if let (Err(error), false) = (&looked_up, self.is_failing) {
            warn(format_args!("{}: {error}", self.db.display()));
        }
        self.is_failing = looked_up.is_err();
        for &(index, _) in codes.iter() {
            // A line break, which only another program could store, would put all later answers out of step.
            if answers[index].is_empty() || answers[index].iter().any(u8::is_ascii_control) {
                let is_unknown = answers[index].is_empty() && !self.is_failing;
                outcomes.reject(
                    index,
                    if is_unknown { Problem::UnknownCode } else { Problem::LookupFailed },
                );
            }
        }
        Ok(())
    }
}
