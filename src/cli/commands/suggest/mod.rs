//! `pageid suggest`: which further rule options would change the number of pages.
//!
//! It keeps each distinct spelling of each page. An option is tried by running the rules, with that
//! option added, on the pages that it could affect.

mod keys;
mod paths;
mod report;
mod spellings;
mod trial;

use std::cmp::Reverse;
use std::sync::Mutex;
use std::{iter, thread};

use anyhow::{Result, bail};
use fearless_simd::Level;

use crate::Rules;
use crate::cli::formats::{Column, Purpose};
use crate::cli::options::{FileArgs, RuleOptions, parse_column};
use crate::cli::output::Status;
use crate::cli::pages::Addition;
use spellings::Spellings;
use trial::{Finding, try_on};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    files: FileArgs,
    /// Check each option against a field that tells pages apart, such as a crawl's canonical link
    /// or a log's bytes
    #[arg(long, value_name = "NAME", value_parser = parse_column, help_heading = "Output")]
    check: Option<Column>,
    /// Print a JSON object for each option
    #[arg(long, help_heading = "Output")]
    json: bool,
    #[command(flatten)]
    rules: RuleOptions,
}

pub fn run(Args { files, check, json, rules }: Args, level: Level) -> Result<Status> {
    let (Rules::Page(rules), mut request) = rules.checked(level)? else {
        bail!("the PHP rules take no options, so there are none to suggest");
    };
    let checked_field = check.clone().map(|column| request.add_field(column, true));
    let job = files.job(request, Purpose::Count)?;
    let threads = job.threads;
    let (spellings, report) = Spellings::read(job, rules, checked_field)?;
    let mut findings = try_options(threads, &spellings);
    findings.sort_by_key(|finding| Reverse(finding.change.abs()));
    report::print(&spellings, &findings, check.as_ref(), json)?;
    Ok(report.conclude())
}

fn try_options(threads: usize, spellings: &Spellings) -> Vec<Finding> {
    let try_option = |added: Addition| {
        let named = |(names, pages)| (added.with(names), pages);
        let trials: Vec<_> = match added.option {
            "strip-param" => keys::lists(spellings).into_iter().map(named).collect(),
            "strip-path-param" => paths::params(spellings).into_iter().map(named).collect(),
            "strip-www" | "strip-trailing-slash" | "strip-index" | "strip-extension" => {
                vec![(added.clone(), paths::changed_by(spellings, &added))]
            }
            "keep-routes" => {
                let has_hash = |spelling| spellings.text(spelling).contains(&b'#');
                vec![(
                    added,
                    spellings.pages().filter(|&page| spellings.of(page).any(has_hash)).collect(),
                )]
            }
            // These drop or keep too much at once to say anything about a site.
            "strip-query" | "only-param" | "keep-fragment" => Vec::new(),
            _ => vec![(added, spellings.pages().collect())],
        };
        in_parallel(threads.min(trials.len()), trials, |(added, pages)| {
            try_on(spellings, &added, &pages)
        })
    };
    // Keys are last in the list and take the longest, so the work starts from the end.
    let options = Vec::from_iter(Addition::all()).into_iter().rev();
    in_parallel(threads, options, try_option).into_iter().rev().flatten().flatten().collect()
}

/// The result of `work` on each item, in order.
fn in_parallel<T, R: Send>(
    threads: usize,
    items: impl IntoIterator<Item = T, IntoIter: Send>,
    work: impl Fn(T) -> R + Sync,
) -> Vec<R> {
    let items = Mutex::new(items.into_iter().enumerate());
    let serve = || {
        let next = || items.lock().expect("a panic ends the run").next();
        iter::from_fn(next).map(|(index, item)| (index, work(item))).collect::<Vec<_>>()
    };
    let mut results = thread::scope(|scope| {
        let spawn = |_| thread::Builder::new().spawn_scoped(scope, serve).ok();
        let helpers: Vec<_> = (1..threads).map_while(spawn).collect();
        let theirs =
            helpers.into_iter().flat_map(|helper| helper.join().expect("a panic ends the run"));
        serve().into_iter().chain(theirs).collect::<Vec<_>>()
    });
    results.sort_unstable_by_key(|&(index, _)| index);
    results.into_iter().map(|(_, result)| result).collect()
}
