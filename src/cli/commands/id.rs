//! `pageid id` and `pageid canon`.

use anyhow::Result;
use pageid::Rules;
use pageid::canonical::Canonicalizer;
use pageid::md5::{Digest, Md5Batch};
use pageid::records::{Answer, Batch, Style};

use crate::cli::Status;
use crate::cli::options::{FormatOption, RecordArgs, RuleOptions};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    pub records: RecordArgs,
    #[command(flatten)]
    format: FormatOption,
    #[command(flatten)]
    pub rules: RuleOptions,
}

pub fn run(Args { records, format, rules }: Args) -> Result<Status> {
    let (mut digest_pages, mut digests) = (page_digester(&rules.rules()?), Vec::new());
    let id = format.numbers(u64::BITS);
    let mut list = records.list("page_id", id)?;
    if let Style::Json(fields) = &mut list.renderer.style {
        *fields = vec![("canonical", Answer::Text), ("id", id)];
    }
    list.answer(move |batch| {
        digest_pages(batch, &mut digests);
        batch.numbers.clear();
        batch.numbers.extend(digests.iter().map(|digest| digest.first_half()));
    })
}

pub fn run_canon(args: Args) -> Result<Status> {
    // In JSON, both commands give both answers.
    if args.records.json {
        return run(args);
    }
    let mut canonicalizer = Canonicalizer::new(&args.rules.rules()?);
    args.records
        .list("canonical", Answer::Text)?
        .answer(move |batch| canonicalize(&mut canonicalizer, batch))
}

/// The compute step that leaves each record's canonical form as its answer, and gives its digest.
pub fn page_digester(
    rules: &Rules,
) -> impl FnMut(&mut Batch, &mut Vec<Digest>) + Clone + Send + use<> {
    let (mut canonicalizer, mut md5) = (Canonicalizer::new(rules), Md5Batch::default());
    move |batch, digests| {
        canonicalize(&mut canonicalizer, batch);
        md5.digest_all(&batch.answers, digests);
    }
}

fn canonicalize(canonicalizer: &mut Canonicalizer, batch: &mut Batch) {
    canonicalizer.write_all(&batch.texts, &mut batch.answers, &mut |index, error| {
        batch.outcomes.reject(index, error)
    });
}
