//! The options, made ready for the writer, and which of them apply to a host.

use std::sync::{Arc, OnceLock};

use fearless_simd::Simd;
use hashbrown::HashMap;

use super::head::Head;
use super::host::write_host;
use super::query::KeyFilter;
use crate::bytes::{Buffer, Span, WINDOW_LEN, low_bits};
use crate::rules::spelling::Spellings;
use crate::rules::{PageRules, cut_at};

/// Large enough that a few thousand hosts leave it sparse, and small enough to stay in cache.
const SIEVE_BITS: u32 = 17;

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
    fn touches_plain_urls(&self) -> bool {
        self.keep_case || self.strip_www || self.strip_trailing_slash
    }

    /// Whether it may give a plain URL another form than `form`, which the default rules gave it.
    #[inline(always)]
    pub fn may_change(&self, form: &[u8]) -> bool {
        self.keep_case
            || (self.strip_www && form.starts_with(b"www."))
            || (self.strip_trailing_slash && form.ends_with(b"/"))
    }
}

pub struct Styles {
    pub default: Style,
    /// A style is made when its host is first met, which keeps start-up short.
    by_host: HashMap<Vec<u8>, (PageRules, OnceLock<Style>)>,
    /// A bit for each of those hosts, or for its last three labels, which rules out most others.
    /// Empty if some host has only one label.
    sieve: Vec<u64>,
    touch_plain_urls: bool,
}

impl Styles {
    pub fn new(rules: &PageRules) -> Arc<Self> {
        let default = Style::new(rules);
        let mut sieve = Vec::new();
        if !rules.hosts.is_empty() && rules.hosts.keys().all(|host| host.contains('.')) {
            sieve.resize(1 << SIEVE_BITS >> 6, 0);
            for host in rules.hosts.keys() {
                let domain = host
                    .rmatch_indices('.')
                    .nth(2)
                    .map_or(host.as_str(), |(dot, _)| &host[dot + 1..]);
                let start =
                    std::array::from_fn(|at| domain.as_bytes().get(at).copied().unwrap_or(0));
                let bit = sieve_bit(start, domain.len());
                sieve[bit / 64] |= 1 << (bit % 64);
            }
        }
        let entry = |(host, rules): (&String, &PageRules)| {
            (host.clone().into_bytes(), (rules.clone(), OnceLock::new()))
        };
        let touch_plain_urls = default.touches_plain_urls() || !rules.hosts.is_empty();
        Arc::new(Self {
            default,
            by_host: rules.hosts.iter().map(entry).collect(),
            sieve,
            touch_plain_urls,
        })
    }

    pub fn touch_plain_urls(&self) -> bool {
        self.touch_plain_urls
    }

    /// The style of a form, of which the host at least is written. It must have no port yet.
    #[inline(always)]
    pub fn of<S: Simd>(&self, simd: S, form: Span) -> &Style {
        if self.by_host.is_empty() {
            return &self.default;
        }
        let window = form.window(simd, 0);
        let host_len = form.len().min(window.equal_to(b'/').trailing_zeros() as usize);
        if host_len == WINDOW_LEN {
            return self.look_up(cut_at(b'/', form.bytes()).0);
        }
        if !self.sieve.is_empty() {
            let dots = window.equal_to(b'.') & low_bits(host_len);
            let without_last = |dots: u64| dots & low_bits((dots | 1).ilog2() as usize);
            let is_set = |dots_before: u64| {
                let start = (u64::BITS - dots_before.leading_zeros()) as usize;
                let bit = sieve_bit(*form.load(start), host_len - start);
                self.sieve[bit / 64] >> (bit % 64) & 1
            };
            if is_set(without_last(dots)) | is_set(without_last(without_last(dots))) == 0 {
                return &self.default;
            }
        }
        self.look_up(&form.bytes()[..host_len])
    }

    /// The longest host that is this one or above it decides.
    fn look_up(&self, mut host: &[u8]) -> &Style {
        loop {
            host = without_www(host);
            if let Some((rules, style)) = self.by_host.get(host) {
                return style.get_or_init(|| Style::new(rules));
            }
            match host.iter().position(|&byte| byte == b'.') {
                Some(dot) => host = &host[dot + 1..],
                None => return &self.default,
            }
        }
    }
}

/// From the first bytes of a domain, whatever follows it, and its length.
#[inline(always)]
fn sieve_bit(start: [u8; 8], len: usize) -> usize {
    let word = (u64::from_le_bytes(start) & low_bits(8 * len)).wrapping_add(len as u64);
    (word.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (u64::BITS - SIEVE_BITS)) as usize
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
