//! The flags that decide which URLs count as one page.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use crate::cli::engine::Decoded;
use crate::cli::formats::{Content, Request, Site};
use crate::cli::terminal::{file_name, quoted};
use crate::{Base, PageRules, Rules};
use anyhow::{Context, Result, anyhow, ensure};
use fearless_simd::Level;

const MAX_RULES_FILE_LEN: u64 = 16 << 20;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum RulesName {
    /// One ID for each page
    Page,
    /// Byte for byte the PHP recipe, for databases that hold its IDs; takes no other rule option
    Php,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Rules (each changes IDs)")]
pub struct RuleOptions {
    /// Which rules make the canonical form
    #[arg(long, value_enum, default_value = "page")]
    rules: RulesName,
    /// Take rule options from this TOML file, which may give some hosts their own; other rule
    /// options add to it
    #[arg(long, value_name = "FILE", conflicts_with = "rules")]
    rules_file: Option<PathBuf>,
    /// Keep the case of the path, query and fragment, for sites that tell /aB from /Ab
    #[arg(long)]
    keep_case: bool,
    /// Keep a fragment that starts with / or !, as the routes of single-page apps do
    #[arg(long)]
    keep_routes: bool,
    /// Keep every #fragment
    #[arg(long)]
    keep_fragment: bool,
    /// Drop this query key; a final * matches any ending (repeatable)
    #[arg(long, value_name = "NAME")]
    strip_param: Vec<String>,
    /// Keep only this query key; a final * matches any ending (repeatable)
    #[arg(long, value_name = "NAME")]
    only_param: Vec<String>,
    /// Drop ;NAME=value from the path, as for jsessionid (repeatable)
    #[arg(long, value_name = "NAME")]
    strip_path_param: Vec<String>,
    /// Drop the query
    #[arg(long)]
    strip_query: bool,
    /// Drop utm_*, fbclid, gclid and other tracking keys
    #[arg(long)]
    strip_tracking: bool,
    /// Drop www. from the start of the host
    #[arg(long)]
    strip_www: bool,
    /// Drop the slashes that end the path
    #[arg(long)]
    strip_trailing_slash: bool,
    /// Drop a last segment of index.html, index.php, default.aspx and the like
    #[arg(long)]
    strip_index: bool,
    /// Drop this extension, such as html, from the end of the path (repeatable)
    #[arg(long, value_name = "EXT")]
    strip_extension: Vec<String>,
    /// Resolve each text against this URL, as a browser resolves a link
    #[arg(long, value_name = "URL", conflicts_with = "site")]
    base: Option<String>,
    #[command(flatten)]
    site: SiteOption,
}

#[derive(clap::Args)]
pub struct SiteOption {
    /// Read a text that starts with / as a path on this site, as in logs and analytics exports
    #[arg(long, value_name = "URL", help_heading = "Input")]
    site: Option<String>,
}

impl SiteOption {
    pub fn site(&self) -> Result<Option<Site>> {
        self.site.as_ref().map(|url| Ok(Site::from(&parse_url("--site", url)?))).transpose()
    }
}

/// This is not left to clap, whose message would show a password.
fn parse_url(option: &str, url: &str) -> Result<Base> {
    url.parse().map_err(|error| anyhow!("{option}: {error} in {}", quoted(url.as_bytes())))
}

impl RuleOptions {
    /// Whether a word such as `about` is a good URL under these rules.
    pub fn take_any_word(&self) -> bool {
        self.base.is_some() || self.rules_file.is_some() || self.rules == RulesName::Php
    }

    /// The rules, and a request to read pages under them.
    pub fn checked(self, level: Level) -> Result<(Rules, Request)> {
        let (site, rules) = (self.site.site()?, self.rules()?);
        ensure!(
            site.is_none() || rules.base().is_none(),
            "--site cannot be used with a rules file that has a base"
        );
        Ok((rules.clone(), Request::new(level, Content::Pages(rules), site)))
    }

    fn rules(self) -> Result<Rules> {
        for name in self.strip_param.iter().chain(&self.only_param).chain(&self.strip_path_param) {
            let (stem, shown) = (name.strip_suffix('*').unwrap_or(name), quoted(name.as_bytes()));
            ensure!(!name.contains(','), "{shown} holds a comma; repeat the option for each key");
            ensure!(
                !stem.contains('*'),
                "{shown} holds a * that does not end it; only a final * matches any ending"
            );
        }
        for extension in &self.strip_extension {
            let shown = quoted(extension.as_bytes());
            ensure!(
                !extension.trim_start_matches('.').is_empty()
                    && !extension.contains([',', '*', '/']),
                "{shown} is no extension; give one such as html, and repeat the option for more"
            );
        }
        let given = PageRules {
            keep_case: self.keep_case,
            keep_fragment: self.keep_fragment,
            keep_routes: self.keep_routes,
            strip_path_params: self.strip_path_param,
            hosts: Default::default(),
            strip_params: self.strip_param,
            only_params: self.only_param,
            strip_query: self.strip_query,
            strip_tracking: self.strip_tracking,
            strip_www: self.strip_www,
            strip_trailing_slash: self.strip_trailing_slash,
            strip_index: self.strip_index,
            strip_extensions: self.strip_extension,
            base: self.base.map(|base| parse_url("--base", &base)).transpose()?,
        };
        let rules = match (&self.rules_file, self.rules) {
            (Some(path), _) => read_rules_file(path)?,
            (None, RulesName::Page) => Rules::default(),
            (None, RulesName::Php) => Rules::Php,
        };
        Ok(rules.with(Rules::Page(given))?)
    }
}

fn read_rules_file(path: &Path) -> Result<Rules> {
    let read = || -> io::Result<String> {
        let file = Decoded::new(Box::new(File::open(path)?), None)?.text;
        io::read_to_string(file.take(MAX_RULES_FILE_LEN + 1))
    };
    let (name, text) = (file_name(path), read().with_context(|| file_name(path))?);
    ensure!(text.len() as u64 <= MAX_RULES_FILE_LEN, "{name}: a rules file is at most 16 MiB");
    Rules::from_toml(&text).map_err(|error| anyhow!("{name}:{}: {}", error.line, error.cause))
}
