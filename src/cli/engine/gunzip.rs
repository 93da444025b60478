//! gzip data of any number of members, read as `gzip -d` reads it.

use std::io::{self, BufRead, ErrorKind, Read};

use flate2::bufread::GzDecoder;

use super::Bytes;
use super::aligned::AlignedReader;

pub struct Gunzip(GzDecoder<Box<dyn BufRead + Send>>);

impl Gunzip {
    pub fn new(bytes: Bytes) -> Self {
        Self(GzDecoder::new(Box::new(AlignedReader::new(bytes))))
    }

    fn read_members(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let len = self.0.read(buffer)?;
            if len > 0 || buffer.is_empty() || !skip_padding(self.0.get_mut())? {
                return Ok(len);
            }
            let rest = std::mem::replace(self.0.get_mut(), Box::new(io::empty()));
            self.0.reset(rest);
        }
    }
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
    /// Names gzip as the cause of the decoder's errors.
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.read_members(buffer).map_err(|error| match error.kind() {
            ErrorKind::UnexpectedEof => io::Error::other("the gzip data is cut off (truncated)"),
            ErrorKind::InvalidInput | ErrorKind::InvalidData => {
                io::Error::other(format!("the gzip data is damaged: {error}"))
            }
            _ => error,
        })
    }
}
