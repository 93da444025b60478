//! Splitting a chunk into lines.

use fearless_simd::{Level, dispatch};

use super::scanner::LineEnds;
use crate::text::{Extent, Marks, Texts};

/// Finds the lines in `chunk`, a part of the buffer of `lines`, without their endings.
pub fn split_lines(lines: &mut Texts, chunk: Extent, line_ends: LineEnds) {
    let text = lines.buffer.span(Extent::new(0, chunk.end));
    let (bytes, extents) = (text.bytes(), &mut lines.extents);
    let has_cr = memchr::memchr(b'\r', &bytes[chunk.start..]).is_some();
    let (mut marks, mut start) = (Marks::default(), chunk.start);
    let mut line_to = |at: usize| Extent::new(std::mem::replace(&mut start, at + 1), at);
    for block in (chunk.start..chunk.end).step_by(Marks::BLOCK_LEN) {
        if has_cr && line_ends != LineEnds::Lf {
            let ends =
                dispatch!(Level::new(), simd => marks.in_block::<_, 3>(simd, text, block, b"\r\n"));
            extents.extend(
                ends.iter().filter(|&&at| !bytes[at..].starts_with(b"\r\n")).map(|&at| line_to(at)),
            );
        } else {
            let ends =
                dispatch!(Level::new(), simd => marks.in_block::<_, 3>(simd, text, block, b"\n"));
            extents.extend(ends.iter().map(|&at| line_to(at)));
        }
    }
    if has_cr {
        for line in extents.iter_mut() {
            line.end -= usize::from(bytes[line.start..line.end].ends_with(b"\r"));
        }
    }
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
