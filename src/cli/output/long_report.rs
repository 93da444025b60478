//! Printing a long report, on all threads.

use std::ops::Range;
use std::sync::Arc;

use anyhow::Result;

use crate::bytes::Buffer;
use crate::cli::engine::Output;
use crate::cli::engine::stream::{self, Sink, Source};

/// About this much output goes into one write.
const PIECE_LEN: usize = 128 << 10;

#[derive(Default)]
struct Piece {
    items: Range<usize>,
    output: Buffer,
}

/// Has `write` write all of `count` items, a few at a time. Each needs about `usual_len` bytes.
pub fn print_all(
    threads: usize,
    count: usize,
    usual_len: usize,
    write: impl Fn(Range<usize>, &mut Buffer) + Send + Sync + 'static,
) -> Result<()> {
    let write = Arc::new(write);
    let work = move |Piece { items, output }: &mut Piece| {
        output.clear();
        write(items.clone(), output);
    };
    let (mut output, outcome) =
        stream::run(threads, Items { left: 0..count, usual_len }, work, Output::open()?);
    outcome.and(output.write(b""))
}

struct Items {
    left: Range<usize>,
    usual_len: usize,
}

impl Source<Piece> for Items {
    fn fill(&mut self, piece: &mut Piece) -> Option<usize> {
        let count = self.left.len().min(PIECE_LEN.div_ceil(self.usual_len));
        piece.items = self.left.start..self.left.start + count;
        self.left.start += count;
        (count > 0).then_some(count * self.usual_len)
    }
}

impl Sink<Piece> for Output {
    fn finish(&mut self, piece: &mut Piece) -> Result<()> {
        self.write_unhurried(&piece.output)
    }
}
