//! `--where`: leaving out the records whose fields fail a test.

use fearless_simd::{Level, Simd, dispatch};
use regex::bytes::{Regex, RegexBuilder};

use crate::bytes::{Case, Span, Texts, WINDOW_LEN};
use crate::cli::records::{Outcome, Records};
use crate::rules::trim_bytes;

/// Both kinds ignore case, and the spaces around a value.
#[derive(Clone)]
pub enum Test {
    /// The text to compare with, in lower case, as a list of one.
    Equals(Texts),
    Matches(Regex),
}

impl Test {
    pub fn equals(text: &str) -> Self {
        Self::Equals(Texts::from_iter([text.trim().to_lowercase()]))
    }

    pub fn matches(pattern: &str) -> Result<Self, regex::Error> {
        RegexBuilder::new(pattern).case_insensitive(true).build().map(Self::Matches)
    }

    #[inline(always)]
    fn holds_for<S: Simd>(&self, simd: S, value: Span) -> bool {
        match self {
            // The CPU cannot predict whether a value is equal, so a short ASCII one is compared
            // with no branch.
            Self::Equals(text)
                if value.len() < WINDOW_LEN
                    && value.bytes().trim_ascii().len() == value.len()
                    && value.window(simd, 0).non_ascii() & value.inside(0) == 0 =>
            {
                let same = value
                    .window(simd, 0)
                    .in_case(Case::Lower)
                    .same_as(text.span(0).window(simd, 0));
                (value.len() == text[0].len()) & (!same & value.inside(0) == 0)
            }
            Self::Equals(text) => equals_in_any_case(value.bytes(), &text[0]),
            Self::Matches(pattern) => pattern.is_match(value.bytes().trim_ascii()),
        }
    }
}

fn equals_in_any_case(value: &[u8], lower_case: &[u8]) -> bool {
    str::from_utf8(value).map(str::trim).is_ok_and(|value| {
        value.as_bytes().eq_ignore_ascii_case(lower_case)
            || (!value.is_ascii() && value.to_lowercase().as_bytes() == lower_case)
    })
}

#[derive(Clone)]
pub struct Condition {
    /// An index among the records' fields.
    pub field: usize,
    pub test: Test,
    pub is_negated: bool,
}

impl Condition {
    /// Leaves out each record that fails the condition, even a bad one. If the input lacks the
    /// field, all its records stay.
    pub(super) fn apply(&self, level: Level, records: &mut Records) {
        if !records.input.has_field(self.field) {
            return;
        }
        let mut fails = vec![false; records.count()];
        let values = records.fields[self.field].iter().zip(records.outcomes.all());
        dispatch!(level, simd => for (index, (fails, (&value, outcome))) in fails.iter_mut().zip(values).enumerate() {
            // An empty line and a log's comment are no records.
            let is_record = match outcome {
                Outcome::LeftOut | Outcome::PassedOver => false,
                Outcome::BlankLine => trim_bytes(records.whole(index).bytes()).is_ok(),
                _ => !value.is_empty() || !records.whole(index).is_empty(),
            };
            *fails = is_record && self.test.holds_for(simd, records.texts.buffer.span(value)) == self.is_negated;
        });
        records.outcomes.set_each(Outcome::LeftOut, fails.into_iter());
    }
}
