//! Buffers to read into that start on a page boundary. The allocator's start just past one, where
//! the kernel's copy is four times slower on some CPUs.

use std::io::{self, BufRead, Read};

use super::Bytes;

#[repr(align(4096))]
struct Pages([u8; 128 << 10]);

pub struct AlignedBuffer(Box<Pages>);

impl Default for AlignedBuffer {
    fn default() -> Self {
        Self(Box::new(Pages([0; _])))
    }
}

impl AsMut<[u8]> for AlignedBuffer {
    fn as_mut(&mut self) -> &mut [u8] {
        &mut self.0.0
    }
}

/// A `BufReader` with such a buffer.
pub struct AlignedReader {
    bytes: Bytes,
    buffer: AlignedBuffer,
    start: usize,
    end: usize,
}

impl AlignedReader {
    pub fn new(bytes: Bytes) -> Self {
        Self { bytes, buffer: AlignedBuffer::default(), start: 0, end: 0 }
    }
}

impl BufRead for AlignedReader {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        if self.start == self.end {
            (self.start, self.end) = (0, self.bytes.read(self.buffer.as_mut())?);
        }
        Ok(&self.buffer.as_mut()[self.start..self.end])
    }

    fn consume(&mut self, len: usize) {
        self.start += len;
    }
}

impl Read for AlignedReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.fill_buf()?.read(buffer).inspect(|&len| self.consume(len))
    }
}
