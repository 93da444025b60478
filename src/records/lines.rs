//! Splitting a chunk into lines.

use std::ops::ControlFlow;

use fearless_simd::{Level, dispatch};

use super::marks::for_each_mark;
use super::scanner::LineEnds;
use crate::text::{Extent, Texts};

/// Finds the lines in `chunk`, a part of the buffer of `lines`, without their endings.
pub fn split_lines(lines: &mut Texts, chunk: Extent, line_ends: LineEnds) {
    let text = lines.buffer.span(Extent::new(0, chunk.end));
    let (bytes, extents) = (text.bytes(), &mut lines.extents);
    let mut start = chunk.start;
    let mut end_line = |at: usize| {
        if !(bytes[at] == b'\r' && text.get(at + 1) == Some(b'\n')) {
            let has_cr = at > start && bytes[at - 1] == b'\r';
            extents.push(Extent::new(start, at - usize::from(has_cr)));
            start = at + 1;
        }
        ControlFlow::<()>::Continue(())
    };
    let needles = [b'\n', if line_ends == LineEnds::Lf { b'\n' } else { b'\r' }];
    let _ = dispatch!(Level::new(), simd => for_each_mark(simd, text, chunk.start, needles, &mut end_line));
    if start < chunk.end {
        extents.push(Extent::new(start, chunk.end));
    }
}

/// The length of the line ending that `rest` starts with, or 0 if it is empty.
#[inline(always)]
pub fn ending_len(rest: &[u8]) -> usize {
    if rest.starts_with(b"\r\n") { 2 } else { rest.len().min(1) }
}

/// The number of line endings in `text`, quoted ones included.
pub fn count_line_ends(text: &[u8], line_ends: LineEnds) -> usize {
    let bare_crs =
        || memchr::memchr_iter(b'\r', text).filter(|at| text.get(at + 1) != Some(&b'\n')).count();
    memchr::memchr_iter(b'\n', text).count()
        + if line_ends == LineEnds::Lf { 0 } else { bare_crs() }
}
