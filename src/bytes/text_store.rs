//! Millions of strings that are kept for a whole run.
//!
//! In the `structures` benchmark, a box for each is as fast. But that takes about 32 bytes a string
//! and not 8, and aborts when memory runs out.

use std::io;

use prefetch_index::prefetch_index;

use super::huge::{HugeVec, Pages, zeroed_pages};

/// Strings end to end, in blocks that never move and that lie on huge pages.
#[derive(Default)]
pub struct TextStore {
    blocks: Vec<Pages>,
    /// The block of each string, and where in it the string ends.
    ends: HugeVec<[u32; 2]>,
    /// Where in the last block the next string starts.
    next_start: usize,
    byte_len: usize,
}

impl TextStore {
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    /// Of all the strings together.
    pub fn byte_len(&self) -> usize {
        self.byte_len
    }

    #[inline(always)]
    pub fn push(&mut self, text: &[u8]) -> io::Result<()> {
        if self.blocks.last().is_none_or(|block| block.len() < self.next_start + text.len()) {
            // From 64 KiB up to 16 MiB.
            self.blocks.push(zeroed_pages(text.len().max(1 << (16 + self.blocks.len().min(8))))?);
            self.next_start = 0;
        }
        let (block, end) = (self.blocks.len() - 1, self.next_start + text.len());
        self.blocks[block][self.next_start..end].copy_from_slice(text);
        self.ends.push([block as u32, end as u32])?;
        (self.next_start, self.byte_len) = (end, self.byte_len + text.len());
        Ok(())
    }

    #[inline(always)]
    pub fn get(&self, index: usize) -> &[u8] {
        let (&[block, end], earlier) = self.ends[..=index].split_last().expect("the range has one");
        let start =
            earlier.last().filter(|before| before[0] == block).map_or(0, |before| before[1]);
        &self.blocks[block as usize][start as usize..end as usize]
    }

    /// For strings that are read out of order: the first of two steps that bring one into the cache.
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
