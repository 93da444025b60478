//! What a command makes of a chunk's records, and which of them are printed.

use std::ops::Range;

use fearless_simd::{Level, Simd, dispatch};

use super::{Outcome, Records};
use crate::bytes::{Buffer, Texts};
use crate::number::NumberFormat;

/// The answer of each record: a text, a number or both. If only one is printed, it is the number.
#[derive(Clone, Default)]
pub struct Answers {
    /// The names that they have in JSON, if the command gives them.
    pub text_name: Option<&'static str>,
    pub number_name: Option<(&'static str, NumberFormat)>,
    pub texts: Texts,
    pub numbers: Vec<u64>,
    /// The numbers as text, once [`Self::write_digits`] has run.
    pub digits: Texts,
}

impl Answers {
    pub fn texts(name: &'static str) -> Self {
        Self { text_name: Some(name), ..Self::default() }
    }

    pub fn numbers(name: &'static str, format: NumberFormat) -> Self {
        Self { number_name: Some((name, format)), ..Self::default() }
    }

    pub fn are_numbers(&self) -> bool {
        self.number_name.is_some()
    }

    pub fn write_digits(&mut self, level: Level) {
        if let Some((_, format)) = self.number_name {
            format.write_each(level, &self.numbers, &mut self.digits);
        }
    }

    /// The one answer of each record, as text.
    pub fn printed(&mut self, level: Level) -> &Texts {
        self.write_digits(level);
        if self.are_numbers() { &self.digits } else { &self.texts }
    }

    /// Writes a line for each record, which is empty if it has no answer.
    pub fn write_lines(&mut self, shown: Shown, out: &mut Buffer) {
        let (level, outcomes) = (shown.level, &shown.records.outcomes);
        if let Some((_, format)) = self.number_name.filter(|_| outcomes.are_surely_good()) {
            return format.write_lines(level, &self.numbers[shown.range], out);
        }
        let answers = self.printed(level);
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
        if self == Self::Good {
            out.push_span(simd, answers.span(index));
        }
    }
}

/// The records of a chunk that get output.
#[derive(Clone)]
pub struct Shown<'a> {
    pub level: Level,
    pub records: &'a Records,
    pub range: Range<usize>,
    /// Whether blank and bad records are left out.
    pub skips_invalid: bool,
}

impl Shown<'_> {
    #[inline(always)]
    pub fn iter(&self) -> impl Iterator<Item = (usize, Outcome)> {
        let outcomes = self.records.outcomes.all()[self.range.clone()].iter().copied();
        self.range.clone().zip(outcomes).filter(|&(_, outcome)| self.includes(outcome))
    }

    #[inline(always)]
    pub fn includes(&self, outcome: Outcome) -> bool {
        let is_invalid = matches!(outcome, Outcome::BlankLine | Outcome::BlankRow | Outcome::Bad);
        (outcome == Outcome::Good) | (is_invalid & !self.skips_invalid)
    }
}
