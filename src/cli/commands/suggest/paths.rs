//! Finding the pages that an option for hosts or paths could affect, so that only those are tried.

use std::cmp::Reverse;

use hashbrown::HashMap;

use super::spellings::{Page, Spellings};
use crate::bytes::Texts;
use crate::cli::engine::warn;
use crate::cli::pages::{Addition, name_of, path_pairs};
use crate::rules::{Canonicalizer, PageRules, Rules};

/// Each one costs a run of the rules on every URL that has it, so their number must be bounded.
const MAX_PARAMS: usize = 256;

/// The pages whose host or path the option changes. Queries take most of the time, and are cut off.
pub fn changed_by(spellings: &Spellings, addition: &Addition) -> Vec<Page> {
    let mut sides =
        [None, Some(addition)].map(|added| (spellings.canonicalizer(added), Texts::default()));
    let mut pages = Vec::new();
    spellings.for_each_batch(spellings.all(), without_query, |batch, texts| {
        let [before, after] = sides.each_mut().map(|(canonicalizer, forms)| {
            canonicalizer.write_all(texts, forms, &mut |_, _| ());
            &*forms
        });
        let changed = (0..batch.len()).filter(|&at| before[at] != after[at]);
        pages.extend(changed.map(|at| spellings.page_of(batch[at])));
    });
    pages.dedup();
    pages
}

/// A text stays whole if the rules would trim it differently after the cut: if it may be in quotes or
/// brackets, or may have white space before its `?`.
fn without_query(text: &[u8]) -> &[u8] {
    let (head, rest) = text.split_at(memchr::memchr3(b'?', b'"', b'<', text).unwrap_or(0));
    if rest.starts_with(b"?") && head.last().is_some_and(u8::is_ascii_graphic) {
        head
    } else {
        text
    }
}

/// Each of the most common path parameters, as a list of one name, with the pages that have it.
pub fn params(spellings: &Spellings) -> Vec<(Vec<String>, Vec<Page>)> {
    // Names are found under the plain rules, since an option could hide a parameter that matters.
    let (base, mut forms) = (spellings.rules.base.clone(), Texts::default());
    let chosen = spellings
        .all()
        .filter(|&spelling| base.is_some() || spellings.text(spelling).contains(&b';'));
    let plain = Rules::Page(PageRules { base: base.clone(), ..PageRules::default() });
    let mut canonicalizer = Canonicalizer::new(spellings.level, &plain);
    let mut pages_by_name = HashMap::<String, Vec<Page>>::new();
    spellings.for_each_batch(
        chosen,
        |text| text,
        |batch, texts| {
            canonicalizer.write_all(texts, &mut forms, &mut |_, _| ());
            for (&spelling, form) in batch.iter().zip(forms.iter()) {
                for name in path_pairs(form).filter_map(name_of) {
                    let (pages, page) =
                        (pages_by_name.entry(name).or_default(), spellings.page_of(spelling));
                    pages.extend((pages.last() != Some(&page)).then_some(page));
                }
            }
        },
    );
    let mut names: Vec<_> = pages_by_name.into_iter().collect();
    names.sort_unstable_by(|(a, ours), (b, theirs)| {
        (Reverse(ours.len()), a).cmp(&(Reverse(theirs.len()), b))
    });
    if names.len() > MAX_PARAMS {
        warn(format_args!(
            "of {} path parameters, only the {MAX_PARAMS} most common were tried",
            names.len()
        ));
    }
    names.into_iter().take(MAX_PARAMS).map(|(name, pages)| (vec![name], pages)).collect()
}
