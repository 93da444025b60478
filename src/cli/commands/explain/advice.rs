//! Which options would change whether two URLs are one page. Each is found by trying it.

use std::collections::BTreeSet;
use std::sync::Arc;

use fearless_simd::Level;
use percent_encoding::percent_decode;

use crate::cli::terminal::escaped;
use crate::rules::{Canonicalizer, OPTIONS, PageRules, Rules, Setting, cut_at};

const MAX_NAMES: usize = 16;

type Flag = fn(&mut PageRules) -> &mut bool;
type Names = fn(&mut PageRules) -> &mut Vec<String>;

#[derive(Clone)]
enum Change {
    Set(&'static str, Flag, bool),
    Add((&'static str, Names), String),
    Clear((&'static str, Names)),
}

impl Change {
    fn apply(&self, rules: &mut PageRules) {
        match self {
            Self::Set(_, flag, value) => *flag(rules) = *value,
            Self::Add((_, names), name) => names(rules).push(name.clone()),
            Self::Clear((_, names)) => names(rules).clear(),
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
            Self::Set(option, _, true) => format!("with --{option}"),
            Self::Add((option, _), name) => format!("with --{option} {}", escaped(name.as_bytes())),
            Self::Set(option, _, false) | Self::Clear((option, _)) => format!("without --{option}"),
        }
    }
}

/// One sentence. Both URLs must be good under `rules`.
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

/// Each change that works alone or, failing that, a set with none to spare.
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

fn candidates(merges: bool, forms: [Vec<u8>; 2]) -> Vec<Change> {
    let pages = forms.each_ref().map(|form| cut_at(b'?', cut_at(b'#', form).0));
    let pairs =
        pages.map(|(_, query)| query.unwrap_or_default().split(|&byte| byte == b'&').collect());
    let parameters = pages.map(|(path, _)| {
        path.split(|&byte| byte == b';').skip(1).map(|rest| cut_at(b'/', rest).0).collect()
    });
    let changes = |&(option, setting): &(&'static str, Setting)| match setting {
        Setting::Flag(flag) => {
            vec![Change::Set(option, flag, option.starts_with("strip") == merges)]
        }
        Setting::Names(names) if !merges => vec![Change::Clear((option, names))],
        Setting::Names(names) => {
            let sides = match option {
                "strip-param" => &pairs,
                "strip-path-param" => &parameters,
                _ => return Vec::new(),
            };
            differing_names(sides).map(|name| Change::Add((option, names), name)).collect()
        }
    };
    OPTIONS.iter().flat_map(changes).collect()
}

/// The names of the `name=value` pairs that only one side has.
fn differing_names([ours, theirs]: &[BTreeSet<&[u8]>; 2]) -> impl Iterator<Item = String> + use<> {
    let pairs = ours.symmetric_difference(theirs).filter(|pair| !pair.is_empty());
    let names =
        pairs.map(|pair| percent_decode(cut_at(b'=', pair).0).decode_utf8_lossy().into_owned());
    names.collect::<BTreeSet<_>>().into_iter().take(MAX_NAMES)
}
