//! Finding the longest listed domain that covers a form's host.
//!
//! Most hosts are covered by none, and a sieve of bits says so without a look-up. Each listed
//! domain sets a bit for itself, and one for its last three labels. So a host needs a look-up only
//! if the bit for its own last two or three labels is set.

use fearless_simd::{Level, Simd, dispatch};

use crate::bytes::{Span, Texts, WINDOW_LEN};
use crate::stores::NameMap;

/// Large enough that a few thousand hosts leave it sparse, and small enough to stay in cache.
const SIEVE_BITS: u32 = 17;

pub struct Domains {
    values: NameMap<u32>,
    sieve: Box<[u64; 1 << SIEVE_BITS >> 6]>,
    /// Whether a name of one label is listed, such as `localhost`.
    has_top_level: bool,
}

impl Domains {
    /// Each name is spelled as in a form, and has the value at its index.
    pub fn new(level: Level, names: &Texts, listed_values: &[u32]) -> Self {
        let (mut values, mut sieve) = (NameMap::default(), Box::new([0; _]));
        dispatch!(level, simd => for (index, &value) in listed_values.iter().enumerate() {
            let name = names.span(index);
            let key = values.texts.extend(name.bytes());
            values.insert(values.hash(simd, name), key, value);
            let dots = memchr::memrchr_iter(b'.', name.bytes());
            for name in [name, name.skip(dots.map(|dot| dot + 1).nth(2).unwrap_or(0))] {
                let bit = sieve_bit(name.load(0), name.len());
                sieve[bit / 64] |= 1 << (bit % 64);
            }
        });
        let has_top_level = names.iter().any(|name| !name.contains(&b'.') && name[0] != b'[');
        Self { values, sieve, has_top_level }
    }

    /// A quick test: if it is false, `get` would find nothing. `label_ends` has a bit just past
    /// each label of the host that starts `form`, or is 0 if those places are not known.
    #[inline(always)]
    pub fn may_have(&self, form: &[u8; WINDOW_LEN + 8], label_ends: u64) -> bool {
        let (mut rest, mut starts) = (label_ends, [0; 4]);
        for start in &mut starts {
            *start = (u64::BITS - rest.leading_zeros()) as usize;
            rest &= (u64::MAX >> 1).wrapping_shr(rest.leading_zeros());
        }
        let [next, last, second_last, third_last] = starts;
        let is_set = |start: usize| {
            let len = next.wrapping_sub(start + 1) % WINDOW_LEN;
            self.is_set(form[start..].first_chunk().expect("8 bytes fit"), len)
        };
        if self.has_top_level && is_set(last) {
            return true;
        }
        is_set(second_last) | is_set(third_last) | (label_ends == 0)
    }

    #[inline(always)]
    pub fn get<S: Simd>(&self, simd: S, form: Span) -> Option<u32> {
        let len = match form.load(0) {
            b"[" => form.find(simd, b"]") + 1,
            _ => form.find(simd, b"/:"),
        };
        let mut name = form.slice(0, len);
        loop {
            if self.is_set(name.load(0), name.len())
                && let Some(entry) = self.values.get(simd, name)
            {
                return Some(entry.value);
            }
            let dot = name.find(simd, b".");
            if dot == name.len() {
                return None;
            }
            name = name.skip(dot + 1);
        }
    }

    #[inline(always)]
    fn is_set(&self, head: &[u8; 8], len: usize) -> bool {
        let bit = sieve_bit(head, len);
        self.sieve[bit / 64] >> (bit % 64) & 1 != 0
    }
}

/// A name's bit in the sieve. It depends only on the name's length and its first bytes.
#[inline(always)]
fn sieve_bit(head: &[u8; 8], len: usize) -> usize {
    /// For each length, the bits of the bytes that are in the name.
    static KEPT: [u64; WINDOW_LEN] = {
        let (mut kept, mut len) = ([!0; WINDOW_LEN], 0);
        while len < 8 {
            kept[len] = (1 << (8 * len)) - 1;
            len += 1;
        }
        kept
    };
    let word = (u64::from_le_bytes(*head) & KEPT[len % WINDOW_LEN]).wrapping_add(len as u64);
    (word.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (u64::BITS - SIEVE_BITS)) as usize
}
