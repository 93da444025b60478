//! What became of each record of a chunk.

use std::hint::select_unpredictable;

use super::Problem;
use crate::rules::UrlError;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    Good,
    /// A blank line or a comment. It has no answer, and is no error.
    BlankLine,
    /// A row, an object or an entry whose text is empty. It has no answer, and is no error.
    BlankRow,
    Bad,
    /// A good record of a page that was met before. It is not printed.
    Repeat,
    /// It failed a condition of `--where`. It is not printed, and is no error.
    LeftOut,
    /// A line that turned out to be no record, such as a repeated header. A note counts it.
    PassedOver,
}

impl Outcome {
    pub const COUNT: usize = Self::PassedOver as usize + 1;
}

/// Which texts a format counts as blank. Any other text that is no URL is bad.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Blanks {
    #[default]
    None,
    /// Those that are empty or comments.
    Lines,
    /// Those that are empty.
    Rows,
}

/// All records start as good.
#[derive(Default)]
pub struct Outcomes {
    each: Vec<Outcome>,
    /// Only the entries of bad records mean anything.
    problems: Vec<Problem>,
    blanks: Blanks,
    has_changed: bool,
}

impl Outcomes {
    pub fn restart(&mut self, blanks: Blanks, count: usize) {
        self.each.clear();
        self.each.resize(count, Outcome::Good);
        (self.blanks, self.has_changed) = (blanks, false);
    }

    pub(super) fn push(&mut self, problem: Option<Problem>) {
        self.each.push(Outcome::Good);
        problem.into_iter().for_each(|problem| self.reject(self.each.len() - 1, problem));
    }

    /// Marks a record as bad, or as blank where the format allows. Its first problem stands, except
    /// that a comment is blank whatever bytes it holds.
    pub fn reject(&mut self, index: usize, problem: impl Into<Problem>) {
        let problem = problem.into();
        let outcome = match (self.each[index], problem.url_error(), self.blanks) {
            (Outcome::Good | Outcome::Bad, Some(UrlError::Comment), Blanks::Lines)
            | (Outcome::Good, Some(UrlError::Empty), Blanks::Lines) => Outcome::BlankLine,
            (Outcome::Good, Some(UrlError::Empty), Blanks::Rows) => Outcome::BlankRow,
            (Outcome::Good, ..) => {
                self.problems.resize(self.problems.len().max(index + 1), problem);
                self.problems[index] = problem;
                Outcome::Bad
            }
            _ => return,
        };
        self.set(index, outcome);
    }

    /// A callback for the rules to report bad URLs to.
    pub fn rejecter(&mut self) -> impl FnMut(usize, UrlError) {
        |index, error| self.reject(index, error)
    }

    pub fn set(&mut self, index: usize, outcome: Outcome) {
        (self.each[index], self.has_changed) = (outcome, true);
    }

    /// Gives `outcome` to each record that is paired with `true`.
    #[inline(always)]
    pub fn set_each(&mut self, outcome: Outcome, are_chosen: impl Iterator<Item = bool>) {
        for (old, is_chosen) in self.each.iter_mut().zip(are_chosen) {
            *old = select_unpredictable(is_chosen, outcome, *old);
        }
        self.has_changed = true;
    }

    #[inline(always)]
    pub fn is_good(&self, index: usize) -> bool {
        self.each[index] == Outcome::Good
    }

    /// A quick test. If it is false, the records may still all be good.
    pub fn are_surely_good(&self) -> bool {
        !self.has_changed
    }

    pub fn all(&self) -> &[Outcome] {
        &self.each
    }

    /// The indices of the records that have `outcome`.
    pub fn indices(&self, outcome: Outcome) -> impl Iterator<Item = usize> {
        (0..self.each.len()).filter(move |&index| self.each[index] == outcome)
    }

    pub(super) fn problem(&self, index: usize) -> Problem {
        self.problems[index]
    }
}
