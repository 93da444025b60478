//! A growable byte buffer with spare bytes at its end, so that vector loads can run past its
//! contents.

use std::borrow::Cow;
use std::io::{self, Read, Write};
use std::ops::{Deref, DerefMut};

use fearless_simd::Simd;
use prefetch_index::prefetch_index;

use super::{Case, Span, WINDOW_LEN, Window};

/// Room for one window, plus a word for a window that starts after a prefix such as `https://`.
const SLACK_LEN: usize = WINDOW_LEN + 8;
const PAGE_LEN: usize = 4096;
/// What a panic says when a failed allocation is its cause.
pub const OUT_OF_MEMORY: &str = "out of memory";

/// Where a string lies in a [`Buffer`]. Unlike a `Range`, it is `Copy`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Extent {
    pub start: usize,
    pub end: usize,
}

impl Extent {
    #[inline(always)]
    pub fn new(start: usize, end: usize) -> Self {
        Self { start, end }
    }

    #[inline(always)]
    pub fn empty_at(at: usize) -> Self {
        Self::new(at, at)
    }

    #[inline(always)]
    pub fn len(self) -> usize {
        self.end - self.start
    }

    pub fn is_empty(self) -> bool {
        self.start == self.end
    }
}

/// Like `Vec<u8>`, but more than [`WINDOW_LEN`] initialized bytes follow the contents.
#[derive(Clone, Debug)]
pub struct Buffer {
    storage: Vec<u8>,
    len: usize,
}

impl Default for Buffer {
    fn default() -> Self {
        Self { storage: vec![0; SLACK_LEN], len: 0 }
    }
}

impl Buffer {
    #[inline(always)]
    pub fn len(&self) -> usize {
        self.len
    }

    #[inline(always)]
    pub fn clear(&mut self) {
        self.len = 0;
    }

    #[inline(always)]
    pub fn truncate(&mut self, len: usize) {
        self.len = self.len.min(len);
    }

