//! Which options would change whether two URLs are one page. Each is found by trying it.

use std::collections::BTreeSet;
use std::sync::Arc;

use fearless_simd::Level;

use crate::cli::pages::{Addition, name_of, path_pairs, query_pairs};
use crate::rules::{Canonicalizer, OPTIONS, PageRules, Rules, Setting};

const MAX_NAMES: usize = 16;

#[derive(Clone)]
enum Change {
    With(Addition),
    Without(&'static str, Setting),
}

impl Change {
    fn apply(&self, rules: &mut PageRules) {
        match self {
            Self::With(addition) => return addition.apply(rules),
            Self::Without(_, Setting::Flag(flag)) => *flag(rules) = false,
            Self::Without(_, Setting::Names(names)) => names(rules).clear(),
        }
        if let Some(hosts) = rules.hosts.as_mut().map(Arc::make_mut) {
            self.apply(&mut hosts.top);
            Arc::make_mut(&mut hosts.tables)
                .values_mut()
                .for_each(|table| self.apply(&mut table.own));
        }
    }

    fn words(&self) -> String {
        match self {
            Self::With(addition) => format!("with {}", addition.typed()),
            Self::Without(option, _) => format!("without --{option}"),
        }
    }
}

/// One sentence that names those options. Both URLs must be good under `rules`.
pub fn advice(level: Level, rules: &Rules, urls: [&[u8]; 2]) -> String {
    let forms = |rules: &Rules| {
        let mut canonicalizer = Canonicalizer::new(level, rules);
        urls.map(|url| canonicalizer.canonical(url).map(<[u8]>::to_vec).ok())
    };
    let are_one = |rules: &Rules| match forms(rules) {
        [Some(first), Some(second)] => Some(first == second),
        _ => None,
    };
    let merges = are_one(rules) == Some(false);
    let outcome = if merges { "They would be one page" } else { "They would be different pages" };
    let ways = match rules {
        Rules::Php => Vec::from_iter(
            (are_one(&Rules::default()) == Some(merges)).then(|| "with --rules page".to_owned()),
        ),
        Rules::Page(page_rules) => {
            let works = |changes: &[Change]| {
                let mut changed = page_rules.clone();
                changes.iter().for_each(|change| change.apply(&mut changed));
                are_one(&Rules::Page(changed)) == Some(merges)
            };
            ways(candidates(merges, forms(rules).map(Option::unwrap_or_default)), works)
        }
    };
    match ways.as_slice() {
        [] => "No rule option changes that.".to_owned(),
        ways => format!("{outcome} {}.", ways.join(", or ")),
    }
}

/// Describes each change that works alone. If none does, it describes a set of changes that works
/// and from which none can be left out.
fn ways(mut changes: Vec<Change>, works: impl Fn(&[Change]) -> bool) -> Vec<String> {
    let alone: Vec<_> =
        changes.chunks(1).filter(|change| works(change)).map(|change| change[0].words()).collect();
    if !alone.is_empty() || !works(&changes) {
        return alone;
    }
    for index in (0..changes.len()).rev() {
        let spared = changes.remove(index);
        if !works(&changes) {
            changes.insert(index, spared);
        }
    }
    vec![changes.iter().map(Change::words).collect::<Vec<_>>().join(" and ")]
}

/// The changes worth trying. A `keep` option can only part two pages and any other can only join
/// them, and removing an option does the opposite.
fn candidates(merges: bool, forms: [Vec<u8>; 2]) -> Vec<Change> {
    let keys = differing_names(forms.each_ref().map(|form| query_pairs(form).collect()));
    let path_params = differing_names(forms.each_ref().map(|form| path_pairs(form).collect()));
    let joins = |option: &str| !option.starts_with("keep");
    let with_each = |added: Addition| match added.option {
        "strip-param" => keys.iter().map(|key| added.with(vec![key.clone()])).collect(),
        "strip-path-param" => {
            path_params.iter().map(|name| added.with(vec![name.clone()])).collect()
        }
        "only-param" => Vec::new(),
        _ => vec![added],
    };
    let added = Addition::all().filter(|added| joins(added.option) == merges).flat_map(with_each);
    let removed = OPTIONS.into_iter().filter(|(option, _)| joins(option) != merges);
    let removed = removed.map(|(option, setting)| Change::Without(option, setting));
    added.map(Change::With).chain(removed).collect()
}

/// The names of the `name=value` pairs that only one side has.
fn differing_names([ours, theirs]: [BTreeSet<&[u8]>; 2]) -> Vec<String> {
    let names: BTreeSet<_> =
        ours.symmetric_difference(&theirs).filter_map(|pair| name_of(pair)).collect();
    names.into_iter().take(MAX_NAMES).collect()
}
