//! Step 7 of the page rules: respell each pair of the query, filter the pairs, and sort them.

use std::cmp::Ordering;

use fearless_simd::prelude::*;
use fearless_simd::u64x8;

use super::PageRules;
use super::filter::KeyFilter;
use super::spelling::{Spellings, UNRESERVED};
use crate::text::{Buffer, Extent, Span, WINDOW_LEN};

/// Up to this many pairs are sorted in one vector.
const FEW: usize = 8;

#[derive(Clone, Copy)]
struct Pair {
    /// The key's first eight bytes, big-endian, which nearly always settle the order.
    prefix: u64,
    /// The respelled `key=value`.
    text: Extent,
}

#[derive(Clone)]
pub struct QueryWriter {
    spellings: &'static Spellings,
    filter: Option<KeyFilter>,
    respelled: Buffer,
    pairs: Vec<Pair>,
}

impl QueryWriter {
    pub fn new(rules: &PageRules) -> Self {
        Self {
            spellings: Spellings::of(rules.keep_case),
            filter: KeyFilter::new(rules),
            respelled: Buffer::default(),
            pairs: Vec::new(),
        }
    }

    /// Writes the query that starts at `at` in `tail`, and returns where it ends.
    #[inline(always)]
    pub fn write<S: Simd>(
        &mut self,
        simd: S,
        tail: Span,
        mut at: usize,
        out: &mut Buffer,
    ) -> usize {
        self.respelled.clear();
        self.pairs.clear();
        loop {
            at = self.respell_pair(simd, tail, at);
            if tail.get(at) != Some(b'&') {
                break;
            }
            at += 1;
        }

        let order = try_order_few(simd, &self.pairs);
        if order.is_none() {
            sort(&mut self.pairs, &self.respelled);
        }
        let mut separator = b'?';
        for place in 0..self.pairs.len() {
            let index = order.map_or(place, |order| (order >> (8 * place)) as u8 as usize);
            out.push(separator);
            out.push_span(simd, self.respelled.span(self.pairs[index].text));
            separator = b'&';
        }
        at
    }

    /// Adds the piece at `at` to the pairs, unless it is empty or filtered out; returns its end.
    #[inline(always)]
    fn respell_pair<S: Simd>(&mut self, simd: S, tail: Span, at: usize) -> usize {
        let Spellings { key, value, .. } = self.spellings;
        let out = &mut self.respelled;
        let start = out.len();

        // Most pairs are two runs of literals round a `=`, and need just one look.
        let window = tail.window(simd, at);
        let stops = !(window.among(&UNRESERVED) & tail.inside(at));
        let mut key_len = stops.trailing_zeros() as usize;
        let mut end;
        if key_len < WINDOW_LEN && tail.get(at + key_len) == Some(b'=') {
            let run = (stops & (stops - 1)).trailing_zeros() as usize;
            out.push_window(key.literals(window), run);
            end = at + run;
        } else {
            end = key.write(simd, tail, at, out);
            key_len = out.len() - start;
            out.push(b'=');
            end += usize::from(tail.get(end) == Some(b'='));
        }
        if tail.get(end).is_some_and(|next| next != b'&') {
            end = value.write(simd, tail, end, out);
        }

        let key = out.span(Extent::new(start, start + key_len));
        if end > at && self.filter.as_ref().is_none_or(|filter| filter.keeps(key.bytes())) {
            let past_key = u64::MAX.checked_shr(8 * key_len.min(8) as u32).unwrap_or(0);
            let prefix = u64::from_be_bytes(*key.load(0)) & !past_key;
            self.pairs.push(Pair { prefix, text: Extent::new(start, out.len()) });
        }
        end
    }
}

/// The indices of a few pairs in sorted order, a byte each from the lowest, if no prefixes tie.
/// A pair's place is the number of prefixes below its own, which takes no branch to count.
#[inline(always)]
fn try_order_few<S: Simd>(simd: S, pairs: &[Pair]) -> Option<u64> {
    if pairs.len() > FEW {
        return None;
    }
    let mut prefixes = [i64::MAX as u64; FEW];
    for (prefix, pair) in prefixes.iter_mut().zip(pairs) {
        *prefix = pair.prefix;
    }
    // Prefixes are ASCII, so the cheaper signed comparison orders them too.
    let prefixes = u64x8::from_slice(simd, &prefixes).cast_signed();
    let (mut order, mut places) = (0, 0_u32);
    for (index, pair) in pairs.iter().enumerate() {
        let place = prefixes.simd_lt(pair.prefix as i64).to_bitmask().count_ones();
        order |= (index as u64) << (8 * place);
        places |= 1 << place;
    }
    (places.count_ones() as usize == pairs.len()).then_some(order)
}

#[inline(never)]
fn sort(pairs: &mut [Pair], respelled: &Buffer) {
    let text = |pair: &Pair| respelled.at(pair.text);
    pairs.sort_unstable_by_key(|pair| pair.prefix);
    for tied in pairs.chunk_by_mut(|a, b| a.prefix == b.prefix) {
        tied.sort_unstable_by(|a, b| by_key_then_value(text(a), text(b)));
    }
}

/// A respelled pair has one `=`. Ranking it lowest puts a key before any longer one.
fn by_key_then_value(a: &[u8], b: &[u8]) -> Ordering {
    let rank = |byte: u8| if byte == b'=' { 0 } else { byte };
    match a.iter().zip(b).find(|(a, b)| a != b) {
        Some((&a, &b)) => rank(a).cmp(&rank(b)),
        None => a.len().cmp(&b.len()),
    }
}
