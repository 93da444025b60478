//! A command's run over its records. The command gives its compute step and, if it has state, its
//! settle and finish steps; threads, formats, JSON and messages are the same for all.

mod print;
mod render;
mod report;

use std::ops::Range;
use std::sync::Arc;

use anyhow::Result;

use super::Status;
use super::engine::output::{Output, keep_records_whole};
use super::engine::progress::Progress;
use super::engine::stream::{self, CHUNKS_PER_THREAD, Sink, Source, USUAL_CHUNK_LEN};
use super::formats::{Answer, Inputs, ReadOptions, Reader, Records, Shown};
use crate::bytes::Buffer;
pub use print::print_all;
pub use render::Style;
pub use report::Report;

/// The memory that the records of all chunks may need together, however many threads there are.
const BUDGET: usize = 512 << 20;
/// A gathered batch is written in pieces, each of which a signal can wait for.
const RECORDS_PER_WRITE: usize = 4096;

/// A chunk on its way through a command that gives `N` columns of answers.
pub struct Batch<const N: usize, F = ()> {
    pub records: Records,
    pub answers: [Answer; N],
    /// What the compute step leaves for the settle step.
    pub findings: F,
    output: Buffer,
}

/// What a command remembers from batch to batch.
pub trait State<const N: usize>: Send + Sized + 'static {
    type Findings: Default + Send + 'static;
    /// Whether settling can change a batch's output. If not, that is rendered in parallel.
    const CHANGES_OUTPUT: bool = true;

    /// Sees the batches one at a time, in input order.
    fn settle(&mut self, _batch: &mut Batch<N, Self::Findings>) -> Result<()> {
        Ok(())
    }

    /// For a command whose answers may be too large to hold at once: settles the records from
    /// `start` on, and returns how far it got. Those are written before it is asked again.
    fn settle_from(
        &mut self,
        batch: &mut Batch<N, Self::Findings>,
        _start: usize,
    ) -> Result<usize> {
        self.settle(batch).map(|()| batch.records.texts.len())
    }

    /// The last step, after all input was read. It may print.
    fn finish(self, report: &Report, _output: Output) -> Result<Status> {
        Ok(report.conclude())
    }
}

struct Stateless;

impl<const N: usize> State<N> for Stateless {
    type Findings = ();
    const CHANGES_OUTPUT: bool = false;
}

/// Checked settings for one run.
pub struct Run<const N: usize> {
    pub inputs: Inputs,
    pub read_options: ReadOptions,
    /// Empty columns, which each batch copies.
    pub answers: [Answer; N],
    pub style: Style,
    /// Whether blank and bad records are left out, and are no error.
    pub skips_invalid: bool,
    pub threads: usize,
}

impl<const N: usize> Run<N> {
    /// Runs a command whose answers depend on nothing but their own records.
    pub fn answer(
        self,
        compute: impl FnMut(&mut Batch<N>) + Clone + Send + 'static,
    ) -> Result<Status> {
        self.with_state(compute, Stateless)
    }

    pub fn with_state<S: State<N>>(
        self,
        compute: impl FnMut(&mut Batch<N, S::Findings>) + Clone + Send + 'static,
        state: S,
    ) -> Result<Status> {
        let (state, report) = self.settle_all(compute, state)?;
        state.finish(&report, Output::open()?)
    }

    /// All but the finish step.
    pub fn settle_all<S: State<N>>(
        self,
        mut compute: impl FnMut(&mut Batch<N, S::Findings>) + Clone + Send + 'static,
        state: S,
    ) -> Result<(S, Report)> {
        let Self { inputs, mut read_options, answers, style, skips_invalid, threads } = self;
        let origins =
            if let Inputs::Files(origins) = &inputs { origins.clone() } else { Vec::new() };
        if !origins.is_empty() {
            keep_records_whole();
        }
        let pace = &mut read_options.pace;
        pace.read_budget = pace.read_budget.min(BUDGET / (threads * CHUNKS_PER_THREAD));
        let reader = Reader::new(inputs, read_options, threads);
        let _progress = Progress::start(&origins, reader.byte_count());

        let sink = InOrder {
            state,
            report: Report::new(skips_invalid),
            style,
            skips_invalid,
            output: Output::open()?,
            is_input_at_hand: !origins.is_empty()
                && origins.iter().all(|origin| origin.file_len().is_some()),
        };
        let unused = compute.clone();
        let work = move |batch: &mut Batch<N, S::Findings>| {
            batch.records.split();
            compute(batch);
            if batch.is_oversized() {
                compute = unused.clone();
            }
            batch.records.check_format(None);
            batch.records.check_encoding(style == Style::Json);
            if !S::CHANGES_OUTPUT {
                batch.render(style, 0..batch.records.texts.len(), skips_invalid);
            }
        };
        let (InOrder { state, report, mut output, .. }, outcome) =
            stream::run(threads, Batches { reader, answers }, work, sink);
        let flushed = output.write(&[], false);
        outcome.and(flushed).map(|()| (state, report))
    }
}

impl<const N: usize, F> Batch<N, F> {
    fn render(&mut self, style: Style, range: Range<usize>, skips_invalid: bool) {
        let Self { records, answers, output, .. } = self;
        output.clear();
        style.render(Shown { records, range, skips_invalid }, answers, output);
    }

    fn is_oversized(&self) -> bool {
        self.records.byte_len() > USUAL_CHUNK_LEN
    }

    /// Gives back the memory that it grew.
    fn shed(&mut self)
    where
        F: Default,
    {
        self.records = Records::new(Arc::clone(&self.records.input));
        (self.findings, self.output) = Default::default();
        for answer in &mut self.answers {
            (answer.numbers, answer.texts) = Default::default();
        }
    }
}

struct Batches<const N: usize> {
    reader: Reader,
    answers: [Answer; N],
}

impl<const N: usize, F: Default> Source<Batch<N, F>> for Batches<N> {
    fn new_chunk(&self) -> Batch<N, F> {
        let (records, answers) = (self.reader.new_records(), self.answers.clone());
        Batch { records, answers, findings: F::default(), output: Buffer::default() }
    }

    fn fill(&mut self, batch: &mut Batch<N, F>) -> Option<usize> {
        self.reader.fill(&mut batch.records)
    }
}

/// The steps that each batch takes in its turn.
struct InOrder<S> {
    state: S,
    report: Report,
    style: Style,
    skips_invalid: bool,
    output: Output,
    /// Whether every input is a regular file, so that no answer is waited for.
    is_input_at_hand: bool,
}

impl<const N: usize, S: State<N>> Sink<Batch<N, S::Findings>> for InOrder<S> {
    fn finish(&mut self, batch: &mut Batch<N, S::Findings>) -> Result<()> {
        let mut settled = self.state.settle_from(batch, 0)?;
        if S::CHANGES_OUTPUT {
            let mut start = 0;
            loop {
                let end = settled.min(start + RECORDS_PER_WRITE);
                batch.render(self.style, start..end, self.skips_invalid);
                self.output.write(&batch.output, false)?;
                if end == batch.records.texts.len() {
                    break;
                } else if end == settled {
                    settled = self.state.settle_from(batch, end)?;
                }
                start = end;
            }
        } else {
            // Held-back output ends in mid-line, where a message must not land.
            let may_hold_back =
                self.is_input_at_hand && self.report.message_count(&batch.records) == 0;
            self.output.write(&batch.output, may_hold_back)?;
        }
        self.report.add(&mut batch.records)?;
        if batch.is_oversized() {
            batch.shed();
        }
        Ok(())
    }
}
