//! `pageid short`.

use std::collections::HashSet;
use std::path::PathBuf;

use anyhow::{Context, Result, anyhow};
use fearless_simd::Level;

use crate::ShortCode;
use crate::bytes::Buffer;
use crate::cli::engine::output::Output;
use crate::cli::formats::{Answer, Content};
use crate::cli::links::{LinkWriter, WRITE_BUDGET, exception, parse_prefix};
use crate::cli::options::{Database, RecordArgs, SiteOption};
use crate::cli::run::{Batch, Report, State};
use crate::cli::terminal::counted;
use crate::cli::{Status, is_closed_pipe, warn};
use crate::rules::trim_bytes;
use crate::short::{Claim, MemoryStore, long_codes, make_claims, settle_claims};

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
    let is_stored = db.is_some();
    let store = match db.map(|path| Database { path }) {
        None => Store::Memory(MemoryStore::default()),
        Some(db) => {
            // SQLite takes nearly all the time, so more threads would only hold more such batches.
            (run.read_options.pace.gather_budget, run.threads) = (WRITE_BUDGET, 1);
            Store::Database(db.named(LinkWriter::create(&db.path))?, db)
        }
    };
    let codes = Codes { store, prefix: prefix.clone(), long_codes: HashSet::new() };
    run.with_state(move |batch| claim_crc_codes(batch, &prefix), codes).map_err(|error| {
        match is_stored && is_closed_pipe(&error) {
            true => anyhow!("the output was closed, so the rest of the input was not stored"),
            false => error,
        }
    })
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
    Database(LinkWriter, Database),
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
        let exceptions = match &mut self.store {
            _ if claims.is_empty() => return Ok(()),
            Store::Memory(memory) => {
                let settled = settle_claims(memory, claims, urls)
                    .context("cannot hold so many URLs; use --db")?;
                settled.into_iter().map(exception).collect()
            }
            Store::Database(links, db) => db.named(links.shorten(claims, urls))?,
        };
        for (index, code) in exceptions {
            match code {
                Ok(code) => {
                    answers.texts.set_with(index, |out| {
                        out.extend(&[self.prefix.as_bytes(), &code].concat())
                    });
                    let url = trim_bytes(&records.texts[index]).unwrap_or_default();
                    self.long_codes
                        .extend(long_codes(url.as_bytes()).find(|long| long.as_bytes() == code));
                }
                Err(problem) => records.outcomes.reject(index, problem),
            }
        }
        Ok(())
    }

    fn finish(self, report: &Report, _: Output) -> Result<Status> {
        if let Store::Database(links, db) = self.store {
            db.named(links.finish())?;
        }
        if !self.long_codes.is_empty() {
            let urls = counted(self.long_codes.len(), "URL");
            warn(format_args!("{urls} got a longer code, because another URL has the same CRC-32"));
        }
        Ok(report.conclude())
    }
}
