//! `pageid suggest`: which further rule options would change the number of pages.
//!
//! It keeps each distinct spelling of each page. An option is tried by running the rules, with that
//! option added, on the pages that it could affect.

mod names;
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
use names::Names;
use spellings::{Page, Spellings};
use trial::{Finding, try_on};

/// These would drop or keep too much at once to say anything about a site.
const NOT_TRIED: [&str; 2] = ["strip-query", "keep-fragment"];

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
    let found = in_parallel(threads, [names::keys, names::path_params], |find| find(spellings));
    let [keys, path_params] = <[Names; 2]>::try_from(found).expect("each search has a result");
    let all_pages: Vec<Page> = spellings.pages().collect();
    let mut key_pages = keys.pages.iter();
    let mut path_param_pages = path_params.pages.iter();
    let additions = Addition::all(keys.lists, path_params.lists);
    let trials = additions.filter(|added| !NOT_TRIED.contains(&added.option)).map(|addition| {
        let pages = match addition.option {
            "strip-param" => key_pages.next(),
            "strip-path-param" => path_param_pages.next(),
            _ => None,
        };
        (addition, pages.unwrap_or(&all_pages))
    });
    let findings = in_parallel(threads, trials, |(added, pages)| try_on(spellings, &added, pages));
    findings.into_iter().flatten().collect()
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
