//! A command's pass over its records.
//!
//! The command gives one step, which fills in a chunk's answers. Threads, formats, output and
//! messages are the same for every command. A step keeps what it must see in input order in an
//! [`InTurn`](super::engine::InTurn).

use std::io;
use std::sync::Arc;

use anyhow::{Result, anyhow};

use super::engine::progress::Progress;
use super::engine::stream::{self, CHUNKS_PER_THREAD, Sink, Source, USUAL_CHUNK_LEN};
use super::engine::{ByteCount, Failure, Output, signals, warn};
use super::formats::{Chunk, Inputs, Reader, Request};
use super::output::{Report, render};
use super::records::{Answers, Records};
use crate::bytes::Buffer;

/// The memory that the records of all chunks may need together, however many threads there are.
const BUDGET: usize = 512 << 20;
/// A very large chunk is written in pieces, so that a signal waits for only one of them.
const RECORDS_PER_WRITE: usize = 4096;

/// Checked settings for one pass.
pub struct Job {
    pub inputs: Inputs,
    pub request: Request,
    /// Says which answers the step gives.
    pub answers: Answers,
    pub threads: usize,
}

impl Job {
    /// Runs `step` on every chunk, on all threads. Each thread has its own clone of it.
    pub fn run(
        self,
        step: impl FnMut(&mut Records, &mut Answers) -> io::Result<()> + Clone + Send + 'static,
    ) -> Result<Report> {
        let (threads, unused) = (self.threads, (step, self.answers.clone()));
        let (reader, printer, _progress) = self.start()?;
        let (request, mut used) = (Arc::clone(&printer.request), unused.clone());
        let work = move |Batch { chunk, output }: &mut Batch| {
            let (step, answers) = &mut used;
            chunk.split(&request);
            output.clear();
            match step(&mut chunk.records, answers) {
                Ok(()) => render(&request, chunk, 0..chunk.records.count(), answers, output),
                Err(error) => chunk.abandon(Failure::of_input(error)),
            }
            if is_oversized(chunk) {
                used = unused.clone();
            }
        };
        let (mut printer, outcome) = stream::run(threads, reader, work, printer);
        outcome.and(printer.output.write(b"")).map(|()| printer.report)
    }

    /// Runs `step` on one thread, on chunks that gather as much as has arrived and fits `budget`.
    /// It suits a database, which takes nearly all the time and gains from large batches.
    ///
    /// The step is told where to start, and returns how far it got. Those records are printed
    /// before it is asked again, so their answers need not all fit in memory at once.
    pub fn run_in_bulk(
        mut self,
        budget: usize,
        mut step: impl FnMut(&mut Records, usize, &mut Answers) -> Result<usize>,
    ) -> Result<Report> {
        (self.request.pace.gather_budget, self.threads) = (budget, 1);
        let mut answers = self.answers.clone();
        let (mut reader, mut printer, _progress) = self.start()?;
        let Batch { mut chunk, mut output } = Batch::default();
        while reader.read(&mut chunk) {
            chunk.split(&printer.request);
            let (mut printed, mut answered) = (0, 0);
            loop {
                if printed == answered {
                    answered = step(&mut chunk.records, printed, &mut answers)?;
                }
                let piece = printed..answered.min(printed + RECORDS_PER_WRITE);
                printed = piece.end;
                output.clear();
                render(&printer.request, &chunk, piece, &mut answers, &mut output);
                printer.write(&chunk, &output)?;
                if printed == chunk.records.count() {
                    break;
                }
            }
            printer.close(&mut chunk)?;
        }
        Ok(printer.report)
    }

    fn start(self) -> Result<(Reader, Printer, Option<Progress>)> {
        let Self { inputs, mut request, threads, .. } = self;
        let origins = inputs.origins().to_vec();
        if !origins.is_empty() {
            signals::watch();
        }
        let pace = &mut request.pace;
        pace.read_budget = pace.read_budget.min(BUDGET / (threads * CHUNKS_PER_THREAD));
        let request = Arc::new(request);
        let byte_count = ByteCount::default();
        let progress = Progress::start(&origins, byte_count.clone());
        let reader = Reader::new(
            inputs,
            Arc::clone(&request),
            Box::new(move |origin| origin.open(&byte_count)),
        );
        let is_unhurried = request.pace.gather_budget == 0
            && !origins.is_empty()
            && origins.iter().all(|origin| origin.file_len().is_some());
        let (report, output) = (Report::new(Arc::clone(&request)), Output::open()?);
        Ok((reader, Printer { request, report, output, open_line: None, is_unhurried }, progress))
    }
}

/// Whether a chunk grew for a very long record. Its memory is then freed and not reused.
fn is_oversized(chunk: &Chunk) -> bool {
    chunk.byte_len() > USUAL_CHUNK_LEN
}

/// A chunk and its output.
#[derive(Default)]
struct Batch {
    chunk: Chunk,
    output: Buffer,
}

impl Source<Batch> for Reader {
    fn fill(&mut self, batch: &mut Batch) -> Option<usize> {
        self.read(&mut batch.chunk).then(|| batch.chunk.byte_len())
    }
}

/// Prints each chunk's output and messages, in input order.
struct Printer {
    request: Arc<Request>,
    report: Report,
    output: Output,
    /// The number of the input whose output so far has no line ending.
    open_line: Option<usize>,
    /// Whether every input is a regular file, so that nobody waits for an answer.
    is_unhurried: bool,
}

impl Printer {
    fn write(&mut self, chunk: &Chunk, output: &[u8]) -> Result<()> {
        let (Some(last), input) = (output.last(), chunk.records.input.number) else {
            return Ok(());
        };
        // A table's last row stays as it was, unless another input's rows would run into it.
        if self.open_line.is_some_and(|earlier| earlier != input) {
            self.output.write(b"\n")?;
        }
        self.open_line = (!b"\r\n".contains(last)).then_some(input);
        if self.is_unhurried {
            self.output.write_unhurried(output)
        } else {
            self.output.write(output)
        }
    }

    fn close(&mut self, chunk: &mut Chunk) -> Result<()> {
        for message in self.report.add(&chunk.records) {
            // Output that was held back ends in mid-line, where a message must not land.
            self.output.write(b"")?;
            warn(message);
        }
        if let Some(failure) = &chunk.failure {
            return Err(anyhow!(self.report.failure_message(failure)));
        }
        if is_oversized(chunk) {
            *chunk = Chunk::default();
        }
        Ok(())
    }
}

impl Sink<Batch> for Printer {
    fn finish(&mut self, Batch { chunk, output }: &mut Batch) -> Result<()> {
        self.write(chunk, output)?;
        if is_oversized(chunk) {
            *output = Buffer::default();
        }
        self.close(chunk)
    }
}
