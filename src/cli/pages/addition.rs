//! Adding one option to the rules, which is how `explain` and `suggest` find out what it does.

use percent_encoding::percent_decode;

use crate::cli::terminal::{escaped, shell_word};
use crate::rules::{OPTIONS, PageRules, Parts, Setting, cut_at};

/// The extensions that are worth trying on any site.
const EXTENSIONS: [&str; 3] = ["html", "htm", "php"];

/// One option. If it takes names, it is given once for each of `names`.
#[derive(Clone)]
pub struct Addition {
    pub option: &'static str,
    setting: Setting,
    names: Vec<String>,
}

impl Addition {
    /// Each flag and each usual extension, in the order of [`OPTIONS`]. The other options that take
    /// names come with none, for the caller to supply.
    pub fn all() -> impl Iterator<Item = Self> {
        OPTIONS.into_iter().flat_map(|(option, setting)| {
            let bare = Self { option, setting, names: Vec::new() };
            match option {
                "strip-extension" => EXTENSIONS.map(|name| bare.with(vec![name.into()])).into(),
                _ => vec![bare],
            }
        })
    }

    pub fn with(&self, names: Vec<String>) -> Self {
        Self { names, ..*self }
    }

    pub fn apply(&self, rules: &mut PageRules) {
        let mut added = PageRules::default();
        match self.setting {
            Setting::Flag(flag) => *flag(&mut added) = true,
            Setting::Names(names) => names(&mut added).clone_from(&self.names),
        }
        rules.add(added);
    }

    /// As it would be typed in a shell.
    pub fn typed(&self) -> String {
        let option = format!("--{}", self.option);
        // After a space, a name that starts with a dash would be taken for an option.
        let with = |name: &String| {
            format!("{option}{}{}", if name.starts_with('-') { '=' } else { ' ' }, shell_word(name))
        };
        let words: Vec<_> = self.names.iter().map(with).collect();
        if words.is_empty() { option } else { words.join(" ") }
    }
}

/// The `key=value` pairs of a canonical form.
pub fn query_pairs(form: &[u8]) -> impl Iterator<Item = &[u8]> {
    Parts::of_tail(form).query.into_iter().flat_map(|query| query.split(|&byte| byte == b'&'))
}

/// The `name=value` pairs that follow a `;` in the path of a canonical form.
pub fn path_pairs(form: &[u8]) -> impl Iterator<Item = &[u8]> {
    let pieces = Parts::of_tail(form).path.split(|&byte| byte == b';').skip(1);
    pieces.map(|rest| cut_at(b'/', rest).0).filter(|pair| pair.contains(&b'='))
}

/// The name that makes an option match `pair`. There is none if it could not be typed: the command
/// line gives a comma and a `*` other meanings, and a control character is not safe to paste.
pub fn name_of(pair: &[u8]) -> Option<String> {
    let name = percent_decode(cut_at(b'=', pair).0).decode_utf8().ok()?;
    (!name.contains([',', '*']) && escaped(name.as_bytes()) == name)
        .then(|| name.to_ascii_lowercase())
}
