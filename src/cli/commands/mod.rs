//! The list of commands. Each has a file, with its flags and its `run`.

mod audit;
mod compare;
mod count;
mod expand;
mod explain;
mod generate;
mod hash;
mod id;
mod key;
mod link;
mod shard;
mod short;
mod suggest;
mod unique;
mod usage;

use anyhow::Result;
use fearless_simd::Level;

use super::options::NothingToRead;
use super::output::Status;

/// Give every web page a stable 64-bit ID
///
/// URLs that differ only in scheme, case, fragment or the order of parameters get the same ID.
#[derive(clap::Parser)]
#[command(
    version,
    args_conflicts_with_subcommands = true,
    max_term_width = 100,
    before_help = "Examples:\n  pageid 'https://example.com/a?y=2&x=1'\n  pageid -i urls.txt > ids.txt\n  pageid --column Address crawl.csv\n  pageid count --site https://example.com access.log",
    after_help = "Exit status: 0 if all is well, 1 if some line was bad, 2 for wrong usage or a failed read or write."
)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    id: id::Args,
}

/// Parses the process's arguments, and runs the command that they name.
pub fn run(level: Level) -> Result<Status> {
    let Cli { command, id } = usage::parse();
    match command.unwrap_or(Command::Id(id)).run(level) {
        Err(error) if error.is::<NothingToRead>() => usage::exit_with_short_help(),
        outcome => outcome,
    }
}

/// Makes the `Command` that clap parses, its `run`, and the groups that help shows, from one list.
macro_rules! commands {
    ($($group:literal: $($(#[$help:meta])* $name:ident($args:ty) => $run:path,)+)+) => {
        #[derive(clap::Subcommand)]
        // Building only the chosen subcommand's flags keeps start-up short.
        #[command(defer = true)]
        enum Command {
            $($($(#[$help])* $name($args),)+)+
        }

        impl Command {
            fn run(self, level: Level) -> Result<Status> {
                match self {
                    $($(Self::$name(args) => $run(args, level),)+)+
                }
            }
        }

        const GROUPS: &[(&str, &[&str])] = &[$(($group, &[$(stringify!($name)),+])),+];
    };
}

commands! {
    "Page IDs":
    /// Print the page ID of each URL (the default)
    #[command(before_help = "Examples:\n  pageid id -f hex -- \"$url\"\n  pageid id --strip-tracking -w -i urls.txt")]
    Id(id::Args) => id::run,
    /// Print the canonical form of each URL, which is the text that its ID is the hash of
    #[command(before_help = "Example:\n  pageid canon 'HTTP://Example.com/A?y=2&x=1#top'")]
    Canon(id::Args) => id::run_canon,
    /// Show what the rules do to a URL, or why two URLs are or are not one page
    ///
    /// With two URLs, the exit status is 0 if they are one page and 1 if they are not.
    #[command(before_help = "Example:\n  pageid explain example.com/a www.example.com/a/")]
    Explain(explain::Args) => explain::run,
    /// Show which rule options would change the number of pages in a list, and by how much
    ///
    /// It changes nothing and decides nothing. Every distinct URL is held in memory.
    #[command(before_help = "Examples:\n  pageid suggest urls.txt\n  pageid suggest --column Address --check 'Canonical Link' crawl.csv\n  pageid suggest --site https://example.com --where status=200 --check bytes access.log")]
    Suggest(suggest::Args) => suggest::run,

    "Counting and comparing pages":
    /// Print the first record of each page, as it was written
    ///
    /// Pages are told apart by all 128 bits of the MD5. Memory grows by 35 to 40 bytes a page.
    #[command(before_help = "Examples:\n  pageid unique --strip-tracking urls.txt\n  pageid unique --exclude crawled.txt found.txt")]
    Unique(unique::Args) => unique::run,
    /// Print how many records each page has, most first
    ///
    /// Memory grows by each page's canonical form, and by up to 64 bytes more.
    #[command(before_help = "Examples:\n  pageid count --repeated --spellings urls.txt\n  pageid count --site https://example.com access.log\n  pageid count --column Page --sum Views --site https://example.com analytics.csv")]
    Count(count::Args) => count::run,
    /// Print a CSV of every page in some files, with its count in each
    ///
    /// A file that has none of the --column names is read as a list.
    #[command(before_help = "Example:\n  pageid compare --missing --column Address sitemap.xml crawl.csv")]
    Compare(compare::Args) => compare::run,
    /// Print a list's totals: lines, bad lines, pages, duplicates and ID collisions
    ///
    /// The exit status is 1 if two pages share an ID. Memory grows by 35 to 40 bytes a page.
    #[command(before_help = "Example:\n  pageid audit urls.txt.gz")]
    Audit(audit::Args) => audit::run,

    "Short links":
    /// Print a base62 short code for each URL, and optionally store it
    ///
    /// Two different URLs never get one code, in one run or one database. Without --db, every
    /// distinct URL is held in memory.
    #[command(before_help = "Example:\n  pageid short --db links.db --prefix https://go.example.com/ https://example.com/a")]
    Short(short::Args) => short::run,
    /// Look up short codes (not page IDs) in a links database, and print their URLs
    #[command(before_help = "Example:\n  pageid expand --db links.db qGhK3")]
    Expand(expand::Args) => expand::run,
    /// Choose, correct, list, import and take down links
    #[command(
        subcommand,
        before_help = "Example:\n  pageid link add --db links.db summer-sale https://example.com/sale"
    )]
    Link(link::Action) => link::run,

    "Shards":
    /// Print a hash of each text as it is, with no URL rules
    #[command(before_help = "Example:\n  pageid hash --algo redis-slot '{user1000}.following'")]
    Hash(hash::Args) => hash::run,
    /// Print the Redis node that owns each key on a Jedis ring
    #[command(before_help = "Example:\n  pageid shard --nodes 'a,b*2,c' user:1000")]
    Shard(shard::Args) => shard::run,

    "Database keys":
    /// Make primary keys that spread evenly
    #[command(subcommand, before_help = "Example:\n  seq 1000 | pageid key reverse")]
    Key(key::Kind) => key::run,

    "This program":
    /// Print a completion script for a shell
    #[command(before_help = "Example:\n  pageid completions bash > ~/.local/share/bash-completion/completions/pageid")]
    Completions(generate::CompletionArgs) => generate::completions,
    /// Print the man page
    #[command(before_help = "Example:\n  pageid man | man -l -")]
    Man(generate::ManArgs) => generate::man,
}
