//! `pageid id` and `pageid canon`.

use anyhow::Result;
use fearless_simd::{Level, dispatch};

use crate::cli::Status;
use crate::cli::formats::Answer;
use crate::cli::options::{FormatOption, RecordArgs, RuleOptions};
use crate::cli::run::Batch;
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
    let (rules, content) = rules.checked()?;
    let (mut digester, mut digests) = (Digester::new(level, &rules), Vec::new());
    let answers = [Answer::texts("canonical"), format.numbers("id", u64::BITS)];
    records.run(level, content, "page_id", answers)?.answer(
        move |Batch { records, answers: [forms, ids], .. }| {
            digester.digest_all(
                &records.texts,
                &mut forms.texts,
                &mut digests,
                &mut records.outcomes.rejecter(),
            );
            records.check_format(Some(&digester.canonicalizer));
            ids.numbers.resize(digests.len(), 0);
            dispatch!(level, _ => for (id, &digest) in ids.numbers.iter_mut().zip(&digests) {
                *id = PageId::of(digest).0;
            });
        },
    )
}

pub fn run_canon(args: Args, level: Level) -> Result<Status> {
    // In JSON, both commands give both answers.
    if args.records.json {
        return run(args, level);
    }
    let (rules, content) = args.rules.checked()?;
    let mut canonicalizer = Canonicalizer::new(level, &rules);
    let run = args.records.run(level, content, "canonical", [Answer::texts("canonical")])?;
    run.answer(move |Batch { records, answers: [forms], .. }| {
        canonicalizer.write_all(&records.texts, &mut forms.texts, &mut records.outcomes.rejecter());
        records.check_format(Some(&canonicalizer));
    })
}
