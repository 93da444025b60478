//! Counting what became of every record of a run. `audit` and the closing messages both read this.

use std::ops::Index;
use std::sync::Arc;

use super::{Input, Outcome, Records};
use crate::cli::terminal::counted;

/// Something that a closing message counts. Each format defines its own.
#[derive(Clone, Copy, PartialEq)]
pub struct Note {
    /// The message, with `{}` where the count and the noun go.
    text: &'static str,
    noun: &'static str,
    /// Whether it counts lines or rows that were not read as records.
    is_passed_over: bool,
}

impl Note {
    pub const fn new(noun: &'static str, text: &'static str) -> Self {
        Self { text, noun, is_passed_over: false }
    }

    pub const fn passed_over(noun: &'static str, text: &'static str) -> Self {
        Self { text, noun, is_passed_over: true }
    }
}

#[derive(Default)]
pub struct Counts {
    by_outcome: [usize; Outcome::COUNT],
    notes: Vec<NoteCount>,
}

struct NoteCount {
    note: Note,
    count: usize,
    first_input: Arc<Input>,
    has_other_inputs: bool,
}

impl Counts {
    pub fn add(&mut self, records: &Records) {
        for (kind, count) in (0..).zip(&mut self.by_outcome) {
            // Sums that fit a byte let the compiler count a whole vector of outcomes at once.
            let count_in = |block: &[Outcome]| -> u8 {
                block.iter().map(|&outcome| u8::from(outcome as u8 == kind)).sum()
            };
            *count +=
                records.outcomes.all().chunks(128).map(count_in).map(usize::from).sum::<usize>();
        }
        for &(note, count) in &records.notes {
            if let Some(known) = self.notes.iter_mut().find(|known| known.note == note) {
                known.count += count;
                known.has_other_inputs |= known.first_input.number != records.input.number;
            } else {
                let first_input = Arc::clone(&records.input);
                self.notes.push(NoteCount { note, count, first_input, has_other_inputs: false });
            }
        }
    }

    /// The lines and rows that were not read as records.
    pub fn passed_over(&self) -> usize {
        self.notes.iter().filter(|known| known.note.is_passed_over).map(|known| known.count).sum()
    }

    /// A message for each note, in an order that does not depend on where chunks ended.
    pub fn note_messages(&self) -> Vec<String> {
        let message = |NoteCount { note, count, first_input, has_other_inputs }: &NoteCount| {
            let name = first_input.name.as_deref().unwrap_or_default();
            let others = if *has_other_inputs { " and other inputs" } else { "" };
            format!("{name}{others}: {}", note.text.replace("{}", &counted(*count, note.noun)))
        };
        let mut messages: Vec<_> = self.notes.iter().map(message).collect();
        messages.sort();
        messages
    }
}

impl Index<Outcome> for Counts {
    type Output = usize;

    fn index(&self, outcome: Outcome) -> &usize {
        &self.by_outcome[outcome as usize]
    }
}
