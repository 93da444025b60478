//! `pageid id` and `pageid canon`.

use anyhow::Result;
use fearless_simd::{Level, dispatch};

use crate::cli::options::{FormatOption, RecordArgs, RuleOptions};
use crate::cli::output::Status;
use crate::cli::records::Answers;
use crate::id::{Digester, PageId};
use crate::rules::Canonicalizer;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    pub records: RecordArgs,
    #[command(flatten)]
    format: FormatOption,
    #[command(flatten)]
    pub rules: RuleOptions,
}

pub fn run(Args { records, format, rules }: Args, level: Level) -> Result<Status> {
    let (rules, request) = rules.checked(level)?;
    let (mut digester, mut digests) = (Digester::new(level, &rules), Vec::new());
    let answers = Answers { text_name: Some("canonical"), ..format.numbers("id", u64::BITS) };
    let job = records.job(request, "page_id", answers)?;
    let report = job.run(move |records, Answers { texts: forms, numbers: ids, .. }| {
        digester.digest_all(&records.texts, forms, &mut digests, &mut records.outcomes.rejecter());
        ids.resize(digests.len(), 0);
        dispatch!(level, _ => for (id, &digest) in ids.iter_mut().zip(&digests) {
            *id = PageId::of(digest).0;
        });
        Ok(())
    })?;
    Ok(report.conclude())
}

pub fn run_canon(args: Args, level: Level) -> Result<Status> {
    // In JSON, both commands give both answers.
    if args.records.json {
        return run(args, level);
    }
    let (rules, request) = args.rules.checked(level)?;
    let mut canonicalizer = Canonicalizer::new(level, &rules);
    let job = args.records.job(request, "canonical", Answers::texts("canonical"))?;
    let report = job.run(move |records, forms| {
        canonicalizer.write_all(&records.texts, &mut forms.texts, &mut records.outcomes.rejecter());
        Ok(())
    })?;
    Ok(report.conclude())
}
