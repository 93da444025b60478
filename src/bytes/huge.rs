//! Memory for what grows with the input. Running out of it is an error, and not an abort.
//!
//! It lies on huge pages, without which a random access also waits for a walk of the page table.

use std::io;
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};

use bytemuck::Pod;

#[cfg(not(target_family = "wasm"))]
pub type Pages = memmap2::MmapMut;
#[cfg(target_family = "wasm")]
pub type Pages = Vec<u8>;

#[cfg(target_family = "wasm")]
pub fn zeroed_pages(len: usize) -> io::Result<Pages> {
    Ok(vec![0; len])
}

/// At least `len` bytes: whole huge pages, unless that is far more.
#[cfg(not(target_family = "wasm"))]
pub fn zeroed_pages(len: usize) -> io::Result<Pages> {
    const HUGE_PAGE_LEN: usize = 2 << 20;
    // Failing here gives an error, where the next small allocation to fail would abort.
    const HEADROOM_LEN: usize = 32 << 20;
    let _headroom = Pages::map_anon(HEADROOM_LEN)?;
    let pages = Pages::map_anon(if len > HUGE_PAGE_LEN / 8 {
        len.next_multiple_of(HUGE_PAGE_LEN)
    } else {
        len
    })?;
    #[cfg(target_os = "linux")]
    pages.advise(memmap2::Advice::HugePage).ok();
    Ok(pages)
}

/// Like a `Vec`, in such memory. What lies past its end is all zeros. Timed alone it is no faster,
/// but with a `Vec` in its place `count` takes 7% longer.
#[derive(Default)]
pub struct HugeVec<T> {
    pages: Option<Pages>,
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
        self.reserve(count)?;
        self.len += count;
        Ok(&mut self[start..])
    }

    /// Makes room for `count` more, and says whether it had to grow.
    #[inline(always)]
    pub fn reserve(&mut self, count: usize) -> io::Result<bool> {
        let room = self.pages.as_deref().map_or(0, <[u8]>::len);
        if (self.len + count) * size_of::<T>() <= room {
            Ok(false)
        } else {
            self.grow(count).map(|()| true)
        }
    }

    /// The items that go must still be all zeros.
    pub fn give_back(&mut self, count: usize) {
        self.len -= count;
    }

    #[cold]
    fn grow(&mut self, count: usize) -> io::Result<()> {
        let items: &[u8] = bytemuck::cast_slice(self);
        let mut pages = zeroed_pages((2 * items.len() + count * size_of::<T>()).max(4096))?;
        pages[..items.len()].copy_from_slice(items);
        self.pages = Some(pages);
        Ok(())
    }
}

impl<T: Pod> Deref for HugeVec<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        let Some(pages) = &self.pages else { return &[] };
        bytemuck::cast_slice(&pages[..self.len * size_of::<T>()])
    }
}

impl<T: Pod> DerefMut for HugeVec<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        let Some(pages) = &mut self.pages else { return &mut [] };
        bytemuck::cast_slice_mut(&mut pages[..self.len * size_of::<T>()])
    }
}
