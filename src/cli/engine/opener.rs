//! Opening a run's inputs in turn. Compressed files are opened early, to inflate side by side.

use std::collections::VecDeque;
use std::io;

use encoding_rs::Encoding;

use super::ahead::ReadAhead;
use super::{ByteCount, Decoded, Origin, Readiness};

/// How much of a later file is inflated before its turn. Output is in order, so all that must wait.
const LEAD_LEN: usize = 24 << 20;
const MAX_FILES_AHEAD: usize = 8;

type Opened = io::Result<(Decoded, Readiness)>;

pub struct Opener {
    waiting: VecDeque<(Origin, Option<Opened>)>,
    encoding: Option<&'static Encoding>,
    threads: usize,
    pub byte_count: ByteCount,
}

impl Opener {
    pub fn new(origins: Vec<Origin>, encoding: Option<&'static Encoding>, threads: usize) -> Self {
        let waiting = origins.into_iter().map(|origin| (origin, None)).collect();
        Self { waiting, encoding, threads, byte_count: ByteCount::default() }
    }

    pub fn is_done(&self) -> bool {
        self.waiting.is_empty()
    }

    pub fn next(&mut self) -> Option<(Origin, Opened)> {
        let (origin, opened) = self.waiting.pop_front()?;
        let opened = opened.unwrap_or_else(|| self.open(&origin, 0));
        if opened.as_ref().is_ok_and(|(decoded, _)| decoded.is_compressed) {
            for index in 0..self.waiting.len().min(MAX_FILES_AHEAD).min(self.threads - 1) {
                // Opening anything but a regular file could wait, or take another reader's input.
                if let (origin @ Origin::File(_), None) = &self.waiting[index]
                    && origin.file_len().is_some()
                {
                    self.waiting[index].1 = Some(self.open(origin, LEAD_LEN));
                }
            }
        }
        Some((origin, opened))
    }

    fn open(&self, origin: &Origin, lead_len: usize) -> Opened {
        let (raw, readiness) = origin.open(&self.byte_count)?;
        let mut decoded = Decoded::new(raw, self.encoding)?;
        if decoded.is_compressed && self.threads > 1 {
            decoded.text = Box::new(ReadAhead::start(decoded.text, lead_len)?);
        }
        Ok((decoded, readiness))
    }
}
