//! Which query keys stay, under the options that name keys.

use std::sync::{Arc, LazyLock};

use crate::bytes::Buffer;
use crate::rules::spelling::Spellings;

/// Frozen: stored IDs depend on it. `ref` is absent because it selects content on real sites.
const TRACKING_KEYS: &str = "utm_* mtm_* fbclid gclid gclsrc gbraid wbraid dclid msclkid yclid \
    ysclid twclid srsltid _gl mc_cid mc_eid _hsenc __hsfp __hssc __hstc hsctatracking _openstat \
    oly_anon_id oly_enc_id vero_id vero_conv wickedid rb_clickid s_cid ml_subscriber \
    ml_subscriber_hash";

/// The sets are shared, because each host's table adds to those at the top of a rules file.
#[derive(Clone, Default)]
pub struct KeyFilter {
    stripped: Vec<Arc<KeySet>>,
    only: Option<Arc<KeySet>>,
}

impl KeyFilter {
    pub fn strip(&mut self, names: &[String]) {
        self.stripped.extend((!names.is_empty()).then(|| Arc::new(KeySet::new(names))));
    }

    pub fn strip_tracking(&mut self) {
        static KEYS: LazyLock<Arc<KeySet>> =
            LazyLock::new(|| Arc::new(KeySet::new(&Vec::from_iter(TRACKING_KEYS.split(' ')))));
        self.stripped.push(Arc::clone(&KEYS));
    }

    pub fn keep_only(&mut self, names: &[String]) {
        self.only = (!names.is_empty()).then(|| Arc::new(KeySet::new(names)));
    }

    pub fn keeps_all(&self) -> bool {
        self.stripped.is_empty() && self.only.is_none()
    }

    /// Whether a `key=value` pair, as the canonical form spells it, stays.
    #[inline(always)]
    pub fn keeps(&self, pair: &[u8]) -> bool {
        !self.stripped.iter().any(|keys| keys.matches(pair))
            && self.only.as_ref().is_none_or(|only| only.matches(pair))
    }
}

/// Some names, spelled as a canonical form spells keys, so that no key has to be decoded.
struct KeySet {
    /// What a matching pair starts with: a name and `=`, or a name's stem. They are in lower case
    /// and in order, and none starts with another.
    starts: Vec<Vec<u8>>,
    /// For each ASCII byte, the index of the first of `starts` that begins with that byte or a
    /// later one.
    first_with: [u32; 129],
    /// A bit for the first two bytes of each start, which rules out most pairs with no search.
    sieve: [u32; 32],
    /// Whether `*` is a name.
    has_all: bool,
}

impl KeySet {
    fn new(names: &[impl AsRef<str>]) -> Self {
        let start_of = |name: &str| {
            let (stem, ending) = name.strip_suffix('*').map_or((name, "="), |stem| (stem, ""));
            let mut start = Buffer::default();
            Spellings::of(false).query.write_decoded(stem.as_bytes(), &mut start);
            [&start, ending.as_bytes()].concat().to_ascii_lowercase()
        };
        let mut starts: Vec<_> = names.iter().map(|name| start_of(name.as_ref())).collect();
        starts.sort_unstable();
        starts.dedup_by(|longer, shorter| longer.starts_with(shorter));
        let first_with = std::array::from_fn(|byte| {
            starts.partition_point(|start| **start < [byte as u8][..]) as u32
        });
        let mut sieve = [0; 32];
        for start in &starts {
            match start[..] {
                [] => sieve.fill(!0),
                [first] => sieve[folded(first)] = !0,
                [first, second, ..] => sieve[folded(first)] |= 1 << folded(second),
            }
        }
        Self { has_all: starts.first().is_some_and(Vec::is_empty), starts, first_with, sieve }
    }

    #[inline(always)]
    fn matches(&self, pair: &[u8]) -> bool {
        let is_ruled_out = matches!(*pair, [first, second, ..] if self.sieve[folded(first)] >> folded(second) & 1 == 0);
        !is_ruled_out && self.look_up(pair)
    }

    fn look_up(&self, pair: &[u8]) -> bool {
        let initial = usize::from(pair[0].to_ascii_lowercase());
        let candidates =
            &self.starts[self.first_with[initial] as usize..self.first_with[initial + 1] as usize];
        let against_pair = |start: &Vec<u8>| {
            start.iter().copied().cmp(pair.iter().take(start.len()).map(u8::to_ascii_lowercase))
        };
        self.has_all || candidates.binary_search_by(against_pair).is_ok()
    }
}

/// A number below 32, which is the same for a letter in either case.
#[inline(always)]
fn folded(byte: u8) -> usize {
    usize::from(byte % 32)
}