    #[inline(always)]
    pub fn span(&self, extent: Extent) -> Span<'_> {
        debug_assert!(extent.start <= extent.end && extent.end <= self.len);
        Span::new(&self.storage[extent.start..], extent.len())
    }

    #[inline(always)]
    pub fn at(&self, extent: Extent) -> &[u8] {
        &self.storage[extent.start..extent.end]
    }

    /// Asks for a window's worth of bytes to be brought into the cache.
    #[inline(always)]
    pub fn prefetch(&self, at: usize) {
        prefetch_index(&*self.storage, at);
        prefetch_index(&*self.storage, at + WINDOW_LEN - 1);
    }

    /// Where `part`, which must be a slice of this buffer, lies in it.
    #[inline(always)]
    pub fn extent_of(&self, part: &[u8]) -> Extent {
        let start = part.as_ptr().addr() - self.storage.as_ptr().addr();
        Extent::new(start, start + part.len())
    }

    #[inline(always)]
    pub fn span_from(&self, start: usize) -> Span<'_> {
        self.span(Extent::new(start, self.len))
    }

    #[inline(always)]
    pub fn push(&mut self, byte: u8) {
        self.push_first([byte], 1);
    }

    /// Appends the first `len` of `bytes`. Storing all `N` is cheaper than a copy of varying size.
    #[inline(always)]
    pub fn push_first<const N: usize>(&mut self, bytes: [u8; N], len: usize) {
        debug_assert!(len <= N);
        self.spare(N).copy_from_slice(&bytes);
        self.len += len;
    }

    /// Gives `write` room for `N` bytes. It returns how many it wrote, and those are appended.
    #[inline(always)]
    pub fn push_up_to<const N: usize>(
        &mut self,
        write: impl FnOnce(&mut [u8; N]) -> usize,
    ) -> usize {
        let len = write(self.spare(N).first_chunk_mut().expect("the room was asked for"));
        debug_assert!(len <= N);
        self.len += len;
        len
    }

    /// Appends `count` slots of `N` bytes for the caller to fill. Until then they hold old data.
    #[inline(always)]
    pub fn push_slots<const N: usize>(&mut self, count: usize) -> &mut [[u8; N]] {
        let start = self.len;
        self.len += self.spare(count * N).len();
        self.storage[start..self.len].as_chunks_mut().0
    }

    #[inline(always)]
    pub fn push_window<S: Simd>(&mut self, window: Window<S>, len: usize) {
        debug_assert!(len <= WINDOW_LEN);
        window.store(self.spare(WINDOW_LEN));
        self.len += len;
    }

    /// Appends `span` a window at a time, which for short strings beats a call to `memcpy`.
    #[inline(always)]
    pub fn push_span<S: Simd>(&mut self, simd: S, span: Span) {
        self.push_cased(simd, span, Case::Kept);
    }

    #[inline(always)]
    pub fn push_lower_case<S: Simd>(&mut self, simd: S, span: Span) {
        self.push_cased(simd, span, Case::Lower);
    }

    #[inline(always)]
    pub fn push_cased<S: Simd>(&mut self, simd: S, span: Span, case: Case) {
        let mut at = 0;
        while span.len() - at > WINDOW_LEN {
            self.push_window(span.window(simd, at).in_case(case), WINDOW_LEN);
            at += WINDOW_LEN;
        }
        self.push_window(span.window(simd, at).in_case(case), span.len() - at);
    }

    #[inline(always)]
    pub fn extend(&mut self, bytes: &[u8]) -> Extent {
        let start = self.len;
        self.spare(bytes.len()).copy_from_slice(bytes);
        self.len += bytes.len();
        Extent::new(start, self.len)
    }

    /// Appends a copy of what lies at `extent`.
    #[inline(always)]
    pub fn push_again<S: Simd>(&mut self, simd: S, extent: Extent) {
        let mut at = extent.start;
        while at < extent.end {
            self.push_window(self.span_from(0).window(simd, at), WINDOW_LEN.min(extent.end - at));
            at += WINDOW_LEN;
        }
    }

    /// Appends `text` with `\n` written for each line feed.
    pub fn extend_on_one_line(&mut self, text: &[u8]) -> Extent {
        let start = self.len;
        for (index, line) in text.split(|&byte| byte == b'\n').enumerate() {
            self.push_first(*b"\\n", if index > 0 { 2 } else { 0 });
            self.extend(line);
        }
        Extent::new(start, self.len)
    }

    /// Has `new` make a string from the one at `from`, and returns where the result lies. A result
    /// that is a part of the old string is not copied.
    #[inline(always)]
    pub fn derive(&mut self, from: Extent, new: impl FnOnce(Span) -> Cow<[u8]>) -> Extent {
        match new(self.span(from)) {
            Cow::Borrowed(part) => self.extent_of(part),
            Cow::Owned(text) => self.extend(&text),
        }
    }

    /// Appends what one `read` of up to `limit` bytes gives, and returns how many that was.
    pub fn read_once(&mut self, reader: &mut impl Read, limit: usize) -> io::Result<usize> {
        loop {
            match reader.read(self.spare(limit)) {
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                result => return result.inspect(|len| self.len += len),
            }
        }
    }

    /// Appends filler up to the next address that is a multiple of `alignment`.
    #[inline(always)]
    pub fn align(&mut self, alignment: usize) {
        let address = self.spare(alignment).as_ptr().addr();
        self.len += address.wrapping_neg() % alignment;
    }

    /// Replaces the contents with filler and then `bytes`, so that they end on a page boundary,
    /// and returns where `bytes` start. On some CPUs the kernel's copy is four times slower when
    /// a read lands just past a boundary.
    pub fn restart_aligned(&mut self, bytes: &[u8], next_read_len: usize) -> usize {
        self.clear();
        let base = self.spare(PAGE_LEN + bytes.len() + next_read_len).as_ptr().addr();
        self.len = (base + bytes.len()).wrapping_neg() % PAGE_LEN;
        self.extend(bytes).start
    }

    #[inline(always)]
    fn spare(&mut self, len: usize) -> &mut [u8] {
        let (start, end) = (self.len, self.len + len + SLACK_LEN);
        if end > self.storage.len() {
            // Passed by value, since lending out `self` would stop hot loops from keeping it in
            // registers.
            self.storage = grown(std::mem::take(&mut self.storage), end);
            return &mut self.storage[start..][..len];
        }
        &mut self.storage[start..end][..len]
    }
}

#[cold]
#[inline(never)]
fn grown(mut storage: Vec<u8>, len: usize) -> Vec<u8> {
    // The size is not doubled: zeroed bytes cost real memory, and `ulimit -v` counts them all.
    let len = len + len.min(PAGE_LEN);
    if len > storage.capacity() {
        // A failed allocation would abort, while a panic can be turned into a message.
        storage.try_reserve_exact(len + len / 8 - storage.len()).expect(OUT_OF_MEMORY);
    }
    storage.resize(len, 0);
    storage
}

impl Drop for Buffer {
    fn drop(&mut self) {
        release(std::mem::take(&mut self.storage));
    }
}

/// Frees a vector so that its memory goes back to the system. Once glibc has freed one large block
/// whole, it keeps blocks of that size in each thread's heap. Shrinking the block first avoids
/// that.
#[inline]
pub fn release<T>(mut vector: Vec<T>) {
    if vector.capacity() * size_of::<T>() > 1 << 20 {
        vector.clear();
        vector.shrink_to(1);
    }
}

impl Deref for Buffer {
    type Target = [u8];

    #[inline(always)]
    fn deref(&self) -> &[u8] {
        &self.storage[..self.len]
    }
}

impl DerefMut for Buffer {
    fn deref_mut(&mut self) -> &mut [u8] {
        &mut self.storage[..self.len]
    }
}

impl Write for Buffer {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        Ok(self.extend(bytes).len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
