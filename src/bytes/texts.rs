//! Lists of byte strings.

use std::borrow::Cow;
use std::ops::Index;

use super::{Buffer, Extent, Span};

/// A list of byte strings that share one buffer.
#[derive(Clone, Debug, Default)]
pub struct Texts {
    pub buffer: Buffer,
    pub extents: Vec<Extent>,
}

impl Texts {
    pub fn len(&self) -> usize {
        self.extents.len()
    }

    pub fn clear(&mut self) {
        self.buffer.clear();
        self.extents.clear();
    }

    /// Resets the list to `len` empty strings, which can then be filled in any order.
    pub fn reset(&mut self, len: usize) {
        self.clear();
        self.extents.resize(len, Extent::default());
    }

    /// Sets the string at `index` to whatever `write` appends to the buffer.
    #[inline(always)]
    pub fn set_with<T>(&mut self, index: usize, write: impl FnOnce(&mut Buffer) -> T) -> T {
        let start = self.buffer.len();
        let result = write(&mut self.buffer);
        self.extents[index] = Extent::new(start, self.buffer.len());
        result
    }

    /// Replaces the string at `index` as [`Buffer::derive`] does.
    #[inline(always)]
    pub fn replace(&mut self, index: usize, new: impl FnOnce(Span) -> Cow<[u8]>) {
        self.extents[index] = self.buffer.derive(self.extents[index], new);
    }

    pub fn push(&mut self, text: &[u8]) {
        self.extents.push(self.buffer.extend(text));
    }

    /// Resets the list to hold only `text`.
    pub fn set_one(&mut self, text: &[u8]) {
        self.clear();
        self.push(text);
    }

    #[inline(always)]
    pub fn span(&self, index: usize) -> Span<'_> {
        self.buffer.span(self.extents[index])
    }

    #[inline(always)]
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[u8]> {
        self.extents.iter().map(|extent| self.buffer.at(*extent))
    }
}

impl Index<usize> for Texts {
    type Output = [u8];

    #[inline(always)]
    fn index(&self, index: usize) -> &[u8] {
        self.buffer.at(self.extents[index])
    }
}

impl<T: AsRef<[u8]>> FromIterator<T> for Texts {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        let mut texts = Self::default();
        items.into_iter().for_each(|item| texts.push(item.as_ref()));
        texts
    }
}
