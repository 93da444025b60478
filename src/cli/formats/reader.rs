//! Chunks from a command's arguments, or from its inputs one after another.

use std::sync::Arc;

use super::arguments::Arguments;
use super::open::open;
use super::records::Input;
use super::{Cutter, Failure, Hints, Layout, Opened, ReadOptions, Records};
use crate::cli::engine::{ByteCount, Decoded, Feed, Opener, Origin, Pace, Readiness};

const MAX_TRAILERS_LEN: usize = 16 << 20;

/// Where the records come from.
pub enum Inputs {
    Arguments(Vec<Vec<u8>>),
    Files(Vec<Origin>),
    /// Any stream of bytes, read as standard input would be.
    #[cfg(any(test, fuzzing))]
    Stream(crate::cli::engine::Bytes),
}

pub struct Reader {
    /// An input that needs no opening, until it is read.
    first: Option<Inputs>,
    opener: Opener,
    options: ReadOptions,
    /// The input being read, or else the last one.
    input: Arc<Input>,
    current: Option<(Feed, Box<dyn Cutter>)>,
    opened_count: usize,
    next_turn: u64,
    first_layout: Option<Layout>,
    /// What followed the tables so far.
    trailers: Vec<u8>,
    /// Whether the last row had no line ending.
    is_line_open: bool,
}

impl Reader {
    pub fn new(inputs: Inputs, options: ReadOptions, threads: usize) -> Self {
        let (origins, first) = match inputs {
            Inputs::Files(origins) => (origins, None),
            other => (Vec::new(), Some(other)),
        };
        Self {
            first,
            opener: Opener::new(origins, options.encoding, threads),
            input: Arc::new(unopened(None, &options)),
            options,
            current: None,
            opened_count: 0,
            next_turn: 0,
            first_layout: None,
            trailers: Vec::new(),
            is_line_open: false,
        }
    }

    pub fn byte_count(&self) -> ByteCount {
        self.opener.byte_count.clone()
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
            (self.opener, self.current) = (Opener::new(Vec::new(), None, 1), None);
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
        if self.opener.is_done() && self.trailers.is_empty() {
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
        let (origin, raw) = match self.first.take() {
            Some(Inputs::Arguments(arguments)) => {
                arguments.iter().for_each(|argument| records.push(argument));
                return Some(Ok(()));
            }
            #[cfg(any(test, fuzzing))]
            Some(Inputs::Stream(bytes)) => {
                (Origin::Stdin, Decoded::new(bytes, None).map(|text| (text, Readiness::default())))
            }
            _ => {
                let Some(next) = self.opener.next() else {
                    records.passage = std::mem::take(&mut self.trailers);
                    return (!records.passage.is_empty()).then_some(Ok(()));
                };
                next
            }
        };
        self.input = Arc::new(unopened(Some(origin.to_string()), &self.options));
        Some(raw.map_err(Failure::Open).and_then(|raw| self.start(&origin, raw, records)))
    }

    fn start(
        &mut self,
        origin: &Origin,
        (text, readiness): (Decoded, Readiness),
        records: &mut Records,
    ) -> Result<(), Failure> {
        let options = &self.options;
        if !options.may_read_output && origin.is_also_output() {
            return Err(Failure::AlsoOutput);
        }
        let mut feed = Feed::new(text, readiness);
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
