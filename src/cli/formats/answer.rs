//! What a command makes of the records, and which of them are to be shown.

use std::ops::Range;

use fearless_simd::{Level, Simd, dispatch};

use super::{Outcome, Records};
use crate::bytes::{Buffer, Selection, Texts};
use crate::number::NumberFormat;

/// A named column of answers, one for every record of a chunk.
#[derive(Clone, Default)]
pub struct Answer {
    /// Its name in JSON.
    pub name: &'static str,
    /// If there is one, the command fills in `numbers`, and otherwise `texts`.
    pub format: Option<NumberFormat>,
    pub numbers: Vec<u64>,
    pub texts: Texts,
}

impl Answer {
    pub fn texts(name: &'static str) -> Self {
        Self { name, ..Self::default() }
    }

    pub fn numbers(name: &'static str, format: NumberFormat) -> Self {
        Self { name, format: Some(format), ..Self::default() }
    }

    /// The answers as texts, whichever they are.
    pub fn spelled(&mut self, level: Level) -> &Texts {
        if let Some(format) = self.format {
            format.write_each(level, &self.numbers, &mut self.texts);
        }
        &self.texts
    }

    /// Writes a line for each record, which is empty if it has no answer.
    pub fn write_lines(&mut self, shown: Shown, out: &mut Buffer) {
        let level = shown.records.level();
        if let Some(format) = self.format.filter(|_| shown.records.outcomes.are_all_good()) {
            return format.write_lines(level, &self.numbers[shown.range], out);
        }
        let answers = self.spelled(level);
        dispatch!(level, simd => for (index, outcome) in shown.iter() {
            outcome.write_answer(simd, answers, index, out);
            out.push(b'\n');
        });
    }
}

impl Outcome {
    /// Writes a record's answer, if it is good.
    #[inline(always)]
    pub fn write_answer<S: Simd>(self, simd: S, answers: &Texts, index: usize, out: &mut Buffer) {
        if matches!(self, Self::Good) {
            out.push_span(simd, answers.span(index));
        }
    }
}

/// The records of a chunk that get output.
#[derive(Clone)]
pub struct Shown<'a> {
    pub records: &'a Records,
    pub range: Range<usize>,
    /// Whether blank and bad records are left out.
    pub skips_invalid: bool,
}

impl Shown<'_> {
    #[inline(always)]
    pub fn iter(&self) -> impl Iterator<Item = (usize, Outcome)> {
        self.all().filter(|&(_, outcome)| self.includes(outcome))
    }

    /// For output that leaves out records at random, where `iter` would often be mispredicted.
    pub fn selection(&self) -> Selection {
        let mut selection = Selection::default();
        selection.select(self.all().map(|(index, outcome)| (self.includes(outcome), index)));
        selection
    }

    #[inline(always)]
    fn all(&self) -> impl ExactSizeIterator<Item = (usize, Outcome)> {
        self.range.clone().zip(self.records.outcomes.all()[self.range.clone()].iter().copied())
    }

    #[inline(always)]
    fn includes(&self, outcome: Outcome) -> bool {
        matches!(outcome, Outcome::Good)
            | !(self.skips_invalid | matches!(outcome, Outcome::Dropped))
    }
}
