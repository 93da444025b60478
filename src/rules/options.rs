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
    /// Resolve each text against this URL, as a browser resolves a link.
    pub base: Option<super::Base>,
    /// The whole rules for each host that a rules file names, and for its subdomains.
    pub(crate) hosts: Arc<BTreeMap<String, PageRules>>,
}
