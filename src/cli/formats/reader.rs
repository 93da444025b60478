//! Chunks from a command's arguments, or from its inputs one after another.

use std::sync::Arc;

use super::arguments::Arguments;
use super::open::open;
use super::records::Input;
use super::{Cutter, Failure, Opened, ReadOptions, Records};
use crate::cli::engine::{ByteCount, Decoded, Feed, Origin};

/// Where the records come from.
pub enum Inputs {
    Arguments(Vec<Vec<u8>>),
    Files(Vec<Origin>),
    /// Any stream of bytes, read as standard input would be.
    #[cfg(any(test, fuzzing))]
    Stream(crate::cli::engine::Bytes),
}

pub struct Reader {
    /// What is still to be opened, with files in reverse order.
    inputs: Inputs,
    options: ReadOptions,
    /// The input being read, or else the last one.
    input: Arc<Input>,
    current: Option<(Feed, Box<dyn Cutter>)>,
    byte_count: ByteCount,
}

impl Reader {
    pub fn new(mut inputs: Inputs, options: ReadOptions) -> Self {
        if let Inputs::Files(origins) = &mut inputs {
            origins.reverse();
        }
        let input = unopened(None, &options);
        Self { inputs, options, input, current: None, byte_count: ByteCount::default() }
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
        if let Err(failure) = outcome {
            (self.inputs, self.current) = (Inputs::Files(Vec::new()), None);
            records.failure = Some(failure);
        }
        records.input = Arc::clone(&self.input);
        Some(records.chunk.len())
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
            Inputs::Stream(bytes) => (Origin::Stdin, Ok((bytes, Default::default()))),
            Inputs::Files(mut origins) => {
                let origin = origins.pop()?;
                self.inputs = Inputs::Files(origins);
                let raw = origin.open(&self.byte_count);
                (origin, raw)
            }
        };
        let (name, options) = (Some(origin.to_string()), &self.options);
        self.input = unopened(name.clone(), options);
        let start = || {
            let (raw, readiness) = raw.map_err(Failure::Open)?;
            let Decoded { text, is_decoded } =
                Decoded::new(raw, options.encoding).map_err(Failure::Open)?;
            let mut feed = Feed::new(text, readiness, options.gather_len);
            let Opened { cutter, format } = open(&origin, &mut feed, options, records)?;
            self.input = Arc::new(Input { name, format, is_decoded, level: options.level });
            self.current = Some((feed, cutter));
            Ok(())
        };
        Some(start())
    }
}

/// An input that has no chunks: the arguments, or a file before its format is known.
fn unopened(name: Option<String>, options: &ReadOptions) -> Arc<Input> {
    Arc::new(Input { name, format: Arc::new(Arguments), is_decoded: false, level: options.level })
}
