//! Printing a long report, on all threads.

use std::ops::Range;

use anyhow::Result;

use crate::bytes::Buffer;
use crate::cli::engine::output::Output;
use crate::cli::engine::stream::{self, Sink, Source};

/// About this much output goes into one write.
const PIECE_LEN: usize = 128 << 10;

#[derive(Default)]
struct Piece {
    items: Range<usize>,
    output: Buffer,
}

/// Has `write` write each of `count` items, which needs about `len_of` bytes.
pub fn print_all(
    threads: usize,
    count: usize,
    len_of: impl Fn(usize) -> usize + Send + 'static,
    write: impl Fn(usize, &mut Buffer) + Clone + Send + 'static,
) -> Result<()> {
    let work = move |Piece { items, output }: &mut Piece| {
        output.clear();
        items.clone().for_each(|item| write(item, output));
    };
    stream::run(threads, Items { left: 0..count, len_of }, work, Output::open()?).1
}

struct Items<F> {
    left: Range<usize>,
    len_of: F,
}

impl<F: Fn(usize) -> usize + Send + 'static> Source<Piece> for Items<F> {
    fn new_chunk(&self) -> Piece {
        Piece::default()
    }

    fn fill(&mut self, piece: &mut Piece) -> Option<usize> {
        let (start, mut len) = (self.left.start, 0);
        while len < PIECE_LEN
            && let Some(item) = self.left.next()
        {
            len += (self.len_of)(item);
        }
        piece.items = start..self.left.start;
        (!piece.items.is_empty()).then_some(len)
    }
}

impl Sink<Piece> for Output {
    fn finish(&mut self, piece: &mut Piece) -> Result<()> {
        self.write(&piece.output, false)
    }
}
