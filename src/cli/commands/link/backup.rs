//! `pageid link backup` and `link restore`.

use std::path::PathBuf;

use anyhow::{Result, ensure};

use crate::cli::links::{self, LinkWriter, LinksError, staged_copy};
use crate::cli::options::Database;
use crate::cli::output::Status;
use crate::cli::terminal::file_name;

#[derive(clap::Args)]
pub struct Args {
    /// The backup
    file: PathBuf,
    #[command(flatten)]
    db: Database,
}

pub fn back_up(Args { file, db }: Args) -> Result<Status> {
    db.named(links::back_up(&db.path, &file)).map(|()| Status::Success)
}

pub fn restore(Args { file, db }: Args) -> Result<Status> {
    let (name, staged) = (file_name(&file), staged_copy(&file));
    // An empty file would pass for a database with no links.
    let is_empty = file.metadata().is_ok_and(|about| about.len() == 0);
    let is_unfit =
        matches!(staged, Err(LinksError::Missing | LinksError::NoDatabase | LinksError::Damaged));
    ensure!(
        !is_empty && !is_unfit,
        "{name}: it is missing, damaged or not a pageid links database, so nothing was restored"
    );
    let staged = Database { path: file }.named(staged)?;
    db.named(LinkWriter::restore(&db.path, &staged)).map(|()| Status::Success)
}
