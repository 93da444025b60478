//! The flags that decide which URLs count as one page.

use crate::cli::formats::{Content, Site};
use crate::cli::terminal::quoted;
use crate::{Base, PageRules, Rules};
use anyhow::{Result, anyhow, bail, ensure};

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
    /// Keep the case of the path, query and fragment, for sites that tell /aB from /Ab
    #[arg(long)]
    keep_case: bool,
    /// Keep the #fragment, for single-page apps
    #[arg(long)]
    keep_fragment: bool,
    /// Drop this query key; a final * matches any ending (repeatable)
    #[arg(long, value_name = "NAME")]
    strip_param: Vec<String>,
    /// Keep only this query key; a final * matches any ending (repeatable)
    #[arg(long, value_name = "NAME")]
    only_param: Vec<String>,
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

/// Not left to clap, whose message would show a password.
fn parse_url(option: &str, url: &str) -> Result<Base> {
    url.parse().map_err(|error| anyhow!("{option}: {error} in {}", quoted(url.as_bytes())))
}

impl RuleOptions {
    /// Whether a word such as `about` is a good URL under these rules.
    pub fn take_any_word(&self) -> bool {
        self.base.is_some() || self.rules == RulesName::Php
    }

    /// The rules, and what they make of an input's texts.
    pub fn checked(self) -> Result<(Rules, Content)> {
        let (site, rules) = (self.site.site()?, self.rules()?);
        Ok((rules.clone(), Content::Pages { site, rules }))
    }

    fn rules(self) -> Result<Rules> {
        let mut names = self.strip_param.iter().chain(&self.only_param);
        if let Some(list) = names.find(|name| name.contains(',')) {
            bail!("{} holds a comma; repeat the option for each key", quoted(list.as_bytes()));
        }
        let rules = PageRules {
            keep_case: self.keep_case,
            keep_fragment: self.keep_fragment,
            strip_params: self.strip_param,
            only_params: self.only_param,
            strip_query: self.strip_query,
            strip_tracking: self.strip_tracking,
            strip_www: self.strip_www,
            strip_trailing_slash: self.strip_trailing_slash,
            base: self.base.map(|base| parse_url("--base", &base)).transpose()?,
        };
        if self.rules == RulesName::Page {
            return Ok(Rules::Page(rules));
        }
        ensure!(
            rules == PageRules::default(),
            "--rules php is the PHP recipe exactly, and takes no other rule option"
        );
        Ok(Rules::Php)
    }
}
