//! The options, made ready for the writer, and which of them apply to a host.

use std::sync::{Arc, OnceLock};

use fearless_simd::{Level, Simd};
use hashbrown::HashMap;

use super::domains::Domains;
use super::head::Head;
use super::host::write_host;
use super::query::KeyFilter;
use crate::bytes::{Buffer, Span};
use crate::rules::PageRules;
use crate::rules::spelling::Spellings;

/// How to write the URLs of some hosts.
pub struct Style {
    pub spellings: &'static Spellings,
    pub keep_fragment: bool,
    pub keep_routes: bool,
    pub strip_query: bool,
    pub strip_www: bool,
    pub strip_trailing_slash: bool,
    /// Each as `name=`, spelled as in a path.
    pub path_params: Vec<Vec<u8>>,
    pub filter: Option<KeyFilter>,
    pub keep_case: bool,
}

impl Style {
    fn new(rules: &PageRules) -> Self {
        let spellings = Spellings::of(rules.keep_case);
        let spelled = |name: &String| {
            let mut spelled = Buffer::default();
            spellings.path.write_decoded(name.as_bytes(), &mut spelled);
            [&spelled, &b"="[..]].concat()
        };
        Self {
            spellings,
            keep_fragment: rules.keep_fragment,
            keep_routes: rules.keep_routes,
            strip_query: rules.strip_query,
            strip_www: rules.strip_www,
            strip_trailing_slash: rules.strip_trailing_slash,
            path_params: rules.strip_path_params.iter().map(spelled).collect(),
            filter: KeyFilter::new(rules),
            keep_case: rules.keep_case,
        }
    }

    /// Whether it can change a URL that is just a host and a path, with no `;`.
    pub fn touches_plain_urls(&self) -> bool {
        self.keep_case || self.strip_www || self.strip_trailing_slash
    }
}

pub struct Styles {
    pub default: Style,
    /// Each host that has a table, and the index of its style.
    pub hosts: Option<Domains>,
    /// Hosts with equal rules share a style, which is made when the first of them is met.
    others: Vec<(PageRules, OnceLock<Box<Style>>)>,
}

impl Styles {
    pub fn new(level: Level, rules: &PageRules) -> Arc<Self> {
        let (mut others, mut indices) = (Vec::new(), HashMap::new());
        let index_of = |rules| {
            *indices.entry(rules).or_insert_with(|| {
                others.push((PageRules::clone(rules), OnceLock::new()));
                others.len() as u32 - 1
            })
        };
        let listed: Vec<_> = rules.hosts.values().map(index_of).collect();
        let hosts = (!listed.is_empty())
            .then(|| Domains::new(level, &rules.hosts.keys().collect(), &listed));
        Arc::new(Self { default: Style::new(rules), hosts, others })
    }

    /// The style of a form, of which the host at least is written. `label_ends` is as for
    /// [`Domains::may_have`].
    #[inline(always)]
    pub fn of<S: Simd>(&self, simd: S, form: Span, label_ends: u64) -> &Style {
        match &self.hosts {
            Some(hosts) if hosts.may_have(form.load(0), label_ends) => {
                self.at(hosts.get(simd, form))
            }
            _ => &self.default,
        }
    }

    #[inline(always)]
    fn at(&self, index: Option<u32>) -> &Style {
        let Some(index) = index else { return &self.default };
        let (rules, style) = &self.others[index as usize];
        style.get_or_init(|| Box::new(Style::new(rules)))
    }
}

/// Leading `www.` labels go, as long as two labels remain. The host must be in lower case.
#[inline(always)]
pub fn without_www(mut host: &[u8]) -> &[u8] {
    while let Some(rest) =
        host.strip_prefix(b"www.").filter(|rest| rest.iter().rev().any(|&byte| byte == b'.'))
    {
        host = rest;
    }
    host
}

/// The host that a rules file's table covers, as forms spell it.
pub fn table_host(name: &str) -> Option<String> {
    let ((head, tail), mut host) = (Head::cut_bare(name.as_bytes()), Buffer::default());
    let is_only_host = head.host.len() == name.len() && tail.is_empty();
    write_host(&Head { is_bare: false, ..head }, &mut host).ok().filter(|()| is_only_host)?;
    Some(String::from_utf8_lossy(without_www(&host)).into_owned())
}
