//! `pageid short`.

use std::collections::HashSet;
use std::io;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Result, anyhow};
use fearless_simd::Level;

use crate::ShortCode;
use crate::bytes::Texts;
use crate::cli::engine::warn;
use crate::cli::engine::{InTurn, is_closed_pipe};
use crate::cli::formats::{Content, Request};
use crate::cli::job::Job;
use crate::cli::links::{Exception, LinkWriter, WRITE_BUDGET, exception, parse_prefix};
use crate::cli::options::{Database, RecordArgs, SiteOption};
use crate::cli::output::{Report, Status};
use crate::cli::records::{Answers, Records};
use crate::cli::terminal::counted;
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

/// The codes of this run that are longer than a CRC-32 code.
type LongCodes = HashSet<ShortCode>;

pub fn run(Args { db, prefix, records, site }: Args, level: Level) -> Result<Status> {
    let mut job = records.job(
        Request::new(level, Content::Links, site.site()?),
        "code",
        Answers::texts("code"),
    )?;
    job.request.allow_for(prefix.len());
    let codes = Codes { level, prefix, claims: Vec::new() };
    let (report, long_codes) = match db {
        Some(path) => store(job, codes, &Database { path })?,
        None => only_print(job, codes)?,
    };
    if !long_codes.is_empty() {
        let urls = counted(long_codes.len(), "URL");
        warn(format_args!("{urls} got a longer code, because another URL has the same CRC-32"));
    }
    Ok(report.conclude())
}

fn only_print(job: Job, mut codes: Codes) -> Result<(Report, LongCodes)> {
    let state = Arc::new(InTurn::new((MemoryStore::default(), LongCodes::new())));
    let shared = Arc::clone(&state);
    let report = job.run(move |records, links| {
        codes.claim(records, &mut links.texts);
        shared.take_turn(records.turn, |(memory, long_codes)| {
            let settled = settle_claims(memory, &codes.claims, &records.texts.buffer)
                .map_err(|_| io::Error::other("out of memory for so many URLs; use --db"))?;
            codes.correct(
                settled.into_iter().map(exception),
                records,
                &mut links.texts,
                long_codes,
            );
            Ok(())
        })
    })?;
    Ok((report, state.between_runs(|(_, long_codes)| std::mem::take(long_codes))))
}

fn store(job: Job, mut codes: Codes, db: &Database) -> Result<(Report, LongCodes)> {
    let (mut writer, mut long_codes) = (db.named(LinkWriter::create(&db.path))?, LongCodes::new());
    let report = job.run_in_bulk(WRITE_BUDGET, |records, _, links| {
        codes.claim(records, &mut links.texts);
        let exceptions = db.named(writer.shorten(&codes.claims, &records.texts.buffer))?;
        codes.correct(exceptions, records, &mut links.texts, &mut long_codes);
        Ok(records.count())
    });
    let report = report.map_err(|error| match is_closed_pipe(&error) {
        true => anyhow!("the output was closed, so the rest of the input was not stored"),
        false => error,
    })?;
    db.named(writer.finish())?;
    Ok((report, long_codes))
}

#[derive(Clone)]
struct Codes {
    level: Level,
    prefix: String,
    claims: Vec<Claim>,
}

impl Codes {
    /// Answers each URL with its CRC-32 code. Only the few that collide will get another.
    fn claim(&mut self, records: &mut Records, links: &mut Texts) {
        make_claims(self.level, &records.texts, &mut self.claims, &mut records.outcomes.rejecter());
        if !records.outcomes.are_surely_good() {
            self.claims.retain(|claim| records.outcomes.is_good(claim.index));
        }
        links.reset(records.count());
        for claim in &self.claims {
            links.set_with(claim.index, |out| {
                if !self.prefix.is_empty() {
                    out.extend(self.prefix.as_bytes());
                }
                claim.code.write(out);
            });
        }
    }

    /// Replaces the answers of the URLs that could not keep their CRC-32 codes.
    fn correct(
        &self,
        exceptions: impl IntoIterator<Item = Exception>,
        records: &mut Records,
        links: &mut Texts,
        given_long_codes: &mut LongCodes,
    ) {
        for (index, code) in exceptions {
            match code {
                Ok(code) => {
                    links.set_with(index, |out| {
                        out.extend(&[self.prefix.as_bytes(), &code].concat())
                    });
                    let url = trim_bytes(&records.texts[index]).unwrap_or_default();
                    given_long_codes
                        .extend(long_codes(url.as_bytes()).find(|long| long.as_bytes() == code));
                }
                Err(problem) => records.outcomes.reject(index, problem),
            }
        }
    }
}
