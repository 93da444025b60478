//! Step 7 of the page rules: respell the query, cut it into pairs, filter them, and sort them.
//!
//! Each stage runs over the whole query, so that no pair has to wait for the one before it.

use fearless_simd::Simd;

use super::PageRules;
use super::filter::KeyFilter;
use super::order::PairOrder;
use super::spelling::{Spelling, Spellings};
use crate::text::{Buffer, Extent, Marks, Span, WINDOW_LEN};

#[derive(Clone)]
pub struct QueryWriter {
    spelling: &'static Spelling,
    filter: Option<KeyFilter>,
    respelled: Buffer,
    mended: Buffer,
    ampersands: Marks,
    /// Where each `key=value` that stays lies in the query.
    pairs: Vec<Extent>,
    order: PairOrder,
}

impl QueryWriter {
    pub fn new(rules: &PageRules) -> Self {
        Self {
            spelling: &Spellings::of(rules.keep_case).query,
            filter: KeyFilter::new(rules),
            respelled: Buffer::default(),
            mended: Buffer::default(),
            ampersands: Marks::default(),
            pairs: Vec::new(),
            order: PairOrder::default(),
        }
    }

    /// Writes the query that starts at `at` in `tail`, and returns where it ends.
    #[inline(always)]
    pub fn write<S: Simd>(&mut self, simd: S, tail: Span, at: usize, out: &mut Buffer) -> usize {
        self.respelled.clear();
        let end = self.spelling.write(simd, tail, at, &mut self.respelled);
        let mut query = self.respelled.span_from(0);
        if !is_regular(simd, query) {
            query = mend(query.bytes(), &mut self.mended);
            if query.is_empty() {
                return end;
            }
        }

        let ends = self.ampersands.find::<S, 6>(simd, query, 0, b"&");
        if ends.len() == 1 && self.filter.is_none() {
            out.push(b'?');
            out.push_span(simd, query);
            return end;
        }
        let mut start = 0;
        self.pairs.clear();
        self.pairs.extend(
            ends.iter().map(|&end| Extent::new(std::mem::replace(&mut start, end + 1), end)),
        );
        if let Some(filter) = &self.filter {
            self.pairs.retain(|pair| filter.keeps(&query.bytes()[pair.start..pair.end]));
        }
        write_pairs(query, &self.pairs, self.order.sorted(query, &self.pairs), out);
        end
    }
}

/// Whether every piece of a respelled query is a finished pair: one `=`, and no escape before it.
///
/// Subtracting the bit of a piece's start from the bit of its `=` sets the bits of its key. A `=`
/// too many stays set, and with one too few the run of bits reaches a `&` or the end.
#[inline(always)]
fn is_regular<S: Simd>(simd: S, query: Span) -> bool {
    let (mut faults, mut starts_piece, mut in_key) = (0, 1, false);
    for at in (0..query.len()).step_by(WINDOW_LEN) {
        let (window, inside) = (query.window(simd, at), query.inside(at));
        let (ampersands, signs) = (window.equal_to(b'&') & inside, window.equal_to(b'=') & inside);
        let (keys, borrowed) = signs.overflowing_sub(ampersands << 1 | starts_piece);
        let (keys, borrowed_again) = keys.overflowing_sub(in_key.into());
        faults |= keys & (ampersands | signs | window.equal_to(b'%'));
        (starts_piece, in_key) = (ampersands >> 63, borrowed | borrowed_again);
    }
    faults == 0 && starts_piece == 0 && !in_key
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

#[inline(always)]
fn write_pairs(
    query: Span,
    pairs: &[Extent],
    order: impl Iterator<Item = usize>,
    out: &mut Buffer,
) {
    let start = out.len();
    // Room for it all at once spares a check for each pair.
    let room = out.push_slots::<1>(1 + query.len() + WINDOW_LEN).as_flattened_mut();
    let mut len = 0;
    for pair in order.map(|index| pairs[index]) {
        let slot = &mut room[len..len + 1 + WINDOW_LEN];
        slot[0] = b'&';
        slot[1..].copy_from_slice(query.load::<WINDOW_LEN>(pair.start));
        if pair.len() > WINDOW_LEN {
            room[len + 1..][..pair.len()].copy_from_slice(&query.bytes()[pair.start..pair.end]);
        }
        len += 1 + pair.len();
    }
    room[0] = b'?';
    out.truncate(start + len);
}
