//! Copies of a whole database, through SQLite's own backup.

use std::io;
use std::path::Path;

use rusqlite::Connection;
use rusqlite::backup::{Backup, StepResult};

use super::files::{DATABASE, Files};
use super::{LinkReader, LinksError, Result, schema};

/// Copies in one step, which is one read of `from` and one transaction on `to`.
fn copy(from: &Connection, to: &mut Connection) -> Result<()> {
    match Backup::new(from, to)?.step(-1)? {
        StepResult::Done => Ok(()),
        _ => Err(LinksError::Locked),
    }
}

/// Replaces the contents of a database in WAL mode, where a backup cannot change the page size.
pub(super) fn copy_over(from: &Connection, to: &mut Connection) -> Result<()> {
    let page_size =
        |of: &Connection| of.pragma_query_value(None, "page_size", |row| row.get::<_, u32>(0));
    if page_size(from)? == page_size(to)? {
        return copy(from, to);
    }
    // SQLite resizes only the pages of a file that has a name.
    let file = tempfile::NamedTempFile::new()?;
    let mut resized = Connection::open(&file)?;
    copy(from, &mut resized)?;
    let wanted = page_size(to)?;
    resized.execute_batch(&format!(
        "PRAGMA journal_mode = OFF; PRAGMA page_size = {wanted}; VACUUM"
    ))?;
    copy(&resized, to)
}

/// A checked copy of the database at `path`, in a file that `open` gives.
fn checked_copy(path: &Path, open: impl Fn() -> Result<Connection>) -> Result<Connection> {
    let copied = LinkReader::new(path).read(|source, _| {
        let mut copied = open()?;
        copied.pragma_update(None, "journal_mode", "OFF")?;
        copy(source, &mut copied).map(|()| copied)
    })?;
    match copied.query_row("PRAGMA integrity_check(1)", [], |row| {
        Ok(row.get_ref(0)?.as_bytes()? == b"ok")
    })? {
        true => Ok(copied),
        false => Err(LinksError::Damaged),
    }
}

/// A database that SQLite keeps in a temporary file, and deletes when it is closed.
pub(super) fn scratch() -> Result<Connection> {
    Ok(Connection::open("")?)
}

/// A scratch copy of the database at `path`, brought up to date.
pub fn staged_copy(path: &Path) -> Result<Connection> {
    let mut staged = checked_copy(path, scratch)?;
    let transaction = staged.transaction()?;
    schema::migrate(&transaction, true)?;
    transaction.commit()?;
    Ok(staged)
}

/// Writes a copy that needs no other file. `target` appears only once it is whole.
pub fn back_up(path: &Path, target: &Path) -> Result<()> {
    let named = |error| LinksError::Beside(target.to_owned(), error);
    if target.symlink_metadata().is_ok() {
        return Err(named(io::Error::other("it exists, and a backup overwrites nothing")));
    }
    let folder = target.parent().filter(|folder| !folder.as_os_str().is_empty());
    let partial =
        tempfile::NamedTempFile::new_in(folder.unwrap_or(Path::new("."))).map_err(named)?;
    let copied = checked_copy(path, || {
        partial.as_file().set_len(0).map_err(named)?;
        Ok(Connection::open(partial.path())?)
    })?;
    copied.pragma_update(None, "journal_mode", "DELETE")?;
    drop(copied);
    if let Some(about) = Files::at(path)?.about(DATABASE) {
        partial.as_file().set_permissions(about.permissions()).map_err(named)?;
    }
    partial.as_file().sync_all().map_err(named)?;
    partial.persist_noclobber(target).map(drop).map_err(|failure| named(failure.error))
}
