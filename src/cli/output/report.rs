//! Telling the user about bad records as they come, and about the whole run at its end.

use std::sync::Arc;

use super::Hints;
use crate::cli::engine::{Failure, warn};
use crate::cli::formats::Request;
use crate::cli::records::{Counts, Input, Outcome, Records};
use crate::cli::terminal::{counted, quoted};

const MAX_MESSAGES: usize = 10;

/// The exit status.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Success = 0,
    /// A bad line, two URLs that differ, or a collision.
    Flagged = 1,
    Failure = 2,
}

impl Status {
    pub fn flagged_if(condition: bool) -> Self {
        if condition { Self::Flagged } else { Self::Success }
    }
}

/// Follows the chunks of a run, in order.
pub struct Report {
    request: Arc<Request>,
    pub counts: Counts,
    /// Whether any input had each of the fields that the command named.
    has_fields: Vec<bool>,
    input: Arc<Input>,
    /// The lines of that input that the chunks so far covered.
    line_count: usize,
}

impl Report {
    pub fn new(request: Arc<Request>) -> Self {
        Self {
            has_fields: vec![false; request.fields.len()],
            request,
            counts: Counts::default(),
            input: Arc::default(),
            line_count: 0,
        }
    }

    /// Counts the records of the next chunk, and returns the messages that its bad ones get.
    pub fn add(&mut self, records: &Records) -> Vec<String> {
        if !Arc::ptr_eq(&self.input, &records.input) {
            (self.input, self.line_count) = (Arc::clone(&records.input), 0);
        }
        for (found, has) in self.has_fields.iter_mut().zip(&records.input.has_fields) {
            *found |= has;
        }
        let told = self.counts[Outcome::Bad];
        self.counts.add(records);
        let most = if self.request.skips_invalid { 0 } else { MAX_MESSAGES };
        let message = |index| {
            let (problem, value) = records.problem(index);
            let place = self.place(self.line_count + records.lines_before(index));
            place + &Hints::new(&self.request, &self.input).message(problem, value)
        };
        let bad = records.outcomes.indices(Outcome::Bad);
        let message_count = self.counts[Outcome::Bad].min(most).saturating_sub(told);
        let messages = bad.take(message_count).map(message).collect();
        self.line_count += records.line_count;
        messages
    }

    fn place(&self, lines_before: usize) -> String {
        let place = |name| format!("{name}:{}: ", lines_before + 1);
        self.input.name.as_ref().map(place).unwrap_or_default()
    }

    /// The message for a failure that follows the last chunk.
    pub fn failure_message(&self, failure: &Failure) -> String {
        match (failure, &self.input.name) {
            (Failure::OfInput(cause), Some(name)) => format!("{name}: {cause}"),
            _ => format!("{}{failure}", self.place(self.line_count)),
        }
    }

    /// The name of a field that the command named, and that no input had.
    pub fn missing_field(&self) -> Option<String> {
        let missing = self.request.fields.iter().zip(&self.has_fields).find(|(_, has)| !**has);
        missing.map(|(field, _)| quoted(field.column.name().as_bytes()))
    }

    /// What is left to say once all input is read.
    pub fn closing_messages(&self) -> Vec<String> {
        let count = |(outcome, noun)| {
            Some(self.counts[outcome]).filter(|&count| count > 0).map(|count| counted(count, noun))
        };
        let skipped = [(Outcome::Bad, "bad line"), (Outcome::BlankRow, "blank row")];
        let skipped: Vec<_> = skipped.into_iter().filter_map(count).collect();
        let left_out = count((Outcome::LeftOut, "record"));
        let mut messages =
            Vec::from_iter(left_out.map(|records| format!("--where left out {records}")));
        if self.request.skips_invalid && !skipped.is_empty() {
            messages.push(format!("skipped {}", skipped.join(" and ")));
        } else if self.counts[Outcome::Bad] > MAX_MESSAGES {
            messages.push(format!("{} in all", skipped[0]));
        }
        [messages, self.counts.note_messages()].concat()
    }

    /// Prints the closing messages.
    pub fn conclude(&self) -> Status {
        self.closing_messages().iter().for_each(warn);
        Status::flagged_if(self.counts[Outcome::Bad] > 0 && !self.request.skips_invalid)
    }
}
