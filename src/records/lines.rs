//! Splitting a chunk into lines.

use fearless_simd::{Level, Simd, dispatch};

use super::scanner::LineEnds;
use crate::text::{Extent, Marks, Span, Texts};

/// Finds the lines in `chunk`, a part of the buffer of `lines`, without their endings.
pub fn split_lines(lines: &mut Texts, chunk: Extent, line_ends: LineEnds) {
    let text = lines.buffer.span(Extent::new(0, chunk.end));
    let extents = &mut lines.extents;
    dispatch!(Level::new(), simd => match line_ends {
        LineEnds::Lf => split_at(simd, text, chunk.start, [b'\n'], extents),
        _ => split_at(simd, text, chunk.start, [b'\n', b'\r'], extents),
    });
}

#[inline(always)]
fn split_at<S: Simd, const N: usize>(
    simd: S,
    text: Span,
    mut start: usize,
    line_ends: [u8; N],
    lines: &mut Vec<Extent>,
) {
    let bytes = text.bytes();
    let mut marks = Marks::default();
    for block_start in (start..text.len()).step_by(Marks::BLOCK_LEN) {
        let block = marks.in_block::<S, 3>(simd, text, block_start, &line_ends).iter().copied();
        let line_to = |at: usize| {
            // In an empty line, the byte before is the last line's ending.
            let has_cr = (at > start) & (bytes.get(at.wrapping_sub(1)) == Some(&b'\r'));
            Extent::new(std::mem::replace(&mut start, at + 1), at - usize::from(has_cr))
        };
        if N == 1 {
            lines.extend(block.map(line_to));
        } else {
            lines.extend(block.filter(|&at| !bytes[at..].starts_with(b"\r\n")).map(line_to));
        }
    }
    if start < bytes.len() {
        lines.push(Extent::new(start, bytes.len()));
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
