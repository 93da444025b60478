//! Filling batches from a command's arguments, or from its inputs one after another.

use std::sync::Arc;

use encoding_rs::Encoding;

use super::Failure;
use super::batch::{Batch, Layout, Provenance};
use super::cutter::{CutOptions, Cutter};
use super::heading::{self, Heading, TableRequest};
use super::lines::count_line_ends;
use super::scanner::Syntax;
use crate::input::{ByteCount, Bytes, Input, Origin, Readiness};

/// Where the records come from.
pub enum Inputs {
    Arguments(Vec<Vec<u8>>),
    Files(Vec<Origin>),
    /// Any stream of bytes, read as standard input would be.
    Stream(Bytes),
}

#[derive(Clone, Default)]
pub struct ReadOptions {
    pub table: Option<TableRequest>,
    /// The name of the column that a table gains.
    pub added_column: Option<&'static str>,
    pub encoding: Option<&'static Encoding>,
    /// Whether lines are written out again with their own endings. Rows always are.
    pub keeps_endings: bool,
    /// Make batches of up to this many bytes, of input that has already arrived.
    pub gather_len: usize,
}

pub struct Reader {
    /// What is still to be opened, with files in reverse order.
    inputs: Inputs,
    options: ReadOptions,
    current: Option<(Cutter, Arc<Provenance>)>,
    byte_count: ByteCount,
}

impl Reader {
    pub fn new(mut inputs: Inputs, options: ReadOptions) -> Self {
        if let Inputs::Files(origins) = &mut inputs {
            origins.reverse();
        }
        Self { inputs, options, current: None, byte_count: ByteCount::default() }
    }

    pub fn byte_count(&self) -> ByteCount {
        self.byte_count.clone()
    }

    /// Fills `batch` and returns its size in bytes, or `None` when all is read. If reading fails,
    /// the batch holds the failure and is the last.
    pub fn fill(&mut self, batch: &mut Batch) -> Option<usize> {
        batch.clear();
        let filled = self.try_fill(batch).unwrap_or_else(|failure| {
            (self.inputs, self.current) = (Inputs::Files(Vec::new()), None);
            batch.failure = Some(failure);
            true
        });
        filled.then(|| batch.chunk.len())
    }

    fn try_fill(&mut self, batch: &mut Batch) -> Result<bool, Failure> {
        if let Some((cutter, provenance)) = &mut self.current {
            batch.provenance = Arc::clone(provenance);
            let syntax = match provenance.layout {
                Layout::Table(table) => table.syntax(),
                _ => Syntax::Lines,
            };
            if let Some(chunk) = cutter.next_chunk(syntax, &mut batch.texts.buffer)? {
                (batch.chunk, batch.line_ends) = (chunk, cutter.line_ends);
                return Ok(true);
            }
            self.current = None;
        }

        batch.starts_input = true;
        match std::mem::replace(&mut self.inputs, Inputs::Files(Vec::new())) {
            Inputs::Arguments(arguments) => batch.set_arguments(&arguments),
            Inputs::Stream(bytes) => {
                self.start(Origin::Stdin, Ok((bytes, Readiness::default())), batch)?
            }
            Inputs::Files(mut origins) => {
                let Some(origin) = origins.pop() else { return Ok(false) };
                self.inputs = Inputs::Files(origins);
                let opened = origin.open(&self.byte_count);
                self.start(origin, opened, batch)?;
            }
        }
        Ok(true)
    }

    /// Makes `batch` the start of an input: no records, but a table's heading.
    fn start(
        &mut self,
        origin: Origin,
        opened: std::io::Result<(Bytes, Readiness)>,
        batch: &mut Batch,
    ) -> Result<(), Failure> {
        let mut provenance =
            Provenance { name: origin.to_string(), layout: Layout::Lines, is_decoded: false };
        batch.provenance = Arc::new(provenance.clone());
        let (raw, readiness) = opened.map_err(Failure::Open)?;
        let input = Input::new(raw, self.options.encoding).map_err(Failure::Open)?;
        provenance.is_decoded = input.is_decoded;

        let ReadOptions { keeps_endings, gather_len, ref table, .. } = self.options;
        let options = CutOptions { gather_len, keeps_endings: keeps_endings || table.is_some() };
        let mut cutter = Cutter::new(input.text, readiness, options);
        let mark = cutter.skip_mark()?;
        let extension = origin.extension();
        let is_tsv = extension.as_deref() == Some("tsv");
        if let Some(request) = table {
            let heading = heading::find(&mut cutter, request, is_tsv)?;
            provenance.layout = Layout::Table(heading.table);
            batch.heading.extend(mark);
            self.take_heading(&mut cutter, &heading, batch);
        } else if is_tsv || extension.as_deref() == Some("csv") {
            heading::refuse_table(&mut cutter)?;
        }
        batch.provenance = Arc::new(provenance);
        self.current = Some((cutter, Arc::clone(&batch.provenance)));
        Ok(())
    }

    fn take_heading(
        &self,
        cutter: &mut Cutter,
        Heading { table, header }: &Heading,
        batch: &mut Batch,
    ) {
        let Some(header) = header else { return };
        let rows = &cutter.pending().0.bytes()[..header.next];
        batch.heading.extend(&rows[..header.end]);
        if let Some(name) = self.options.added_column {
            batch.heading.push(table.delimiter);
            batch.heading.extend(header.free_name(name).bytes());
        }
        batch.heading.extend(&rows[header.end..]);
        batch.line_count = count_line_ends(rows, header.line_ends);
        cutter.line_ends = header.line_ends;
        cutter.skip(header.next);
    }
}
