//! The settings that decide which URLs count as one page.

use std::collections::BTreeMap;
use std::sync::Arc;

/// Which rules make the canonical form. Different rules give different IDs.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Rules {
    /// The page rules, which are the default.
    Page(PageRules),
    /// Byte for byte the PHP recipe that pageid replaces, accidents included.
    Php,
}

impl Default for Rules {
    fn default() -> Self {
        Self::Page(PageRules::default())
    }
}

impl Rules {
    /// These rules with the options of `added` too, as if those were written at the top of the rules
    /// file. Any tables for hosts in `added` are ignored.
    pub fn with(self, added: Self) -> Result<Self, RulesConflict> {
        match (self, added) {
            (Self::Page(mut rules), Self::Page(added)) => {
                rules.add(added);
                Ok(Self::Page(rules))
            }
            (Self::Php, other) | (other, Self::Php) => {
                let has_no_options = other == Self::Php || other == Self::default();
                has_no_options.then_some(Self::Php).ok_or(RulesConflict)
            }
        }
    }
}

/// The PHP rules were combined with an option.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the PHP rule set is the PHP recipe exactly, and takes no other rule option")]
#[non_exhaustive]
pub struct RulesConflict;

/// The options of the page rules. Start from `PageRules::default()`, which has them all off.
///
/// In rules from [`Rules::from_toml`], a host that has a table of its own is not affected by a later
/// change to any field but `base`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct PageRules {
    /// Keep the case of letters in the path, query and fragment.
    pub keep_case: bool,
    /// Keep a fragment that is not empty.
    pub keep_fragment: bool,
    /// Keep a fragment that starts with `/` or `!`, as the routes of single-page apps do.
    pub keep_routes: bool,
    /// Names to drop from the path, where they stand as `;name=value`. ASCII case is ignored.
    pub strip_path_params: Vec<String>,
    /// Query keys to drop. ASCII case is ignored, and a final `*` matches any ending.
    pub strip_params: Vec<String>,
    /// If there are any, the only query keys to keep, matched in the same way. Stripping wins.
    pub only_params: Vec<String>,
    /// Drop the query.
    pub strip_query: bool,
    /// Drop `utm_*`, `fbclid`, `gclid` and the rest of a frozen list of tracking keys.
    pub strip_tracking: bool,
    /// Drop leading `www.` labels while two labels remain.
    pub strip_www: bool,
    /// Drop the slashes that end the path.
    pub strip_trailing_slash: bool,
    /// Drop a last segment such as `index.html` or `default.aspx`, from a frozen list.
    pub strip_index: bool,
    /// Extensions, such as `html`, to drop from the end of the path. ASCII case is ignored.
    pub strip_extensions: Vec<String>,
    /// Resolve each text against this URL, as a browser resolves a link.
    pub base: Option<super::Base>,
    pub(crate) hosts: Option<Arc<HostTables>>,
}

/// The part of a rules file that gives hosts, and their subdomains, options of their own.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct HostTables {
    /// The options at the top of the file. No table holds a copy, since there may be 100,000 tables.
    pub top: PageRules,
    pub tables: Arc<BTreeMap<String, HostTable>>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct HostTable {
    pub own: PageRules,
    /// Whether the table sets each of [`OPTIONS`].
    pub is_set: [bool; OPTIONS.len()],
}

/// Where an option's value is kept.
#[derive(Clone, Copy)]
pub enum Setting {
    Flag(fn(&mut PageRules) -> &mut bool),
    Names(fn(&mut PageRules) -> &mut Vec<String>),
}

/// Each option under its name in a rules file, which is also its long flag. `explain` offers them
/// in this order, so those that change the least come first.
pub const OPTIONS: [(&str, Setting); 12] = [
    ("strip-www", Setting::Flag(|rules| &mut rules.strip_www)),
    ("strip-trailing-slash", Setting::Flag(|rules| &mut rules.strip_trailing_slash)),
    ("strip-index", Setting::Flag(|rules| &mut rules.strip_index)),
    ("strip-tracking", Setting::Flag(|rules| &mut rules.strip_tracking)),
    ("keep-case", Setting::Flag(|rules| &mut rules.keep_case)),
    ("keep-routes", Setting::Flag(|rules| &mut rules.keep_routes)),
    ("keep-fragment", Setting::Flag(|rules| &mut rules.keep_fragment)),
    ("strip-extension", Setting::Names(|rules| &mut rules.strip_extensions)),
    ("strip-param", Setting::Names(|rules| &mut rules.strip_params)),
    ("strip-path-param", Setting::Names(|rules| &mut rules.strip_path_params)),
    ("only-param", Setting::Names(|rules| &mut rules.only_params)),
    ("strip-query", Setting::Flag(|rules| &mut rules.strip_query)),
];

impl PageRules {
    /// The same flags, without the lists of names.
    pub(crate) fn flags(&self) -> Self {
        let (strip_path_params, strip_params, only_params, strip_extensions) = Default::default();
        let (base, hosts) = (None, None);
        Self {
            strip_path_params,
            strip_params,
            only_params,
            strip_extensions,
            base,
            hosts,
            ..*self
        }
    }

    /// See [`Rules::with`].
    pub(crate) fn add(&mut self, mut added: Self) {
        if let Some(hosts) = &mut self.hosts {
            Arc::make_mut(hosts).top.add(added.clone());
        }
        for (_, setting) in OPTIONS {
            match setting {
                Setting::Flag(flag) => *flag(self) |= *flag(&mut added),
                Setting::Names(names) => names(self).append(names(&mut added)),
            }
        }
        self.base = added.base.or(self.base.take());
    }
}

impl HostTable {
    /// The table's own options. A flag that it does not set is taken from `top`.
    pub fn with_flags_of(&self, top: &PageRules) -> PageRules {
        let (mut rules, mut top) = (self.own.clone(), top.flags());
        for (&(_, setting), is_set) in OPTIONS.iter().zip(self.is_set) {
            if let (Setting::Flag(flag), false) = (setting, is_set) {
                *flag(&mut rules) = *flag(&mut top);
            }
        }
        rules
    }

    pub fn sets(&self, name: &str) -> bool {
        OPTIONS.iter().zip(self.is_set).any(|(&(option, _), is_set)| is_set && option == name)
    }
}
