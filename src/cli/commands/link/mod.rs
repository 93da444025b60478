//! `pageid link`: the list of its actions.

mod backup;
mod change;
mod import;
mod list;

use anyhow::Result;
use fearless_simd::Level;

use crate::cli::links::LinkStatus;
use crate::cli::output::Status;

#[derive(clap::Subcommand)]
#[command(defer = true)]
pub enum Action {
    /// Store a URL under a code that you choose
    #[command(before_help = "Example:\n  pageid link add summer-sale https://example.com/sale")]
    Add(change::AddArgs),
    /// Point a stored code at another URL
    #[command(before_help = "Example:\n  pageid link edit summer-sale https://example.com/autumn")]
    Edit(change::EditArgs),
    /// Take links down; their codes are never given out again
    #[command(before_help = "Example:\n  pageid link disable summer-sale")]
    Disable(change::StatusArgs),
    /// Put disabled links back
    #[command(before_help = "Example:\n  pageid link enable summer-sale")]
    Enable(change::StatusArgs),
    /// Print the links as CSV, in code order
    #[command(before_help = "Example:\n  pageid link list example.com/sale")]
    List(list::Args),
    /// Store a table's links under their own codes
    #[command(before_help = "Example:\n  pageid link import --code-column keyword yourls.csv")]
    Import(import::Args),
    /// Write a whole copy of the database to a new file, at any time
    #[command(before_help = "Example:\n  pageid link backup links-2027-01-04.db")]
    Backup(backup::Args),
    /// Replace all links with those of a backup, while they stay up
    #[command(before_help = "Example:\n  pageid link restore links-2027-01-04.db")]
    Restore(backup::Args),
}

pub fn run(action: Action, level: Level) -> Result<Status> {
    match action {
        Action::Add(args) => change::add(args, level),
        Action::Edit(args) => change::edit(args, level),
        Action::Disable(args) => change::set_status(args, LinkStatus::Disabled),
        Action::Enable(args) => change::set_status(args, LinkStatus::Active),
        Action::List(args) => list::run(args),
        Action::Import(args) => import::run(args, level),
        Action::Backup(args) => backup::back_up(args),
        Action::Restore(args) => backup::restore(args),
    }
}
