//! Step 7 of the page rules: respell the query, cut it into pairs, filter them, and sort them.

mod filter;
mod order;
mod pairs;

use std::ops::Range;

use fearless_simd::{Level, Simd, dispatch};

use crate::bytes::{Buffer, OUT_OF_MEMORY, Span, WINDOW_LEN, release};
use crate::rules::cut_at;
use crate::rules::spelling::{Spelling, UNRESERVED};
pub use filter::KeyFilter;
use order::{PairOrder, by_key_then_value};
use pairs::{PairCutter, Pairs};

/// The queries that `sort_long` takes. Mending at most triples one, so its offsets still fit 32
/// bits.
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
        spelling: &Spelling,
        filter: Option<&KeyFilter>,
        tail: Span,
        at: usize,
        out: &mut Buffer,
    ) -> usize {
        if filter.is_none() && is_one_plain_pair(simd, tail.skip(at)) {
            out.push(b'?');
            out.push_cased(simd, tail.skip(at), spelling.case);
            return tail.len();
        }
        self.respelled.clear();
        let end = spelling.write(simd, tail, at, &mut self.respelled);
        if LONG_QUERY_LENS.contains(&self.respelled.len()) {
            self.sort_long(simd.level(), filter, out);
        } else {
            self.sort_respelled(simd.level(), filter, out);
        }
        end
    }

    /// Slower than the usual sort, but it takes 4 bytes for each pair and not 16, and frees them
    /// after.
    #[cold]
    fn sort_long(&mut self, level: Level, filter: Option<&KeyFilter>, out: &mut Buffer) {
        let mut mended = Buffer::default();
        let query =
            mend(level, std::mem::take(&mut self.respelled).span_from(0), &mut mended).bytes();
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
    fn sort_respelled(&mut self, level: Level, filter: Option<&KeyFilter>, out: &mut Buffer) {
        dispatch!(level, simd => {
            let respelled = self.respelled.span_from(0);
            let mut pairs = self.cutter.cut(simd, respelled);
            if !pairs.are_finished {
                pairs = self.cutter.cut(simd, mend(level, respelled, &mut self.mended));
            }
            match filter {
                _ if pairs.query.is_empty() => {}
                None if pairs.count() == 1 => write_pairs(pairs, [0].into_iter(), None, out),
                None => write_pairs(pairs, self.order.sorted(pairs), None, out),
                filter => write_pairs(pairs, self.order.sorted(pairs), filter, out),
            }
        });
    }
}

/// Whether the query is one pair that needs only lower-casing, as most real queries are.
#[inline(always)]
fn is_one_plain_pair<S: Simd>(simd: S, query: Span) -> bool {
    let window = query.window(simd, 0);
    let others = !window.among(&UNRESERVED) & query.inside(0);
    (query.len() <= WINDOW_LEN) & others.is_power_of_two() & (others & window.equal_to(b'=') != 0)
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
        if let Some(filter) = filter
            && !filter.keeps(pair.bytes())
        {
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
fn mend<'a>(level: Level, query: Span, out: &'a mut Buffer) -> Span<'a> {
    out.clear();
    let mut start = 0;
    dispatch!(level, simd => while start < query.len() {
        let piece = query.slice(start, start + query.skip(start).find(simd, b"&"));
        start += piece.len() + 1;
        if !piece.is_empty() {
            mend_pair(simd, piece, out);
        }
    });
    out.truncate(out.len().saturating_sub(1));
    out.span_from(0)
}

/// Writes a `&` after it.
#[inline(always)]
fn mend_pair<S: Simd>(simd: S, piece: Span, out: &mut Buffer) {
    let (key, start) = (piece.slice(0, piece.find(simd, b"=")), out.len());
    out.push_span(simd, key);
    let mut at = key.find(simd, b"%");
    while at < key.len() {
        out[start + at..][..3].make_ascii_lowercase();
        at += 3 + key.skip(at + 3).find(simd, b"%");
    }
    out.push(b'=');
    let mut value = piece.skip(piece.len().min(key.len() + 1));
    loop {
        let len = value.find(simd, b"=");
        out.push_span(simd, value.slice(0, len));
        if len == value.len() {
            return out.push(b'&');
        }
        out.push_first(*b"%3D", 3);
        value = value.skip(len + 1);
    }
}
