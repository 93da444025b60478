//! Chunks from a command's arguments, or from its inputs one after another.

use std::io;
use std::sync::Arc;

use super::{Chunk, Cutter, FormatName, Layout, Opening, Purpose, Request, open};
use crate::cli::engine::{Bytes, Decoded, Failure, Feed, MAX_RECORD_LEN, Origin, Pace, Readiness};
use crate::cli::records::Input;

/// Where the records come from.
pub enum Inputs {
    Arguments(Vec<Vec<u8>>),
    Files(Vec<Origin>),
}

impl Inputs {
    pub fn origins(&self) -> &[Origin] {
        if let Self::Files(origins) = self { origins } else { &[] }
    }
}

/// Opens an input. Tests supply their own function, to choose the size of each read.
type OpenOrigin = Box<dyn Fn(&Origin) -> io::Result<(Bytes, Readiness)> + Send>;

pub struct Reader {
    request: Arc<Request>,
    open_origin: OpenOrigin,
    inputs: Inputs,
    opened_count: usize,
    /// The input being read, or else the last one.
    input: Arc<Input>,
    current: Option<(Feed, Box<dyn Cutter>)>,
    next_turn: u64,
    first_layout: Option<Layout>,
    /// The lines after the end of each table. Several tables are printed as one, so these come
    /// last.
    trailers: Vec<u8>,
    has_failed: bool,
}

impl Reader {
    pub fn new(inputs: Inputs, request: Arc<Request>, open_origin: OpenOrigin) -> Self {
        Self {
            request,
            open_origin,
            inputs,
            opened_count: 0,
            input: Arc::default(),
            current: None,
            next_turn: 0,
            first_layout: None,
            trailers: Vec::new(),
            has_failed: false,
        }
    }

    /// Fills `chunk`, or returns false when all is read. A chunk that holds a failure is the last.
    pub fn read(&mut self, chunk: &mut Chunk) -> bool {
        chunk.clear();
        let outcome = match (&mut self.current, &mut self.inputs) {
            _ if self.has_failed => return false,
            (Some((feed, cutter)), _) => {
                let outcome = cutter.cut(feed, chunk);
                self.current.take_if(|(feed, _)| feed.is_spent());
                self.defer_trailer(chunk).and(outcome)
            }
            (_, Inputs::Arguments(arguments)) if !arguments.is_empty() => {
                arguments.drain(..).for_each(|argument| chunk.records.push(&argument, 0, None));
                Ok(())
            }
            (_, Inputs::Files(origins)) if self.opened_count < origins.len() => {
                let origin = origins[self.opened_count].clone();
                let mut input = Input { name: Some(origin.name()), ..self.next_input() };
                let outcome = self.open(&origin, chunk, &mut input);
                self.input = Arc::new(input);
                outcome
            }
            _ if self.trailers.is_empty() => return false,
            _ => {
                (chunk.passage, self.input) =
                    (std::mem::take(&mut self.trailers), Arc::new(self.next_input()));
                Ok(())
            }
        };
        self.has_failed = outcome.is_err();
        chunk.failure = outcome.err();
        (chunk.records.input, chunk.records.turn) = (Arc::clone(&self.input), self.next_turn);
        self.next_turn += 1;
        true
    }

    fn next_input(&mut self) -> Input {
        self.opened_count += 1;
        Input { number: self.opened_count - 1, ..Input::default() }
    }

    fn defer_trailer(&mut self, chunk: &mut Chunk) -> Result<(), Failure> {
        if self.opened_count < self.inputs.origins().len() || !self.trailers.is_empty() {
            // The blank row that ended the first table is no longer next to these lines, so one is
            // added.
            self.trailers
                .extend((self.trailers.is_empty() && !chunk.passage.is_empty()).then_some(b'\n'));
            self.trailers.append(&mut chunk.passage);
            if self.current.is_none()
                && self.trailers.last().is_some_and(|last| !b"\r\n".contains(last))
            {
                self.trailers.push(b'\n');
            }
        }
        if self.trailers.len() > MAX_RECORD_LEN {
            let cause = "more than the limit of 16 MiB follows the tables of these inputs";
            return Err(Failure::OfInput(cause.to_owned()));
        }
        Ok(())
    }

    fn open(
        &mut self,
        origin: &Origin,
        chunk: &mut Chunk,
        input: &mut Input,
    ) -> Result<(), Failure> {
        let request = &self.request;
        if request.purpose != Purpose::Exclude && origin.is_also_output() {
            return Err(Failure::OfInput("this input is also the output".to_owned()));
        }
        let (bytes, readiness) = (self.open_origin)(origin).map_err(Failure::of_input)?;
        let decoded = Decoded::new(bytes, request.encoding).map_err(Failure::of_input)?;
        input.is_decoded = decoded.is_decoded;
        let mut feed = Feed::new(decoded.text, readiness);
        let mut opening = Opening::new(origin, &mut feed, request, chunk, input)?;
        opening.follows_columns =
            self.first_layout.as_ref().is_some_and(|first| *first != Layout::Lines);
        let cutter = open(&mut opening)?;
        // An empty input, such as a log that was just rotated, is not said to lack a field.
        let is_empty = opening.first_line.is_empty() && request.format() != Some(FormatName::Lines);
        if opening.input.has_fields.is_empty() && !is_empty {
            let refusal =
                |name| format!("no field {name}; only tables, JSON Lines and logs have fields");
            opening.find_fields(|_| None::<()>, refusal)?;
        }

        let layout = opening.layout;
        // A short row is padded to the table's width.
        let width = if let Layout::Rows { names, .. } = &layout { names.len() } else { 0 };
        feed.set_pace(Pace { record_cost: request.pace.record_cost + width, ..request.pace });
        if let Some(first) = &self.first_layout {
            chunk.passage.clear();
            if request.purpose.prints_rows() && *first != layout {
                let cause = "its columns or its format differ from the first input's, so they cannot share one output";
                return Err(Failure::OfInput(cause.to_owned()));
            }
        }
        self.first_layout.get_or_insert(layout);
        self.current = Some((feed, cutter));
        Ok(())
    }
}
