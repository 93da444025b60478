//! `pageid count`.

mod amount;
mod ranking;

use std::io;
use std::sync::Arc;

use anyhow::Result;
use fearless_simd::Level;

use crate::bytes::Texts;
use crate::cli::engine::Failure;
use crate::cli::formats::Purpose;
use crate::cli::options::{FileArgs, RuleOptions};
use crate::cli::output::Status;
use crate::cli::pages::{Entries, PageFinder, Tally};
use crate::md5::Md5Batch;
use ranking::{Listing, Ranking};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    files: FileArgs,
    #[command(flatten)]
    listing: Listing,
    #[command(flatten)]
    rules: RuleOptions,
}

pub fn run(Args { files, listing, rules }: Args, level: Level) -> Result<Status> {
    let (rules, mut request) = rules.checked(level)?;
    let summed = listing.sum.clone().map(|column| request.add_field(column, true));
    let mut job = files.job(request, Purpose::Count)?;
    job.request.needs_utf8 = listing.json;

    // A page's totals are its count and, with `--sum`, its sum. A spelling's totals start with the
    // row of its page, and then have the same.
    let width = 1 + usize::from(summed.is_some());
    let tallies = Arc::new((Tally::new(width), listing.spellings.then(|| Tally::new(1 + width))));
    let (shared, threads) = (Arc::clone(&tallies), job.threads);
    let (mut finder, mut md5) = (PageFinder::new(level, &rules), Md5Batch::new(level));
    let (mut amounts, mut spellings, mut digests) = (Vec::new(), Texts::default(), Vec::new());
    let (mut page_entries, mut spelling_entries) = <(Entries, Entries)>::default();
    let report = job.run(move |records, _| {
        finder.find(records);
        summed.into_iter().for_each(|field| amount::read_all(records, field, &mut amounts));
        let add = |index: usize, totals: &mut [u64]| {
            totals[0] += 1;
            if let Some(sum) = totals.get_mut(1) {
                *sum = sum
                    .checked_add(amounts[index])
                    .ok_or_else(|| io::Error::other("a page's sum is over 64 bits"))?;
            }
            Ok(())
        };
        shared.0.add_all(records, &finder.forms, &finder.digests, add, &mut page_entries)?;
        let Some(tally) = &shared.1 else { return Ok(()) };
        spellings.clear();
        (0..records.count()).for_each(|index| spellings.push(records.given(index).bytes()));
        md5.digest_all(&spellings, &mut digests);
        let add = |index: usize, totals: &mut [u64]| {
            totals[0] = page_entries.row(index).0.into();
            add(index, &mut totals[1..])
        };
        tally.add_all(records, &spellings, &digests, add, &mut spelling_entries)
    })?;
    let ranking = Ranking::new(
        level,
        threads,
        listing,
        tallies.0.close(),
        tallies.1.as_ref().map(Tally::close),
    );
    ranking.map_err(Failure::of_input)?.print(threads)?;
    Ok(report.conclude())
}
