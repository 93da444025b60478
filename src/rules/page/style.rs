//! The options, made ready for the writer, and which of them apply to a host.

use std::sync::{Arc, OnceLock};

use fearless_simd::{Level, Simd};
use hashbrown::HashMap;

use super::domains::Domains;
use super::ending::Endings;
use super::head::Head;
use super::host::write_host;
use super::query::KeyFilter;
use crate::bytes::{Buffer, Span};
use crate::rules::PageRules;
use crate::rules::options::HostTable;
use crate::rules::spelling::Spellings;

/// How to write the URLs of some hosts.
pub struct Style {
    pub spellings: &'static Spellings,
    pub keep_fragment: bool,
    pub keep_routes: bool,
    pub strip_query: bool,
    pub strip_www: bool,
    pub endings: Option<Endings>,
    /// Each as `name=`, spelled as in a path.
    pub path_params: Vec<Arc<[Vec<u8>]>>,
    pub filter: Option<KeyFilter>,
    pub keep_case: bool,
}

/// The options that name keys, path parameters and extensions, in a form that hosts can share.
#[derive(Clone, Default)]
struct Names {
    filter: KeyFilter,
    path_params: Vec<Arc<[Vec<u8>]>>,
    extensions: Vec<Arc<[Vec<u8>]>>,
}

impl Names {
    /// Adds the names in `rules`. If `sets_only` is true, its `only_params` replace the earlier
    /// ones.
    fn with(mut self, rules: &PageRules, sets_only: bool) -> Self {
        let spelled = |names: &[String], marked: fn(&[u8]) -> Vec<u8>| {
            let spell = |name: &String| {
                let mut spelled = Buffer::default();
                Spellings::of(false).path.write_decoded(name.as_bytes(), &mut spelled);
                marked(&spelled)
            };
            (!names.is_empty()).then(|| names.iter().map(spell).collect())
        };
        self.path_params.extend(spelled(&rules.strip_path_params, |name| [name, b"="].concat()));
        self.extensions.extend(spelled(&rules.strip_extensions, |name| {
            [b".", name.strip_prefix(b".").unwrap_or(name)].concat()
        }));
        self.filter.strip(&rules.strip_params);
        if sets_only {
            self.filter.keep_only(&rules.only_params);
        }
        self
    }
}

impl Style {
    fn new(rules: &PageRules, Names { mut filter, path_params, extensions }: Names) -> Self {
        let (slashes, index_pages) = (rules.strip_trailing_slash, rules.strip_index);
        if rules.strip_tracking {
            filter.strip_tracking();
        }
        Self {
            spellings: Spellings::of(rules.keep_case),
            keep_fragment: rules.keep_fragment,
            keep_routes: rules.keep_routes,
            strip_query: rules.strip_query,
            strip_www: rules.strip_www,
            endings: Some(Endings { slashes, index_pages, extensions }).filter(Endings::are_any),
            path_params,
            filter: (!filter.keeps_all()).then_some(filter),
            keep_case: rules.keep_case,
        }
    }

    /// Whether it can change a URL that is just a host and a path, with no `;`.
    pub fn touches_plain_urls(&self) -> bool {
        self.keep_case || self.strip_www || self.endings.is_some()
    }
}

pub struct Styles {
    pub default: Style,
    /// Each host that has a table, and the index of its style.
    pub hosts: Option<Domains>,
    /// Hosts with equal tables share a style, which is made when the first of them is met.
    others: Vec<(HostTable, OnceLock<Box<Style>>)>,
    /// The options at the top of the rules file, which each table starts from.
    top: (PageRules, Names),
}

impl Styles {
    pub fn new(level: Level, rules: &PageRules) -> Arc<Self> {
        let (mut others, mut indices, mut top) = (Vec::new(), HashMap::new(), Default::default());
        let hosts = rules.hosts.as_ref().map(|hosts| {
            let index_of = |table| {
                *indices.entry(table).or_insert_with(|| {
                    others.push((HostTable::clone(table), OnceLock::new()));
                    others.len() as u32 - 1
                })
            };
            let listed: Vec<_> = hosts.tables.values().map(index_of).collect();
            top = (hosts.top.flags(), Names::default().with(&hosts.top, true));
            Domains::new(level, &hosts.tables.keys().collect(), &listed)
        });
        let default = Style::new(rules, Names::default().with(rules, true));
        Arc::new(Self { default, hosts, others, top })
    }

    /// The style for a form, of which at least the host has been written. `label_ends` is as for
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
        let ((table, style), (flags, names)) = (&self.others[index as usize], &self.top);
        style.get_or_init(|| {
            let names = names.clone().with(&table.own, table.sets("only-param"));
            Box::new(Style::new(&table.with_flags_of(flags), names))
        })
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
