//! Which query keys stay, under `--strip-param`, `--only-param` and `--strip-tracking`.

use super::PageRules;
use super::spelling::Spellings;
use crate::text::Buffer;

/// Frozen: stored IDs depend on it. `ref` is absent because it selects content on real sites.
const TRACKING_KEYS: &str = "utm_* mtm_* fbclid gclid gclsrc gbraid wbraid dclid msclkid yclid \
    ysclid twclid srsltid _gl mc_cid mc_eid _hsenc __hsfp __hssc __hstc hsctatracking _openstat \
    oly_anon_id oly_enc_id vero_id vero_conv wickedid rb_clickid s_cid ml_subscriber \
    ml_subscriber_hash";

#[derive(Clone)]
pub struct KeyFilter {
    stripped: KeySet,
    only: Option<KeySet>,
}

impl KeyFilter {
    /// `None` if every key stays.
    pub fn new(rules: &PageRules) -> Option<Self> {
        let tracking = TRACKING_KEYS.split(' ').filter(|_| rules.strip_tracking);
        let stripped: Vec<_> =
            rules.strip_params.iter().map(String::as_str).chain(tracking).collect();
        let only = (!rules.only_params.is_empty()).then(|| KeySet::new(&rules.only_params));
        (!stripped.is_empty() || only.is_some())
            .then(|| Self { stripped: KeySet::new(&stripped), only })
    }

    /// Whether a key, as the canonical form spells it, stays.
    #[inline(always)]
    pub fn keeps(&self, key: &[u8]) -> bool {
        !self.stripped.contains(key) && self.only.as_ref().is_none_or(|only| only.contains(key))
    }
}

/// Names are spelled as keys are, once, so that no key has to be decoded.
#[derive(Clone)]
struct KeySet {
    /// Under each first byte (0 for the empty key), the patterns that could match.
    by_initial: Vec<Vec<Pattern>>,
}

#[derive(Clone)]
struct Pattern {
    start: Vec<u8>,
    any_ending: bool,
}

impl KeySet {
    fn new(names: &[impl AsRef<str>]) -> Self {
        let mut by_initial = vec![Vec::new(); 256];
        for name in names.iter().map(AsRef::as_ref) {
            let stem = name.strip_suffix('*');
            let mut start = Buffer::default();
            Spellings::of(false).key.write_decoded(stem.unwrap_or(name).as_bytes(), &mut start);
            let pattern = Pattern { start: start.to_vec(), any_ending: stem.is_some() };
            if name == "*" {
                by_initial.iter_mut().for_each(|patterns| patterns.push(pattern.clone()));
            } else {
                by_initial[initial(&start)].push(pattern);
            }
        }
        Self { by_initial }
    }

    #[inline(always)]
    fn contains(&self, key: &[u8]) -> bool {
        self.by_initial[initial(key)].iter().any(|Pattern { start, any_ending }| {
            let compared = if *any_ending { key.get(..start.len()) } else { Some(key) };
            compared.is_some_and(|key| key.eq_ignore_ascii_case(start))
        })
    }
}

#[inline(always)]
fn initial(key: &[u8]) -> usize {
    key.first().map_or(0, u8::to_ascii_lowercase).into()
}
