//! Millions of strings that are kept for a whole run.
//!
//! A string costs 4 bytes here, where a box for each would cost about 32. Running out of memory is
//! an error, and not an abort.

use std::io;

use prefetch_index::prefetch_index;

use super::huge::{Block, HugeVec, SMALL_BLOCK_LEN, zeroed_block};

/// For every string whose index is a multiple of this, `noted_blocks` has the number of its block.
const STRIDE: usize = 256;

/// Strings end to end, in blocks that never move and that lie on huge pages.
#[derive(Default)]
pub struct TextStore {
    /// Each block, with the index of its first string.
    blocks: Vec<(usize, Block)>,
    noted_blocks: Vec<u32>,
    /// Where in its block each string ends.
    ends: HugeVec<u32>,
    /// Where in the last block the next string starts.
    next_start: usize,
    byte_len: usize,
}

impl TextStore {
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    /// The length of all the strings together.
    pub fn byte_len(&self) -> usize {
        self.byte_len
    }

    #[inline(always)]
    pub fn push(&mut self, text: &[u8]) -> io::Result<()> {
        if self.blocks.last().is_none_or(|(_, block)| block.len() < self.next_start + text.len()) {
            let block = zeroed_block(text.len().max(SMALL_BLOCK_LEN << self.blocks.len().min(6)))?;
            self.blocks.push((self.len(), block));
            self.next_start = 0;
        }
        let (block, end) = (self.blocks.len() - 1, self.next_start + text.len());
        if self.len() == STRIDE * self.noted_blocks.len() {
            self.noted_blocks.push(block as u32);
        }
        self.blocks[block].1[self.next_start..end].copy_from_slice(text);
        self.ends.push(end as u32)?;
        (self.next_start, self.byte_len) = (end, self.byte_len + text.len());
        Ok(())
    }

    #[inline(always)]
    pub fn get(&self, index: usize) -> &[u8] {
        let mut number = self.noted_blocks[index / STRIDE] as usize;
        while self.blocks.get(number + 1).is_some_and(|&(first, _)| first <= index) {
            number += 1;
        }
        let ((first, block), ends) = (&self.blocks[number], &*self.ends);
        let start = if index == *first { 0 } else { ends[index - 1] };
        &block[start as usize..ends[index] as usize]
    }

    /// Fetches a string's place into the cache. Call `prefetch_text` a little later to fetch the
    /// string.
    #[inline(always)]
    pub fn prefetch_place(&self, index: usize) {
        prefetch_index(&*self.ends, index);
    }

    #[inline(always)]
    pub fn prefetch_text(&self, index: usize) {
        let text = self.get(index);
        prefetch_index(text, 0);
        prefetch_index(text, text.len());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn strings_come_back_whatever_blocks_they_fall_in() {
        let text = |n: usize| vec![n as u8; if n % 700 == 3 { 300_000 } else { n % 200 }];
        let mut store = TextStore::default();
        (0..5000).for_each(|n| store.push(&text(n)).unwrap());
        assert!((0..5000).all(|n| store.get(n) == text(n)));
    }
}
