//! The list of commands. Each has a file, with its flags and its steps.

mod audit;
mod compare;
mod count;
mod expand;
mod explain;
mod generate;
mod hash;
pub mod id;
mod key;
mod link;
mod shard;
mod short;
mod unique;

use anyhow::Result;
use clap::{Parser, Subcommand};
use fearless_simd::Level;

use super::Status;

/// Give every web page a stable 64-bit ID
///
/// Reads URLs from the arguments, from files or from standard input, and prints one line for each.
/// Scheme, fragment, case and the order of parameters do not change an ID.
#[derive(Parser)]
#[command(
    version,
    args_conflicts_with_subcommands = true,
    max_term_width = 100,
    before_help = "Examples:\n  pageid 'https://example.com/a?y=2&x=1'\n  pageid -i urls.txt > ids.txt\n  pageid --column Address crawl.csv",
    after_help = "Exit status: 0 if all is well, 1 if some line was bad, 2 for wrong usage or a failed read or write."
)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub id: id::Args,
}

#[derive(Subcommand)]
// Building only the chosen subcommand's flags keeps start-up short.
#[command(defer = true)]
pub enum Command {
    /// Print the page ID of each URL (the default)
    #[command(
        before_help = "Examples:\n  pageid id -f hex -- \"$url\"\n  pageid id --strip-tracking -w -i urls.txt"
    )]
    Id(id::Args),
    /// Print the canonical form of each URL, which is the text that its ID is the hash of
    #[command(before_help = "Example:\n  pageid canon 'HTTP://Example.com/A?y=2&x=1#top'")]
    Canon(id::Args),
    /// Show what the rules do to a URL, or why two URLs are or are not one page
    ///
    /// With two URLs, the exit status is 0 if they are one page and 1 if they are not.
    #[command(before_help = "Example:\n  pageid explain example.com/a www.example.com/a/")]
    Explain(explain::Args),
    /// Print the first record of each page, as it was written
    ///
    /// Pages are told apart by all 128 bits of the MD5. Memory grows by 35 to 40 bytes a page.
    #[command(
        before_help = "Examples:\n  pageid unique --strip-tracking urls.txt\n  pageid unique --exclude crawled.txt found.txt"
    )]
    Unique(unique::Args),
    /// Print how many records each page has, most first
    ///
    /// Memory grows by each page's canonical form, and by up to 64 bytes more.
    #[command(
        before_help = "Examples:\n  pageid count --repeated --spellings urls.txt\n  pageid count --site https://example.com access.log\n  pageid count --column Page --sum Views --site https://example.com analytics.csv"
    )]
    Count(count::Args),
    /// Print a CSV of every page in some files, with its count in each
    ///
    /// A file that has none of the --column names is read as a list.
    #[command(
        before_help = "Example:\n  pageid compare --missing --column Address sitemap.xml crawl.csv"
    )]
    Compare(compare::Args),
    /// Count a list's lines, bad lines, pages, duplicates and ID collisions
    ///
    /// The exit status is 1 if two pages share an ID. Memory grows by 35 to 40 bytes a page.
    #[command(before_help = "Example:\n  pageid audit urls.txt.gz")]
    Audit(audit::Args),
    /// Print a base62 short code for each URL, and optionally store it
    ///
    /// Two different URLs never get one code, in one run or one database. Without --db, every
    /// distinct URL is held in memory.
    #[command(
        before_help = "Example:\n  pageid short --db links.db --prefix https://go.example.com/ https://example.com/a"
    )]
    Short(short::Args),
    /// Print the URL behind each stored short code
    #[command(before_help = "Example:\n  pageid expand --db links.db qGhK3")]
    Expand(expand::Args),
    /// Choose, correct, list, import and take down links
    #[command(
        subcommand,
        before_help = "Example:\n  pageid link add --db links.db summer-sale https://example.com/sale"
    )]
    Link(link::Action),
    /// Print a hash of each text as it is, with no URL rules
    #[command(before_help = "Example:\n  pageid hash --algo redis-slot '{user1000}.following'")]
    Hash(hash::Args),
    /// Print the Redis node that owns each key on a Jedis ring
    #[command(before_help = "Example:\n  pageid shard --nodes 'a,b*2,c' user:1000")]
    Shard(shard::Args),
    /// Make primary keys that spread evenly
    #[command(subcommand, before_help = "Example:\n  seq 1000 | pageid key reverse")]
    Key(key::Kind),
    /// Print a completion script for a shell
    #[command(
        before_help = "Example:\n  pageid completions bash > ~/.local/share/bash-completion/completions/pageid"
    )]
    Completions(generate::CompletionArgs),
    /// Print the man page
    #[command(before_help = "Example:\n  pageid man | man -l -")]
    Man,
}

impl Cli {
    pub fn run(self, level: Level) -> Result<Status> {
        match self.command.unwrap_or(Command::Id(self.id)) {
            Command::Id(args) => id::run(args, level),
            Command::Canon(args) => id::run_canon(args, level),
            Command::Explain(args) => explain::run(args, level),
            Command::Unique(args) => unique::run(args, level),
            Command::Count(args) => count::run(args, level),
            Command::Compare(args) => compare::run(args, level),
            Command::Audit(args) => audit::run(args, level),
            Command::Short(args) => short::run(args, level),
            Command::Expand(args) => expand::run(args, level),
            Command::Link(action) => link::run(action, level),
            Command::Hash(args) => hash::run(args, level),
            Command::Shard(args) => shard::run(args, level),
            Command::Key(kind) => key::run(kind, level),
            Command::Completions(args) => generate::completions(args),
            Command::Man => generate::man(),
        }
    }
}
