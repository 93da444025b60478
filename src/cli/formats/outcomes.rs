//! What became of each record.

use std::hint::select_unpredictable;

use super::Problem;
use crate::rules::UrlError;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
// With a plain tag and a round size, lists of these are quick to fill and to test.
#[repr(u8, align(4))]
pub enum Outcome {
    Good,
    /// A blank line, a comment or an empty cell: no answer, and no error.
    Blank,
    Bad(Problem),
    /// Left out of the output.
    Dropped,
}

/// Which texts that are no URL a format takes for blank, and not for bad.
#[derive(Clone, Copy, Default)]
pub enum Blanks {
    #[default]
    None,
    Empty,
    EmptyOrComment,
}

/// The outcome of each record. All start as good.
#[derive(Default)]
pub struct Outcomes {
    each: Vec<Outcome>,
    blanks: Blanks,
    not_good_count: usize,
    bad_count: usize,
    /// How many rows were no records after all, such as a header that comes again.
    pub erased_count: usize,
}

impl Outcomes {
    pub(super) fn restart(&mut self, blanks: Blanks, len: usize) {
        // Most often, they are all still good from the last batch.
        if !self.are_all_good() {
            self.each.clear();
        }
        self.each.resize(len, Outcome::Good);
        (self.blanks, self.not_good_count, self.bad_count, self.erased_count) = (blanks, 0, 0, 0);
    }

    /// Marks a record that is still good as bad, or as blank where the format allows.
    pub fn reject(&mut self, index: usize, problem: impl Into<Problem>) {
        let problem = problem.into();
        if self.each[index] != Outcome::Good {
            return;
        }
        self.not_good_count += 1;
        self.each[index] = match (problem, self.blanks) {
            (Problem::Url(error), Blanks::EmptyOrComment) if error.is_blank_line() => {
                Outcome::Blank
            }
            (Problem::Url(UrlError::Empty), Blanks::Empty) => Outcome::Blank,
            _ => {
                self.bad_count += 1;
                Outcome::Bad(problem)
            }
        };
    }

    /// The same, but it also replaces the problem of a record that is bad already.
    pub(super) fn overrule(&mut self, index: usize, problem: Problem) {
        match &mut self.each[index] {
            Outcome::Bad(old) => *old = problem,
            _ => self.reject(index, problem),
        }
    }

    /// For the rules to report bad URLs to.
    pub fn rejecter(&mut self) -> impl FnMut(usize, UrlError) {
        |index, error| self.reject(index, error)
    }

    pub(super) fn erase(&mut self, index: usize) {
        self.erased_count += usize::from(self.each[index] != Outcome::Dropped);
        self.bad_count -= usize::from(matches!(self.each[index], Outcome::Bad(_)));
        self.not_good_count += 1;
        self.each[index] = Outcome::Dropped;
    }

    /// Blank lines are not counted: only records that have more to them than their text.
    pub fn blank_row_count(&self) -> usize {
        let is_counted = matches!(self.blanks, Blanks::Empty) && !self.are_all_good();
        if is_counted {
            self.each.iter().filter(|&&outcome| outcome == Outcome::Blank).count()
        } else {
            0
        }
    }

    /// Leaves out of the output each record that is paired with `true`.
    pub fn drop_each(&mut self, are_dropped: impl Iterator<Item = bool>) {
        let mut count = 0;
        for (outcome, is_dropped) in self.each.iter_mut().zip(are_dropped) {
            *outcome = select_unpredictable(is_dropped, Outcome::Dropped, *outcome);
            count += usize::from(is_dropped);
        }
        self.not_good_count += count;
    }

    #[inline(always)]
    pub fn is_good(&self, index: usize) -> bool {
        matches!(self.each[index], Outcome::Good)
    }

    pub fn are_all_good(&self) -> bool {
        self.not_good_count == 0
    }

    pub fn all(&self) -> &[Outcome] {
        &self.each
    }

    pub fn bad_count(&self) -> usize {
        self.bad_count
    }
}
