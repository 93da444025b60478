//! Millions of strings that are kept for a whole run.
//!
//! In the `structures` benchmark, a box for each is as fast. But that takes about 32 bytes a string
//! and not 8, and aborts when memory runs out.

use std::io;

use super::flat_table::{Pages, zeroed_pages};

/// Strings end to end, in blocks that never move and that lie on huge pages.
#[derive(Default)]
pub struct TextStore {
    blocks: Vec<Pages>,
    /// The block of each string, and where in it the string ends.
    ends: Vec<(u32, u32)>,
}

impl TextStore {
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    #[inline]
    pub fn push(&mut self, text: &[u8]) -> io::Result<()> {
        let mut start = self.ends.last().map_or(0, |&(_, end)| end as usize);
        if self.blocks.last().is_none_or(|block| block.len() < start + text.len()) {
            // From 64 KiB up to 16 MiB.
            self.blocks.push(zeroed_pages(text.len().max(1 << (16 + self.blocks.len().min(8))))?);
            start = 0;
        }
        let (block, end) = (self.blocks.len() - 1, start + text.len());
        self.blocks[block][start..end].copy_from_slice(text);
        try_push(&mut self.ends, (block as u32, end as u32))
    }

    #[inline]
    pub fn get(&self, index: usize) -> &[u8] {
        let (&(block, end), earlier) = self.ends[..=index].split_last().expect("the range has one");
        let start = earlier.last().filter(|before| before.0 == block).map_or(0, |before| before.1);
        &self.blocks[block as usize][start as usize..end as usize]
    }
}

/// For a list that grows with the input, so that running out of memory is an error.
#[inline(always)]
pub fn try_push<T>(list: &mut Vec<T>, item: T) -> io::Result<()> {
    if list.len() == list.capacity() {
        try_grow(list, list.len().max(64))?;
    }
    list.push(item);
    Ok(())
}

/// Makes room for `more` items, if some memory is left even then.
pub fn try_grow<T>(list: &mut Vec<T>, more: usize) -> io::Result<()> {
    list.try_reserve_exact(more)?;
    zeroed_pages(1).map(drop)
}
