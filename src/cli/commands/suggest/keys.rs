//! Finding the query keys that are worth trying, and the pages to try each on.
//!
//! Running the rules once for each key of a URL would take time in the square of its length. So a
//! page gets a fingerprint, which is a sum with one hash for each `key=value` pair. Subtracting a
//! key's hashes then gives the fingerprint that the page would have without that key. Only pages
//! whose fingerprints then meet need be tried, and a meeting by chance costs only time.

use std::hash::BuildHasher;

use hashbrown::{DefaultHashBuilder, HashMap, HashSet};

use super::spellings::{Page, Spellings};
use crate::bytes::Texts;
use crate::cli::formats::with_spaces_replaced;
use crate::cli::pages::{name_of, query_pairs};
use crate::rules::{Parts, cut_at};

/// Where one key occurs.
#[derive(Default)]
struct Uses {
    pages: Vec<Page>,
    /// What the key adds to the fingerprint of each of those pages.
    shares: Vec<u64>,
    /// Lines that are bad for white space in this key's pair.
    bad_lines: Vec<Page>,
}

/// Each key alone, and together with all others that occur on exactly the same pages. Each such
/// list comes with the pages to try it on.
pub fn lists(spellings: &Spellings) -> Vec<(Vec<String>, Vec<Page>)> {
    let (uses, fingerprints) = find_keys(spellings);
    let named = |(key, uses): (Vec<u8>, Uses)| Some((name_of(&key)?, uses));
    let mut keys: Vec<_> = uses.into_iter().filter_map(named).collect();
    keys.sort_unstable_by(|(a, ours), (b, theirs)| (&ours.pages, a).cmp(&(&theirs.pages, b)));
    let taken: HashSet<_> = fingerprints.iter().copied().collect();
    let trial = |keys: &[(String, Uses)]| {
        let names = keys.iter().map(|(name, _)| name.clone()).collect();
        (names, pages_to_try(keys, &fingerprints, &taken))
    };
    let groups = keys.chunk_by(|(_, a), (_, b)| a.pages == b.pages && !a.pages.is_empty());
    let trials = keys.chunks(1).chain(groups.filter(|group| group.len() > 1)).map(trial);
    trials.filter(|(_, pages)| !pages.is_empty()).collect()
}

/// The uses of each key, as forms spell it in lower case, and the fingerprint of each page.
fn find_keys(spellings: &Spellings) -> (HashMap<Vec<u8>, Uses>, Vec<u64>) {
    let (mut uses, mut fingerprints) = (HashMap::<Vec<u8>, Uses>::new(), Vec::new());
    let (hasher, mut key) = (DefaultHashBuilder::default(), Vec::new());
    let key_of = |pair: &[u8], key: &mut Vec<u8>| {
        key.clear();
        key.extend(cut_at(b'=', pair).0.iter().map(u8::to_ascii_lowercase));
    };
    let (mut canonicalizer, mut forms) = (spellings.canonicalizer(None), Texts::default());
    spellings.for_each_batch(
        spellings.pages(),
        |text| text,
        |pages, texts| {
            canonicalizer.write_all(texts, &mut forms, &mut |_, _| ());
            for (&page, form) in pages.iter().zip(forms.iter()) {
                if let (None, Some(url)) = (spellings.digest(page), spellings.with_space(page)) {
                    let other = canonicalizer.canonical(with_spaces_replaced(url).as_bytes());
                    let mut pairs = query_pairs(form).zip(query_pairs(other.unwrap_or_default()));
                    if let Some((pair, _)) = pairs.find(|(ours, theirs)| ours != theirs) {
                        key_of(pair, &mut key);
                        uses.entry_ref(&key[..]).or_default().bad_lines.push(page);
                    }
                    continue;
                }
                let Parts { path, fragment, .. } = Parts::of_tail(form);
                let mut fingerprint = hasher.hash_one((path, fragment));
                for pair in query_pairs(form) {
                    key_of(pair, &mut key);
                    let Uses { pages, shares, .. } = uses.entry_ref(&key[..]).or_default();
                    if pages.last() != Some(&page) {
                        pages.push(page);
                        shares.push(0);
                    }
                    let (hash, share) = (hasher.hash_one(pair), &mut shares[pages.len() - 1]);
                    (fingerprint, *share) =
                        (fingerprint.wrapping_add(hash), share.wrapping_add(hash));
                }
                fingerprints.resize(page as usize, 0);
                fingerprints.push(fingerprint);
            }
        },
    );
    (uses, fingerprints)
}

/// Of the pages that all of `keys` have, those that would meet another page without them.
fn pages_to_try(keys: &[(String, Uses)], fingerprints: &[u64], taken: &HashSet<u64>) -> Vec<Page> {
    let pages = &keys[0].1.pages;
    let mut chosen: Vec<_> = keys.iter().flat_map(|(_, uses)| &uses.bad_lines).copied().collect();
    if chosen.is_empty() {
        let without_keys = |(at, &page): (usize, &Page)| {
            let shares = keys.iter().map(|(_, uses)| uses.shares[at]);
            (shares.fold(fingerprints[page as usize], u64::wrapping_sub), page)
        };
        let mut moved: Vec<_> = pages.iter().enumerate().map(without_keys).collect();
        moved.sort_unstable_by_key(|&(fingerprint, _)| fingerprint);
        let same = moved.chunk_by(|a, b| a.0 == b.0);
        let meetings = same.filter(|same| same.len() > 1 || taken.contains(&same[0].0));
        chosen.extend(meetings.flatten().map(|&(_, page)| page));
    } else {
        // A bad line has no fingerprint, so once it is mended it could meet any of them.
        chosen.extend(pages);
    }
    chosen.sort_unstable();
    chosen
}
