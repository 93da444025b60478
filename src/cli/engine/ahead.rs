//! Reading ahead on a thread of its own, for an input that is slow to decompress.

use std::io::{self, Read};
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread;

use super::Bytes;
use crate::bytes::Buffer;

/// Inflating is slower at the start of each block, so blocks are large. A short input needs less.
const BLOCK_LEN: usize = 512 << 10;
const FIRST_BLOCK_LEN: usize = 64 << 10;

pub struct ReadAhead {
    full: Receiver<io::Result<Buffer>>,
    /// Blocks go back to be filled again.
    empty: Sender<Buffer>,
    block: Buffer,
    start: usize,
    /// How many more blocks there are than a reader that is being read needs.
    spare_count: usize,
}

impl ReadAhead {
    const WORKING_BLOCKS: usize = 4;

    /// Reads up to `lead_len` bytes more before it is first read itself.
    pub fn start(mut bytes: Bytes, lead_len: usize) -> io::Result<Self> {
        let ((filled, full), (empty, emptied)) = (mpsc::channel(), mpsc::channel::<Buffer>());
        let spare_count = lead_len / BLOCK_LEN;
        let fresh =
            std::iter::repeat_with(Buffer::default).take(Self::WORKING_BLOCKS + spare_count);
        thread::Builder::new().spawn(move || {
            let mut limit = FIRST_BLOCK_LEN;
            for mut block in fresh.chain(emptied) {
                // This takes it back from another core's cache faster than inflating's stores do.
                block.fill(0);
                block.clear();
                let outcome = block.read_once(&mut bytes, limit);
                limit = BLOCK_LEN.min(2 * limit);
                let goes_on = outcome.as_ref().is_ok_and(|&len| len > 0);
                if filled.send(outcome.map(|_| block)).is_err() || !goes_on {
                    break;
                }
            }
        })?;
        Ok(Self { full, empty, block: Buffer::default(), start: 0, spare_count })
    }
}

impl Read for ReadAhead {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.start == self.block.len() {
            let Ok(next) = self.full.recv() else { return Ok(0) };
            let used = std::mem::replace(&mut self.block, next?);
            self.start = 0;
            match self.spare_count.checked_sub(1) {
                Some(fewer) => self.spare_count = fewer,
                None => _ = self.empty.send(used),
            }
        }
        let len = (&self.block[self.start..]).read(buffer)?;
        self.start += len;
        Ok(len)
    }
}
