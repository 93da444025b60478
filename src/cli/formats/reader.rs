//! Chunks from a command's arguments, or from its inputs one after another.

use std::sync::Arc;

use super::arguments::Arguments;
use super::open::open;
use super::records::Input;
use super::{Cutter, Failure, Hints, Layout, Opened, ReadOptions, Records};
use crate::cli::engine::{ByteCount, Bytes, Decoded, Feed, Origin, Pace, Readiness};

const MAX_TRAILERS_LEN: usize = 16 << 20;

/// Where the records come from.
pub enum Inputs {
    Arguments(Vec<Vec<u8>>),
    Files(Vec<Origin>),
    /// Any stream of bytes, read as standard input would be.
    #[cfg(any(test, fuzzing))]
    Stream(Bytes),
}

pub struct Reader {
    /// What is still to be opened, with files in reverse order.
    inputs: Inputs,
    options: ReadOptions,
    /// The input being read, or else the last one.
    input: Arc<Input>,
    current: Option<(Feed, Box<dyn Cutter>)>,
    byte_count: ByteCount,
    opened_count: usize,
    next_turn: u64,
    first_layout: Option<Layout>,
    /// What followed the tables so far.
    trailers: Vec<u8>,
    /// Whether the last row had no line ending.
    is_line_open: bool,
}

impl Reader {
    pub fn new(mut inputs: Inputs, options: ReadOptions) -> Self {
        if let Inputs::Files(origins) = &mut inputs {
            origins.reverse();
        }
        let input = Arc::new(unopened(None, &options));
        let (current, byte_count, opened_count, next_turn, first_layout, trailers, is_line_open) =
            Default::default();
        Self {
            inputs,
            options,
            input,
            current,
            byte_count,
            opened_count,
            next_turn,
            first_layout,
            trailers,
            is_line_open,
        }
    }

    pub fn byte_count(&self) -> ByteCount {
        self.byte_count.clone()
    }

    /// Room for this reader to fill.
    pub fn new_records(&self) -> Records {
        Records::new(Arc::clone(&self.input))
    }

    /// Puts the next chunk in `records` and returns its size in bytes, or `None` when all is read.
    /// If reading fails, `records` holds the failure and is the last.
    pub fn fill(&mut self, records: &mut Records) -> Option<usize> {
        records.clear();
        let outcome = match &mut self.current {
            Some((feed, cutter)) => {
                let outcome = cutter.cut(feed, records);
                self.current.take_if(|(feed, _)| feed.is_spent());
                outcome
            }
            None => self.start_next(records)?,
        };
        if let Err(failure) = outcome.and_then(|()| self.join_output(records)) {
            (self.inputs, self.current) = (Inputs::Files(Vec::new()), None);
            self.trailers.clear();
            records.failure = Some(failure);
        }
        (records.input, records.turn) = (Arc::clone(&self.input), self.next_turn);
        self.next_turn += 1;
        Some(records.byte_len() + records.passage.len())
    }

    /// Makes several tables one: what follows each waits for the last, and no two rows run together.
    fn join_output(&mut self, records: &mut Records) -> Result<(), Failure> {
        let mut trailer = std::mem::take(&mut records.trailer);
        if !self.options.prints_rows || self.input.delimiter.is_none() {
            return Ok(());
        }
        let is_last = matches!(&self.inputs, Inputs::Files(origins) if origins.is_empty());
        if is_last && self.trailers.is_empty() {
            records.passage.append(&mut trailer);
        }
        self.trailers.append(&mut trailer);
        let chunk = records.texts.buffer.at(records.chunk);
        if let Some(last) = chunk.last().or(records.passage.last()) {
            let was_open = std::mem::replace(&mut self.is_line_open, !b"\r\n".contains(last));
            records.passage.splice(..0, was_open.then_some(b'\n'));
        }
        if self.trailers.len() > MAX_TRAILERS_LEN {
            Err(Failure::TooMuchAfterTables)
        } else {
            Ok(())
        }
    }

    /// Makes `records` the start of the next input, if there is one.
    fn start_next(&mut self, records: &mut Records) -> Option<Result<(), Failure>> {
        records.starts_input = true;
        let (origin, raw) = match std::mem::replace(&mut self.inputs, Inputs::Files(Vec::new())) {
            Inputs::Arguments(arguments) => {
                arguments.iter().for_each(|argument| records.push(argument));
                return Some(Ok(()));
            }
            #[cfg(any(test, fuzzing))]
            Inputs::Stream(bytes) => (Origin::Stdin, Ok((bytes, Readiness::default()))),
            Inputs::Files(mut origins) => {
                let Some(origin) = origins.pop() else {
                    records.passage = std::mem::take(&mut self.trailers);
                    return (!records.passage.is_empty()).then_some(Ok(()));
                };
                self.inputs = Inputs::Files(origins);
                let raw = origin.open(&self.byte_count);
                (origin, raw)
            }
        };
        self.input = Arc::new(unopened(Some(origin.to_string()), &self.options));
        Some(raw.map_err(Failure::Open).and_then(|raw| self.start(&origin, raw, records)))
    }

    fn start(
        &mut self,
        origin: &Origin,
        (raw, readiness): (Bytes, Readiness),
        records: &mut Records,
    ) -> Result<(), Failure> {
        let options = &self.options;
        if !options.may_read_output && origin.is_also_output() {
            return Err(Failure::AlsoOutput);
        }
        let mut feed =
            Feed::new(Decoded::new(raw, options.encoding).map_err(Failure::Open)?, readiness);
        let Opened { cutter, format, layout } = open(origin, &mut feed, options, records)?;
        if layout == Layout::Lines
            && let Some(extra) = options.extra_columns.first()
        {
            return Err(Failure::NoColumn {
                wanted: extra.shown(),
                found: "this is no table".to_owned(),
            });
        }
        let (delimiter, width) = match &layout {
            Layout::Rows { delimiter, names } => (Some(*delimiter), names.len()),
            _ => (None, 0),
        };
        feed.set_pace(Pace { record_cost: options.pace.record_cost + width, ..options.pace });
        if let Some(first) = &self.first_layout {
            records.passage.clear();
            if options.prints_rows && *first != layout {
                return Err(Failure::Unlike);
            }
        }
        self.first_layout.get_or_insert(layout);
        self.input = Arc::new(Input {
            is_decoded: feed.is_decoded,
            delimiter,
            number: self.opened_count,
            hints: Hints::for_file(options, format.is_whole_lines()),
            format,
            ..unopened(Some(origin.to_string()), options)
        });
        self.current = Some((feed, cutter));
        self.opened_count += 1;
        Ok(())
    }
}

/// An input that has no chunks: the arguments, or a file before its format is known.
fn unopened(name: Option<String>, ReadOptions { level, content, .. }: &ReadOptions) -> Input {
    Input {
        name,
        format: Arc::new(Arguments),
        is_decoded: false,
        delimiter: None,
        number: 0,
        site: content.site().cloned(),
        hints: Hints::for_arguments(content),
        level: *level,
    }
}
