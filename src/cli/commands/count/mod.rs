//! `pageid count`.

mod amount;
mod order;
mod ranking;

use std::io;
use std::sync::Arc;

use anyhow::Result;
use fearless_simd::Level;

use crate::bytes::{HugeVec, Texts};
use crate::cli::Status;
use crate::cli::engine::output::Output;
use crate::cli::formats::{ExtraColumn, Records};
use crate::cli::options::{FileArgs, RuleOptions};
use crate::cli::pages::{Entries, Ledger, PageFinder, Pages, Row, Tally};
use crate::cli::run::{Batch, Report, State, Style};
use crate::md5::{Digest, Md5Batch};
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
    let (rules, content) = rules.checked()?;
    let mut run = files.run(level, content, Style::Nothing)?;
    let summed = listing.sum.clone().map(|column| ExtraColumn { column, is_needed: true });
    run.read_options.extra_columns.extend(summed);

    // The count, and then the sum if there is one.
    let width = 1 + usize::from(listing.sum.is_some());
    let tallies = Arc::new(Tallies {
        pages: Tally::new(width),
        spellings: listing.spellings.then(|| Tally::new(width)),
    });
    let mut finder = PageFinder::new(level, &rules);
    finder.needs_utf8 = listing.json;
    let (shared, mut md5) = (Arc::clone(&tallies), Md5Batch::new(level));
    let compute = move |Batch { records, findings, .. }: &mut Batch<0, Findings>| {
        finder.find(records, &mut findings.pages);
        if width > 1 {
            findings.read_amounts(records);
        }
        let outcome = shared.add(records, findings, &mut md5);
        records.fail_on(outcome);
    };
    let (pages, spellings, page_of_spelling) = Default::default();
    let count =
        Count { listing, threads: run.threads, tallies, pages, spellings, page_of_spelling };
    run.with_state(compute, count)
}

#[derive(Default)]
struct Findings {
    pages: Pages,
    page_entries: Entries,
    amounts: Vec<u64>,
    spellings: Texts,
    spelling_digests: Vec<Digest>,
    spelling_entries: Entries,
}

impl Findings {
    fn read_amounts(&mut self, records: &mut Records) {
        // Where cells are split at `;`, a comma is a decimal one.
        let may_have_commas = records.input.delimiter != Some(b';');
        self.amounts.clear();
        for index in 0..records.texts.len() {
            let amount = amount::parse(records.extra(0, index), may_have_commas);
            self.amounts.push(
                amount.inspect_err(|&problem| records.outcomes.reject(index, problem)).unwrap_or(0),
            );
        }
    }
}

struct Tallies {
    pages: Tally,
    spellings: Option<Tally>,
}

impl Tallies {
    fn add(
        &self,
        records: &Records,
        findings: &mut Findings,
        md5: &mut Md5Batch,
    ) -> io::Result<()> {
        let Findings {
            pages,
            page_entries,
            amounts,
            spellings,
            spelling_digests,
            spelling_entries,
        } = findings;
        let is_page = |index| records.outcomes.is_good(index);
        let add = |index: usize, totals: &mut [u64]| {
            totals[0] += 1;
            if let Some(sum) = totals.get_mut(1) {
                *sum = sum
                    .checked_add(amounts[index])
                    .ok_or_else(|| io::Error::other("a page's sum is over 64 bits"))?;
            }
            Ok(())
        };
        let outcome = self.pages.add_all(records.turn, &pages.digests, is_page, add, page_entries);
        let Some(tally) = &self.spellings else { return outcome };
        spellings.clear();
        (0..records.texts.len()).for_each(|index| spellings.push(records.given(index).bytes()));
        md5.digest_all(spellings, spelling_digests);
        outcome.and(tally.add_all(records.turn, spelling_digests, is_page, add, spelling_entries))
    }
}

struct Count {
    listing: Listing,
    threads: usize,
    tallies: Arc<Tallies>,
    pages: Ledger,
    spellings: Ledger,
    page_of_spelling: HugeVec<Row>,
}

impl State<0> for Count {
    type Findings = Findings;

    fn settle(&mut self, Batch { records, findings, .. }: &mut Batch<0, Findings>) -> Result<()> {
        let mut keep = || {
            self.pages.keep_new(&findings.page_entries, |index| &findings.pages.forms[index])?;
            self.spellings
                .keep_new(&findings.spelling_entries, |index| &findings.spellings[index])?;
            let page_of = |&index: &usize| findings.page_entries.each[index].0;
            findings
                .spelling_entries
                .new
                .iter()
                .map(page_of)
                .try_for_each(|page| self.page_of_spelling.push(page))
        };
        records.fail_on(keep());
        Ok(())
    }

    fn finish(self, report: &Report, output: Output) -> Result<Status> {
        let totals = self.tallies.pages.close();
        let spelling_totals = self.tallies.spellings.as_ref().map(Tally::close);
        let mut ranking = Ranking::new(self.listing, self.pages, &totals, self.threads)?;
        if let Some(totals) = spelling_totals {
            ranking.add_spellings(self.spellings, &self.page_of_spelling, &totals)?;
        }
        ranking.print(self.threads, output)?;
        Ok(report.conclude())
    }
}
