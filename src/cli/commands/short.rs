//! `pageid short`.

use std::collections::HashSet;
use std::path::PathBuf;

use anyhow::{Context, Result};
use fearless_simd::Level;

use crate::bytes::Buffer;
use crate::cli::engine::output::Output;
use crate::cli::formats::{Answer, Content};
use crate::cli::links::Links;
use crate::cli::options::{RecordArgs, SiteOption};
use crate::cli::run::{Batch, Report, State};
use crate::cli::terminal::counted;
use crate::cli::{Status, warn};
use crate::short::{Claim, MemoryStore, make_claims, settle_claims};
use crate::{ShortCode, UrlError};

/// Codes are spread at random, so a commit rewrites much of the table. Few large ones are cheapest.
const TRANSACTION_BUDGET: usize = 96 << 20;

#[derive(clap::Args)]
pub struct Args {
    /// Store each link in this SQLite database, which is created if need be
    #[arg(long, value_name = "FILE", env = "PAGEID_DB")]
    db: Option<PathBuf>,
    /// Print this before each code, which makes it a link
    #[arg(long, value_name = "TEXT", default_value = "", hide_default_value = true, value_parser = parse_prefix)]
    prefix: String,
    #[command(flatten)]
    records: RecordArgs,
    #[command(flatten)]
    site: SiteOption,
}

pub fn run(Args { db, prefix, records, site }: Args, level: Level) -> Result<Status> {
    let mut run = records.run(
        level,
        Content::Links { site: site.site()? },
        "code",
        [Answer::texts("code")],
    )?;
    run.read_options.allow_for(prefix.len());
    let store = match db {
        None => Store::Memory(MemoryStore::default()),
        Some(path) => {
            // SQLite takes nearly all the time, so more threads would only hold more such batches.
            (run.read_options.pace.gather_budget, run.threads) = (TRANSACTION_BUDGET, 1);
            Store::Database(
                Links::open_to_write(&path).with_context(|| path.display().to_string())?,
                path,
            )
        }
    };
    let codes = Codes { store, prefix: prefix.clone(), long_codes: HashSet::new() };
    run.with_state(move |batch| claim_crc_codes(batch, &prefix), codes)
}

fn parse_prefix(text: &str) -> Result<String, &'static str> {
    if text.contains(char::is_control) {
        Err("a prefix cannot hold a control character")
    } else {
        Ok(text.to_owned())
    }
}

/// Answers each URL with its CRC-32 code, which all but a few will keep.
fn claim_crc_codes(batch: &mut Batch<1, Vec<Claim>>, prefix: &str) {
    let Batch { records, answers: [links], findings: claims, .. } = batch;
    make_claims(records.level(), &records.texts, claims, &mut records.outcomes.rejecter());
    links.texts.reset(records.texts.len());
    for claim in claims {
        links.texts.set_with(claim.index, |out| write_link(prefix, claim.code, out));
    }
}

#[inline(always)]
fn write_link(prefix: &str, code: ShortCode, out: &mut Buffer) {
    if !prefix.is_empty() {
        out.extend(prefix.as_bytes());
    }
    code.write(out);
}

enum Store {
    Memory(MemoryStore),
    Database(Links, PathBuf),
}

struct Codes {
    store: Store,
    prefix: String,
    long_codes: HashSet<ShortCode>,
}

impl State<1> for Codes {
    type Findings = Vec<Claim>;

    fn settle(&mut self, batch: &mut Batch<1, Vec<Claim>>) -> Result<()> {
        let Batch { records, answers: [answers], findings: claims, .. } = batch;
        if records.outcomes.bad_count() > 0 {
            claims.retain(|claim| records.outcomes.is_good(claim.index));
        }
        let urls = &records.texts.buffer;
        let refused = match &mut self.store {
            _ if claims.is_empty() => return Ok(()),
            Store::Memory(memory) => {
                settle_claims(memory, claims, urls).context("cannot hold so many URLs; use --db")?
            }
            Store::Database(links, path) => {
                links.store(claims, urls).with_context(|| path.display().to_string())?
            }
        };
        for (index, code) in refused {
            match code {
                Some(code) => {
                    answers.texts.set_with(index, |out| write_link(&self.prefix, code, out));
                    self.long_codes.insert(code);
                }
                None => records.outcomes.reject(index, UrlError::CodesTaken),
            }
        }
        Ok(())
    }

    fn finish(self, report: &Report, _: &mut Output) -> Result<Status> {
        if !self.long_codes.is_empty() {
            let urls = counted(self.long_codes.len(), "URL");
            warn(format_args!("{urls} got a longer code, because another URL has the same CRC-32"));
        }
        Ok(report.conclude())
    }
}
