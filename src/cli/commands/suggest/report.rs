//! The findings, as a table for people or as JSON.

use std::io::{self, IsTerminal};

use anyhow::Result;
use serde_json::json;

use super::spellings::Spellings;
use super::trial::Finding;
use crate::cli::engine::{self, warn};
use crate::cli::formats::Column;
use crate::cli::terminal::{counted, escaped, quoted, shown};
use crate::rules::trim_bytes;

const MAX_ROWS_ON_TERMINAL: usize = 12;

const UNCHECKED: &str =
    "These are only candidates, since an option may also join pages that differ.
To check them, open each example's two URLs, or add --check NAME with a field that
tells pages apart, such as a crawl's canonical link or a log's bytes.";

pub fn print(
    spellings: &Spellings,
    findings: &[Finding],
    check: Option<&Column>,
    json: bool,
) -> Result<()> {
    let example = |finding: &Finding| {
        finding.example().map(|spelling| trim_bytes(spellings.text(spelling)).unwrap_or_default())
    };
    if !json {
        let page_count = spellings.page_by_digest.len();
        return engine::print(table(page_count, findings, example, check).as_bytes());
    }
    let object = |finding: &Finding| {
        let Finding { option, change, agree, differ, .. } = finding;
        let evidence = check.map(|_| format!(r#","agree":{agree},"differ":{differ}"#));
        let (option, example, evidence) =
            (json!(option), json!(example(finding)), evidence.unwrap_or_default());
        format!("{{\"option\":{option},\"change\":{change}{evidence},\"example\":{example}}}\n")
    };
    engine::print(findings.iter().map(object).collect::<String>().as_bytes())?;
    if check.is_none() && !findings.is_empty() {
        warn(UNCHECKED.replace('\n', " "));
    }
    Ok(())
}

fn table<'a>(
    page_count: usize,
    findings: &[Finding],
    example: impl Fn(&Finding) -> [&'a str; 2],
    check: Option<&Column>,
) -> String {
    let pages = counted(page_count, "page");
    if findings.is_empty() {
        return format!("The input has {pages}. No further option would change that number.\n");
    }
    let row = |change: &str, agree: &str, differ: &str, text: &str| match check {
        Some(_) => format!("{change:>8} {agree:>8} {differ:>8}  {text}\n"),
        None => format!("{change:>8}  {text}\n"),
    };
    let mut text =
        format!("The input has {pages}. Each option below would change that number.\n\n");
    text +=
        &row("change", "agree", "differ", "option, and two URLs that it joins (-) or parts (+)");
    let most = if io::stdout().is_terminal() { MAX_ROWS_ON_TERMINAL } else { usize::MAX };
    for finding @ Finding { option, change, agree, differ, .. } in findings.iter().take(most) {
        text += &row(&format!("{change:+}"), &agree.to_string(), &differ.to_string(), option);
        let mut urls =
            example(finding).map(|url| escaped(shown(url.as_bytes()).as_bytes())).to_vec();
        if finding.example()[0] == finding.example()[1] {
            let outcome = if *change > 0 { "bad" } else { "good" };
            urls[1] =
                format!("(this line has white space, and is {outcome} only without the option)");
        }
        text.extend(urls.iter().map(|url| row("", "", "", &format!("  {url}"))));
    }
    if findings.len() > most {
        let more = counted(findings.len() - most, "more option");
        text +=
            &format!("\nThe list is cut here. To see {more}, pipe it to `less` or add --json.\n");
    }
    let advice = check.map_or(UNCHECKED.to_owned(), |column| {
        format!(
            "Of the pages that an option joins or parts, \"agree\" counts those with the same {} and
\"differ\" those with another. Join pages that agree, and part pages that differ.",
            quoted(column.name().as_bytes())
        )
    });
    format!("{text}\n{advice}\n")
}
