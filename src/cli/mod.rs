//! The command line: flags to checked settings, one file a subcommand, messages and exit status.

mod commands;
mod list;
mod options;
mod output;
mod progress;
mod report;

use std::env;
use std::ffi::OsStr;

use anyhow::Result;
use clap::error::{ContextKind, ErrorKind};
use clap::{CommandFactory, Parser, Subcommand};

use commands::{audit, expand, explain, generate, hash, id, key, shard, short, unique};
pub use output::warn;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Status {
    Success = 0,
    /// A bad line, two URLs that differ, or a collision.
    Flagged = 1,
    Failure = 2,
}

impl Status {
    fn flagged_if(condition: bool) -> Self {
        if condition { Self::Flagged } else { Self::Success }
    }
}

/// What the command does, then an example, then the reference.
const HELP_TEMPLATE: &str =
    "{about-with-newline}\n{before-help}{usage-heading} {usage}\n\n{all-args}{after-help}";

/// Give every web page a stable 64-bit ID
///
/// Reads URLs from the arguments, from files or from standard input, and prints one line for each.
/// Scheme, fragment, case and the order of parameters do not change an ID.
#[derive(Parser)]
#[command(
    version,
    args_conflicts_with_subcommands = true,
    max_term_width = 100,
    help_template = HELP_TEMPLATE,
    before_help = "Examples:\n  pageid 'https://example.com/a?y=2&x=1'\n  pageid -i urls.txt > ids.txt\n  pageid --column Address crawl.csv",
    after_help = "Exit status: 0 if all is well, 1 if some line was bad, 2 for wrong usage or a failed read or write."
)]
pub struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    id: id::Args,
}

#[derive(Subcommand)]
// Building only the chosen subcommand's flags keeps start-up short.
#[command(defer = true)]
enum Command {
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
    /// Print the first line of each page, as it was written
    ///
    /// Pages are told apart by all 128 bits of the MD5. Memory grows by up to about 60 bytes a page.
    #[command(
        before_help = "Examples:\n  pageid unique --strip-tracking urls.txt\n  pageid unique --exclude crawled.txt found.txt"
    )]
    Unique(unique::Args),
    /// Count a list's lines, bad lines, pages, duplicates and ID collisions
    ///
    /// The exit status is 1 if two pages share an ID. Memory grows by up to about 60 bytes a page.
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
    pub fn run(self) -> Result<Status> {
        match self.command.unwrap_or(Command::Id(self.id)) {
            Command::Id(args) => id::run(args),
            Command::Canon(args) => id::run_canon(args),
            Command::Explain(args) => explain::run(args),
            Command::Unique(args) => unique::run(args),
            Command::Audit(args) => audit::run(args),
            Command::Short(args) => short::run(args),
            Command::Expand(args) => expand::run(args),
            Command::Hash(args) => hash::run(args),
            Command::Shard(args) => shard::run(args),
            Command::Key(kind) => key::run(kind),
            Command::Completions(args) => generate::completions(args),
            Command::Man => generate::man(),
        }
    }
}

/// The definition of every flag and subcommand.
fn definition() -> clap::Command {
    fn with_template(command: clap::Command) -> clap::Command {
        command.help_template(HELP_TEMPLATE).mut_subcommands(with_template)
    }
    with_template(Cli::command())
}

/// Parses the process's arguments, or exits with help or a usage error.
pub fn parse() -> Cli {
    let cli: Cli = clap::FromArgMatches::from_arg_matches_mut(&mut definition().get_matches())
        .unwrap_or_else(|error| error.exit());
    if cli.command.is_none() {
        refuse_command_name(&cli.id);
    }
    cli
}

/// `pageid canno URL` and `pageid -w canon URL` would otherwise take the word for a URL.
fn refuse_command_name(args: &id::Args) {
    let is_word = |text: &&str| {
        text.len() > 1 && text.bytes().all(|byte| byte.is_ascii_lowercase()) && *text != "localhost"
    };
    let Some(word) = args.records.first_url().and_then(OsStr::to_str).filter(is_word) else {
        return;
    };
    let commands = Command::augment_subcommands(clap::Command::new("pageid"));
    if commands.find_subcommand(word).is_some() {
        let advice = format!(
            "options go after the command, as in `pageid {word} [OPTIONS]`; a URL goes after `--`\n"
        );
        clap::Error::raw(ErrorKind::InvalidSubcommand, advice).exit();
    }
    if !args.rules.take_any_word()
        && let Err(error) = commands.try_get_matches_from(["pageid", word])
        && error.get(ContextKind::SuggestedSubcommand).is_some()
    {
        error.exit();
    }
}

/// Shows the short help of the command that was run, for someone who gave it nothing to read.
fn exit_with_short_help() -> ! {
    definition().get_matches_from(env::args_os().chain(["-h".into()]));
    // After `--`, `-h` is an argument like any other.
    definition().get_matches_from(["pageid", "-h"]);
    unreachable!("clap exits after printing help")
}

#[cfg(test)]
mod tests {
    #[test]
    fn flag_definitions_are_consistent() {
        super::definition().debug_assert();
    }
}
