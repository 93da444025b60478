//! gzip data of any number of members, read as `gzip -d` reads it.

use std::io::{self, BufRead, BufReader, Read};
use std::ops::Range;

use sirocco::Format;
use sirocco::inflate::{Decoder, Error};

use super::Bytes;

const READ_LEN: usize = 64 << 10;
/// The 32 KiB that inflating can refer back to, and room for new output.
const WINDOW_LEN: usize = (32 + 128) << 10;

pub struct Gunzip {
    packed: BufReader<Bytes>,
    decoder: Decoder,
    window: Vec<u8>,
    /// The part of the window that has been inflated and not yet read.
    unread: Range<usize>,
    is_window_full: bool,
    is_between_members: bool,
    /// A step that fails loses all its output. It is then repeated one byte at a time, so that all
    /// the text before the damage comes out, whatever the size of each read.
    is_near_damage: bool,
}

impl Gunzip {
    pub fn new(bytes: Bytes) -> Self {
        Self {
            packed: BufReader::with_capacity(READ_LEN, bytes),
            decoder: Decoder::new(Format::Gzip),
            window: vec![0; WINDOW_LEN],
            unread: 0..0,
            is_window_full: false,
            is_between_members: false,
            is_near_damage: false,
        }
    }

    /// Takes one step, and returns false at the end of the data.
    fn inflate(&mut self) -> io::Result<bool> {
        if self.is_between_members && !skip_padding(&mut self.packed)? {
            return Ok(false);
        }
        if self.is_window_full {
            // The decoder may have more to give with no new input, so this step must not wait.
            self.decoder.make_room(&mut self.window);
        } else if self.packed.fill_buf()?.is_empty() {
            return Err(io::Error::other("the gzip data is cut off (truncated)"));
        }
        let packed = self.packed.buffer();
        let packed = if self.is_near_damage { &packed[..packed.len().min(1)] } else { packed };
        let (before, window_start) = (self.decoder.clone(), self.window.as_ptr().addr());
        match self.decoder.decompress(packed, &mut self.window, false) {
            Ok(step) => {
                let start = step.output.as_ptr().addr() - window_start;
                self.unread = start..start + step.output.len();
                (self.is_window_full, self.is_between_members) = (step.full, step.done);
                self.packed.consume(step.consumed);
            }
            Err(_) if !self.is_near_damage => (self.decoder, self.is_near_damage) = (before, true),
            Err(error) => return Err(damaged(error)),
        }
        Ok(true)
    }
}

fn damaged(error: Error) -> io::Error {
    io::Error::other(format!("the gzip data is damaged: {error}"))
}

/// Passes over the zeros that tapes and block copies add, and says whether anything follows.
fn skip_padding(bytes: &mut impl BufRead) -> io::Result<bool> {
    loop {
        let buffered = bytes.fill_buf()?;
        match buffered.iter().take_while(|&&byte| byte == 0).count() {
            0 => return Ok(!buffered.is_empty()),
            zeros => bytes.consume(zeros),
        }
    }
}

impl Read for Gunzip {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.unread.is_empty() && self.inflate()? {}
        let len = (&self.window[self.unread.clone()]).read(buffer)?;
        self.unread.start += len;
        Ok(len)
    }
}
