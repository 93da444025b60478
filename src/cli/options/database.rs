//! The flag of the commands that need a links database.

use std::path::PathBuf;

use anyhow::{Result, anyhow};

use crate::cli::links::LinksError;
use crate::cli::terminal::file_name;

#[derive(Clone, clap::Args)]
pub struct Database {
    /// The links database
    #[arg(long = "db", value_name = "FILE", env = "PAGEID_DB")]
    pub path: PathBuf,
}

impl Database {
    /// Puts the name of the file that is at fault in an error.
    pub fn named<T>(&self, outcome: Result<T, LinksError>) -> Result<T> {
        outcome.map_err(|error| {
            let path = if let LinksError::Beside(path, _) = &error { path } else { &self.path };
            anyhow!("{}: {error}", file_name(path))
        })
    }
}
