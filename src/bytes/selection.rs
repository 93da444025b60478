//! Choosing some indices of a list with no branch to mispredict, which `filter` would have.

use std::ops::Deref;

#[derive(Clone, Debug, Default)]
pub struct Selection {
    slots: Vec<usize>,
    len: usize,
}

impl Selection {
    /// Replaces the selection with the indices that are paired with `true`.
    #[inline(always)]
    pub fn select(&mut self, candidates: impl ExactSizeIterator<Item = (bool, usize)>) {
        if self.slots.len() < candidates.len() {
            self.slots.resize(candidates.len(), 0);
        }
        let (slots, mut len) = (self.slots.as_mut_slice(), 0);
        for (is_selected, index) in candidates {
            slots[len] = index;
            len += usize::from(is_selected);
        }
        self.len = len;
    }
}

impl Deref for Selection {
    type Target = [usize];

    fn deref(&self) -> &[usize] {
        &self.slots[..self.len]
    }
}
