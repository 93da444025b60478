//! A set of indices into a list, stored as one bit for each index.

/// Bit `i` of word `w` stands for index `64 * w + i`.
#[derive(Clone, Debug, Default)]
pub struct IndexSet {
    pub words: Vec<u64>,
}

impl IndexSet {
    /// Resets the set for a list of `len` items, to hold either all their indices or none.
    pub fn restart(&mut self, len: usize, has_all: bool) {
        self.words.clear();
        self.words.extend(
            (0..len)
                .step_by(64)
                .map(|first| if has_all { super::low_bits(len - first) } else { 0 }),
        );
    }

    #[inline(always)]
    pub fn insert(&mut self, index: usize) {
        self.words[index / 64] |= 1 << (index % 64);
    }

    #[inline(always)]
    pub fn iter(&self) -> Indices<'_> {
        Indices { words: &self.words, taken_count: 0, bits: 0 }
    }
}

/// Written by hand, because `flat_map` is not always inlined into vector code.
pub struct Indices<'a> {
    words: &'a [u64],
    taken_count: usize,
    /// The bits of the current word that have not been visited.
    bits: u64,
}

impl Iterator for Indices<'_> {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        while self.bits == 0 {
            self.bits = *self.words.get(self.taken_count)?;
            self.taken_count += 1;
        }
        let place = self.bits.trailing_zeros() as usize;
        self.bits &= self.bits - 1;
        Some(64 * (self.taken_count - 1) + place)
    }
}

/// The place of each bit that is set, from the lowest.
#[inline(always)]
pub fn set_bits(mut mask: u64) -> impl ExactSizeIterator<Item = usize> {
    (0..mask.count_ones()).map(move |_| {
        let place = mask.trailing_zeros() as usize;
        mask &= mask - 1;
        place
    })
}
