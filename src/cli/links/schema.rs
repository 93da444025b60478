//! The database's format: telling it from other files, and bringing it up to date.

use rusqlite::{Connection, OpenFlags};

use super::files::Files;
use super::store::list_other_codes;
use super::{LinksError, Result};

pub const APPLICATION_ID: i32 = i32::from_be_bytes(*b"pgid");
pub const VERSION: i32 = 2;

/// What turns each version into the next. Version 0 is an empty file.
const STEPS: [&str; VERSION as usize] = [
    "CREATE TABLE links (code TEXT PRIMARY KEY NOT NULL, url TEXT NOT NULL) WITHOUT ROWID",
    "ALTER TABLE links ADD COLUMN disabled INTEGER NOT NULL DEFAULT 0;
     CREATE TABLE other_codes (url_crc INTEGER NOT NULL, code TEXT NOT NULL, PRIMARY KEY (url_crc, code)) WITHOUT ROWID",
];

/// Refuses a file of another program or a newer release. This comes before SQLite opens it, since
/// SQLite might change it in order to recover it. Returns whether the file uses a log.
pub fn check(files: &Files) -> Result<bool> {
    let header = files.header()?;
    let number_at = |at: usize| header.get(at..)?.first_chunk().copied().map(i32::from_be_bytes);
    match (number_at(68), number_at(60)) {
        _ if header.is_empty() => {}
        _ if !header.starts_with(b"SQLite format 3\0") => return Err(LinksError::NoDatabase),
        (Some(APPLICATION_ID), Some(version)) if version > VERSION => {
            return Err(LinksError::Newer(version));
        }
        (Some(APPLICATION_ID), _) => {}
        (Some(0), Some(0)) => {
            let untouched = files.connect(OpenFlags::SQLITE_OPEN_READ_ONLY, "immutable=1")?;
            restored_version(&untouched)?
                .filter(|&version| version > 0)
                .ok_or(LinksError::Foreign)?;
        }
        _ => return Err(LinksError::Foreign),
    }
    Ok(header.get(18) == Some(&2))
}

pub fn version(connection: &Connection) -> Result<i32> {
    match connection.pragma_query_value(None, "user_version", |row| row.get(0))? {
        0 => restored_version(connection)?.ok_or(LinksError::Foreign),
        version @ 1..=VERSION => Ok(version),
        version => Err(LinksError::Newer(version)),
    }
}

/// A database rebuilt from a dump has no application ID or version, so it is known by its tables.
fn restored_version(connection: &Connection) -> Result<Option<i32>> {
    let tables = |connection: &Connection| {
        let sql = "SELECT group_concat(sql, ';' ORDER BY name) FROM sqlite_schema \
                   WHERE type = 'table' AND name NOT GLOB 'sqlite_*'";
        connection.query_row(sql, [], |row| row.get::<_, Option<String>>(0))
    };
    let (theirs, model) = (tables(connection)?, Connection::open_in_memory()?);
    for (version, step) in (0..).zip([""].iter().chain(&STEPS)) {
        model.execute_batch(step)?;
        if tables(&model)? == theirs {
            return Ok(Some(version));
        }
    }
    Ok(None)
}

/// Brings the format up to date. If the tables `may_disagree`, it also adds the rows that
/// `other_codes` lacks. It must run inside a transaction.
pub fn migrate(connection: &Connection, may_disagree: bool) -> Result<()> {
    let is_current =
        connection.pragma_query_value(None, "user_version", |row| row.get::<_, i32>(0))? == VERSION;
    if !is_current {
        STEPS[version(connection)? as usize..]
            .iter()
            .try_for_each(|step| connection.execute_batch(step))?;
        connection.pragma_update(None, "application_id", APPLICATION_ID)?;
        connection.pragma_update(None, "user_version", VERSION)?;
    }
    if may_disagree || !is_current {
        list_other_codes(connection)?;
    }
    Ok(())
}
