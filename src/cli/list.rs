//! Running a command over a list. The command gives its compute step and, if it has state, its
//! settle step; threads, tables, JSON and messages are the same for all.

use anyhow::Result;
use pageid::records::{Batch, Inputs, ReadOptions, Reader, Renderer, Style};
use pageid::stream::{self, Sink, Source};
use pageid::text::Buffer;

use super::Status;
use super::output::Output;
use super::progress::Progress;
use super::report::Report;

/// The step of a command that needs to see batches one at a time, in input order.
pub trait Settle: Send + 'static {
    /// What the compute step leaves for this one.
    type Findings: Default + Send + 'static;
    /// Whether settling can change a batch's output. If not, that is rendered in parallel.
    const CHANGES_OUTPUT: bool = true;

    fn settle(&mut self, batch: &mut Batch, findings: &mut Self::Findings) -> Result<()>;
}

struct Stateless;

impl Settle for Stateless {
    type Findings = ();
    const CHANGES_OUTPUT: bool = false;

    fn settle(&mut self, _: &mut Batch, (): &mut ()) -> Result<()> {
        Ok(())
    }
}

/// Checked settings for one run over a list.
pub struct List {
    pub inputs: Inputs,
    pub read_options: ReadOptions,
    pub renderer: Renderer,
    pub threads: usize,
}

impl List {
    /// Runs a command whose answers depend on nothing but their own records.
    pub fn answer(
        self,
        mut compute: impl FnMut(&mut Batch) + Clone + Send + 'static,
    ) -> Result<Status> {
        let (Stateless, report) = self.run(move |batch, ()| compute(batch), Stateless)?;
        Ok(report.conclude())
    }

    pub fn run<S: Settle>(
        self,
        mut compute: impl FnMut(&mut Batch, &mut S::Findings) + Clone + Send + 'static,
        state: S,
    ) -> Result<(S, Report)> {
        let Self { inputs, read_options, renderer, threads } = self;
        let origins =
            if let Inputs::Files(origins) = &inputs { origins.clone() } else { Vec::new() };
        let reader = Reader::new(inputs, read_options);
        let _progress = Progress::start(&origins, reader.byte_count());

        let finisher = Finisher {
            state,
            report: Report::new(renderer.skips_invalid),
            renderer: renderer.clone(),
            output: Output::open()?,
            is_input_at_hand: !origins.is_empty()
                && origins.iter().all(|origin| origin.file_len().is_some()),
        };
        let work = move |Chunk { batch, findings, output }: &mut Chunk<S::Findings>| {
            batch.split();
            compute(batch, findings);
            batch.check_encoding(matches!(renderer.style, Style::Json(_)));
            if !S::CHANGES_OUTPUT {
                renderer.render(batch, output);
            }
        };
        let (Finisher { state, report, mut output, .. }, outcome) =
            stream::run(threads, reader, work, finisher);
        let flushed = output.write(&[], false);
        outcome.and(flushed).map(|()| (state, report))
    }
}

#[derive(Default)]
struct Chunk<F> {
    batch: Batch,
    findings: F,
    output: Buffer,
}

impl<F> Source<Chunk<F>> for Reader {
    fn fill(&mut self, chunk: &mut Chunk<F>) -> Option<usize> {
        self.fill(&mut chunk.batch)
    }
}

struct Finisher<S> {
    state: S,
    report: Report,
    renderer: Renderer,
    output: Output,
    /// Whether every input is a regular file, so that no answer is waited for.
    is_input_at_hand: bool,
}

impl<S: Settle> Sink<Chunk<S::Findings>> for Finisher<S> {
    fn finish(&mut self, Chunk { batch, findings, output }: &mut Chunk<S::Findings>) -> Result<()> {
        self.state.settle(batch, findings)?;
        if S::CHANGES_OUTPUT {
            self.renderer.render(batch, output);
        }
        // Held-back output ends in mid-line. A message must not land there, nor a short code be left
        // half printed while the next commit runs.
        let may_hold_back =
            self.is_input_at_hand && !S::CHANGES_OUTPUT && self.report.message_count(batch) == 0;
        self.output.write(output, may_hold_back)?;
        self.report.add(batch)
    }
}
