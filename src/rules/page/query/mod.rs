//! Step 7 of the page rules: respell the query, cut it into pairs, filter them, and sort them.

mod filter;
mod order;
mod pairs;

use std::ops::Range;

use fearless_simd::Simd;

use super::style::Style;
use crate::bytes::{Buffer, OUT_OF_MEMORY, Span, WINDOW_LEN, release};
use crate::rules::cut_at;
pub use filter::KeyFilter;
use order::{PairOrder, by_key_then_value};
use pairs::{PairCutter, Pairs};

/// Mending at most triples a query, so offsets in these fit 32 bits.
const LONG_QUERY_LENS: Range<usize> = 256 << 10..1 << 30;

#[derive(Clone, Default)]
pub struct QueryWriter {
    respelled: Buffer,
    mended: Buffer,
    cutter: PairCutter,
    order: PairOrder,
}

impl QueryWriter {
    /// Writes the query that starts at `at` in `tail`, and returns where it ends.
    #[inline(always)]
    pub fn write<S: Simd>(
        &mut self,
        simd: S,
        style: &Style,
        tail: Span,
        at: usize,
        out: &mut Buffer,
    ) -> usize {
        self.respelled.clear();
        let end = style.spellings.query.write(simd, tail, at, &mut self.respelled);
        if LONG_QUERY_LENS.contains(&self.respelled.len()) {
            self.sort_long(style.filter.as_ref(), out);
        } else {
            self.sort_respelled(simd, style.filter.as_ref(), out);
        }
        end
    }

    /// Slower, but takes 4 bytes for each pair and not 16, and keeps no memory.
    #[cold]
    fn sort_long(&mut self, filter: Option<&KeyFilter>, out: &mut Buffer) {
        let mut mended = Buffer::default();
        let query = mend(&std::mem::take(&mut self.respelled), &mut mended).bytes();
        let pair_at = |start: u32| cut_at(b'&', &query[start as usize..]).0;
        let ampersands = || memchr::memchr_iter(b'&', query);
        let mut starts = Vec::new();
        starts.try_reserve_exact(ampersands().count() + 1).expect(OUT_OF_MEMORY);
        starts.extend((!query.is_empty()).then_some(0));
        starts.extend(ampersands().map(|at| at as u32 + 1));
        starts.retain(|&start| filter.is_none_or(|filter| filter.keeps(pair_at(start))));
        starts.sort_unstable_by(|&a, &b| by_key_then_value(pair_at(a), pair_at(b)));
        for (index, &start) in starts.iter().enumerate() {
            out.push(if index == 0 { b'?' } else { b'&' });
            out.extend(pair_at(start));
        }
        release(starts);
    }

    /// Out of line: as part of one huge function, it compiles to much slower code.
    #[inline(never)]
    fn sort_respelled<S: Simd>(&mut self, simd: S, filter: Option<&KeyFilter>, out: &mut Buffer) {
        simd.vectorize(
            #[inline(always)]
            || {
                let mut pairs = self.cutter.cut(simd, self.respelled.span_from(0));
                if !pairs.are_finished {
                    pairs = self.cutter.cut(simd, mend(&self.respelled, &mut self.mended));
                }
                match filter {
                    _ if pairs.query.is_empty() => {}
                    None if pairs.count() == 1 => write_pairs(pairs, [0].into_iter(), None, out),
                    filter => write_pairs(pairs, self.order.sorted(pairs), filter, out),
                }
            },
        );
    }
}

#[inline(always)]
fn write_pairs(
    pairs: Pairs,
    order: impl Iterator<Item = usize>,
    filter: Option<&KeyFilter>,
    out: &mut Buffer,
) {
    let start = out.len();
    // Room for it all at once spares a check for each pair.
    let room = out.push_slots::<1>(1 + pairs.query.len() + WINDOW_LEN).as_flattened_mut();
    let mut len = 0;
    for index in order {
        let pair = pairs.get(index);
        if filter.is_some_and(|filter| !filter.keeps(pair.bytes())) {
            continue;
        }
        let slot = &mut room[len..len + 1 + WINDOW_LEN];
        slot[0] = b'&';
        slot[1..].copy_from_slice(pair.load::<WINDOW_LEN>(0));
        if pair.len() > WINDOW_LEN {
            room[len + 1..][..pair.len()].copy_from_slice(pair.bytes());
        }
        len += 1 + pair.len();
    }
    room[0] = b'?';
    out.truncate(start + len);
}

/// Rewrites a respelled query as finished pairs: no empty pieces, hex digits of keys in lower case,
/// one `=` in each pair and any others escaped.
#[inline(never)]
fn mend<'a>(query: &[u8], out: &'a mut Buffer) -> Span<'a> {
    out.clear();
    for piece in query.split(|&byte| byte == b'&').filter(|piece| !piece.is_empty()) {
        let mut parts = piece.split(|&byte| byte == b'=');
        let key = out.extend(parts.next().unwrap_or_default());
        for at in key.start..key.end {
            if out[at] == b'%' {
                out[at..at + 3].make_ascii_lowercase();
            }
        }
        out.push(b'=');
        out.extend(parts.next().unwrap_or_default());
        for part in parts {
            out.extend(b"%3D");
            out.extend(part);
        }
        out.push(b'&');
    }
    out.truncate(out.len().saturating_sub(1));
    out.span_from(0)
}
