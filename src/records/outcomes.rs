//! What became of each record.

use super::Problem;
use super::batch::Layout;
use crate::canonical::UrlError;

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

/// The outcome of each record. All start as good.
#[derive(Default)]
pub struct Outcomes {
    each: Vec<Outcome>,
    layout: Layout,
    not_good_count: usize,
    bad_count: usize,
}

impl Outcomes {
    pub(super) fn restart(&mut self, layout: Layout, len: usize) {
        // Most often, they are all still good from the last batch.
        if !self.are_all_good() {
            self.each.clear();
        }
        self.each.resize(len, Outcome::Good);
        (self.layout, self.not_good_count, self.bad_count) = (layout, 0, 0);
    }

    /// Marks a record that is still good as bad, or as blank where this layout allows.
    pub fn reject(&mut self, index: usize, problem: impl Into<Problem>) {
        let problem = problem.into();
        if self.each[index] != Outcome::Good {
            return;
        }
        self.not_good_count += 1;
        self.each[index] = match (problem, self.layout) {
            (Problem::Url(UrlError::Empty | UrlError::Comment), Layout::Lines)
            | (Problem::Url(UrlError::Empty), Layout::Table(_)) => Outcome::Blank,
            _ => {
                self.bad_count += 1;
                Outcome::Bad(problem)
            }
        };
    }

    #[inline(always)]
    pub fn drop_if(&mut self, index: usize, is_dropped: bool) {
        self.not_good_count += usize::from(is_dropped);
        self.each[index] = if is_dropped { Outcome::Dropped } else { self.each[index] };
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
