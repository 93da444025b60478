//! A read that the caller can stop waiting for, on any system and through any decoder.

use std::io::{self, Cursor, Read};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::Duration;

use super::Bytes;
use crate::bytes::Buffer;

/// The reader again, and what one read of it gave.
type Arrival = io::Result<(Bytes, Buffer)>;

/// Reads on a thread of its own. If that takes longer than `patience`, the error is a reader that
/// waits for that read and then carries on.
pub fn read_within(mut reader: Bytes, limit: usize, patience: Duration) -> Result<Arrival, Bytes> {
    let (sender, awaited) = mpsc::channel();
    let read = move || {
        let mut bytes = Buffer::default();
        let outcome = bytes.read_once(&mut reader, limit);
        sender.send(outcome.map(|_| (reader, bytes))).ok();
    };
    if let Err(error) = thread::Builder::new().spawn(read) {
        return Ok(Err(error));
    }
    awaited.recv_timeout(patience).map_err(|_| -> Bytes { Box::new(Late::Awaited(awaited)) })
}

enum Late {
    Awaited(Receiver<Arrival>),
    Arrived(Bytes),
}

impl Read for Late {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let (reader, bytes) = match self {
            Self::Arrived(reader) => return reader.read(buffer),
            Self::Awaited(awaited) => awaited.recv().map_err(io::Error::other)??,
        };
        if bytes.is_empty() {
            *self = Self::Arrived(Box::new(io::empty()));
        } else {
            *self = Self::Arrived(Box::new(Cursor::new(bytes.to_vec()).chain(reader)));
        }
        self.read(buffer)
    }
}
