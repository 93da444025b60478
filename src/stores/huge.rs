//! Memory for what grows with the input. Running out of it is an error, and not an abort.
//!
//! It lies on huge pages, without which a random access also waits for a walk of the page table.

use std::io;
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};

use bytemuck::Pod;

/// Up to this size, only the pages of a block that are used cost memory. Growing a block stalls
/// every thread, so none starts smaller.
pub const SMALL_BLOCK_LEN: usize = 256 << 10;

#[cfg(not(target_family = "wasm"))]
pub type Block = memmap2::MmapMut;
#[cfg(target_family = "wasm")]
pub type Block = Vec<u8>;

#[cfg(target_family = "wasm")]
pub fn zeroed_block(len: usize) -> io::Result<Block> {
    Ok(vec![0; len])
}

/// At least `len` bytes: whole huge pages, unless that is far more.
#[cfg(not(target_family = "wasm"))]
pub fn zeroed_block(len: usize) -> io::Result<Block> {
    const HUGE_PAGE_LEN: usize = 2 << 20;
    // This much more must be free too. Otherwise the next small allocation could fail, which
    // aborts.
    const HEADROOM_LEN: usize = 32 << 20;
    let _headroom = Block::map_anon(HEADROOM_LEN)?;
    let block = Block::map_anon(if len > SMALL_BLOCK_LEN {
        len.next_multiple_of(HUGE_PAGE_LEN)
    } else {
        len
    })?;
    #[cfg(target_os = "linux")]
    block.advise(memmap2::Advice::HugePage).ok();
    Ok(block)
}

/// A `Vec` on huge pages, which returns an error when memory runs out. What lies past its end is
/// all zeros.
#[derive(Default)]
pub struct HugeVec<T> {
    block: Option<Block>,
    len: usize,
    items: PhantomData<T>,
}

impl<T: Pod> HugeVec<T> {
    #[inline(always)]
    pub fn push(&mut self, item: T) -> io::Result<()> {
        self.extend_zeroed(1)?[0] = item;
        Ok(())
    }

    /// Appends `count` items of all zeros, and returns them.
    #[inline(always)]
    pub fn extend_zeroed(&mut self, count: usize) -> io::Result<&mut [T]> {
        let start = self.len;
        if (start + count) * size_of::<T>() > self.block.as_deref().map_or(0, <[u8]>::len) {
            self.grow(count)?;
        }
        self.len += count;
        Ok(&mut self[start..])
    }

    /// Removes the last `count` items, which must still be all zeros.
    pub fn give_back(&mut self, count: usize) {
        self.len -= count;
    }

    #[cold]
    fn grow(&mut self, count: usize) -> io::Result<()> {
        let items: &[u8] = bytemuck::cast_slice(self);
        let mut block =
            zeroed_block((2 * items.len() + count * size_of::<T>()).max(SMALL_BLOCK_LEN))?;
        block[..items.len()].copy_from_slice(items);
        self.block = Some(block);
        Ok(())
    }
}

impl<T: Pod> Deref for HugeVec<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        let Some(block) = &self.block else { return &[] };
        bytemuck::cast_slice(&block[..self.len * size_of::<T>()])
    }
}

impl<T: Pod> DerefMut for HugeVec<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        let Some(block) = &mut self.block else { return &mut [] };
        bytemuck::cast_slice_mut(&mut block[..self.len * size_of::<T>()])
    }
}
