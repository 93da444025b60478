//! The links database: which URL holds which short code, in SQLite. `docs/short-links.md` has the
//! format.
//!
//! It uses a rollback journal, because a reader who cannot write to the folder cannot open an idle
//! database in WAL mode.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::time::Duration;

use rusqlite::types::ValueRef;
use rusqlite::{
    Connection, ErrorCode, OpenFlags, OptionalExtension, Statement, TransactionBehavior, ffi,
};

use crate::bytes::Buffer;
use crate::short::{Claim, CodeStore, ShortCode, settle_claims};

const APPLICATION_ID: i32 = i32::from_be_bytes(*b"pgid");
const FORMAT_VERSION: i32 = 1;
const SCHEMA: &str =
    "CREATE TABLE links (code TEXT PRIMARY KEY NOT NULL, url TEXT NOT NULL) WITHOUT ROWID";
const SELECT_URL: &str = "SELECT url FROM links WHERE code = ?1";
const INSERT_LINK: &str = "INSERT OR IGNORE INTO links (code, url) VALUES (?1, ?2)";
const LOCK_WAIT: Duration = Duration::from_secs(60);
const CACHE_KIB: i32 = 64 * 1024;

#[derive(Debug, thiserror::Error)]
pub enum LinksError {
    #[error("no such database (`pageid short --db` creates one)")]
    Missing,
    #[error("not a pageid links database, so it was left untouched")]
    Foreign,
    #[error(
        "its format is version {0}, and this pageid knows version {FORMAT_VERSION}; upgrade pageid"
    )]
    Newer(i32),
    #[error("a write was cut short; run `pageid expand` once as a user who can write the database")]
    NeedsRollback,
    #[error("{0}")]
    Sqlite(rusqlite::Error),
}

impl From<rusqlite::Error> for LinksError {
    fn from(error: rusqlite::Error) -> Self {
        match error.sqlite_error() {
            Some(cause) if cause.code == ErrorCode::NotADatabase => Self::Foreign,
            Some(cause) if cause.extended_code.get() == ffi::SQLITE_READONLY_ROLLBACK => {
                Self::NeedsRollback
            }
            _ => Self::Sqlite(error),
        }
    }
}

pub struct Links(Connection);

impl Links {
    /// Opens the database to add links, creating it if need be.
    pub fn open_to_write(path: &Path) -> Result<Self, LinksError> {
        let mut links = Self::open(path, OpenFlags::SQLITE_OPEN_CREATE)?;
        has_schema(&links.0)?;
        // EXTRA also syncs the folder; otherwise a power cut could bring back a deleted journal.
        links.0.pragma_update(None, "synchronous", "EXTRA")?;
        links.store(&[], &Buffer::default())?;
        Ok(links)
    }

    /// Opens the database to look up codes. It asks for write access only so that it can roll back
    /// a write that was cut short; SQLite settles for reading if that is all it may do.
    pub fn open_to_read(path: &Path) -> Result<Self, LinksError> {
        if path.try_exists().is_ok_and(|exists| !exists) {
            return Err(LinksError::Missing);
        }
        let links = Self::open(path, OpenFlags::empty())?;
        match has_schema(&links.0) {
            // These pass, and a redirect server does not restart a program that has exited.
            Err(LinksError::NeedsRollback) => Ok(links),
            Err(LinksError::Sqlite(error))
                if error.sqlite_error_code() == Some(ErrorCode::DatabaseBusy) =>
            {
                Ok(links)
            }
            result => result.map(|_| links),
        }
    }

    fn open(path: &Path, flags: OpenFlags) -> Result<Self, LinksError> {
        if is_foreign(path).unwrap_or(false) {
            return Err(LinksError::Foreign);
        }
        // A leading `./` stops SQLite from reading `:memory:` or `file:…` as anything but a file.
        let flags = flags | OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        let connection = Connection::open_with_flags(Path::new(".").join(path), flags)?;
        connection.busy_timeout(LOCK_WAIT)?;
        // It fails only where the next statement will too.
        connection.pragma_update(None, "cache_size", -CACHE_KIB).ok();
        Ok(Self(connection))
    }

    /// Settles `claims` in one durable transaction; see [`settle_claims`].
    pub fn store(
        &mut self,
        claims: &[Claim],
        urls: &Buffer,
    ) -> Result<Vec<(usize, Option<ShortCode>)>, LinksError> {
        let transaction = self.0.transaction_with_behavior(TransactionBehavior::Immediate)?;
        if !has_schema(&transaction)? {
            transaction.execute(SCHEMA, [])?;
            transaction.pragma_update(None, "application_id", APPLICATION_ID)?;
            transaction.pragma_update(None, "user_version", FORMAT_VERSION)?;
        }
        let mut statements = Statements {
            insert: transaction.prepare(INSERT_LINK)?,
            select: transaction.prepare(SELECT_URL)?,
        };
        let refused = settle_claims(&mut statements, claims, urls)?;
        drop(statements);
        transaction.commit()?;
        Ok(refused)
    }

    /// Passes the URL of each code, if it has one, to `found`, under one lock.
    pub fn look_up(
        &mut self,
        codes: &[(usize, &[u8])],
        mut found: impl FnMut(usize, &[u8]),
    ) -> Result<(), LinksError> {
        let transaction = self.0.transaction()?;
        if has_schema(&transaction)? {
            let mut select = transaction.prepare_cached(SELECT_URL)?;
            for &(index, code) in in_key_order(codes, |(_, code)| code) {
                with_url(&mut select, code, |url| found(index, url))?;
            }
        }
        Ok(())
    }
}

/// Asked before SQLite opens the file, since SQLite would recover another program's database, and
/// would take a file of one byte for an empty one.
fn is_foreign(path: &Path) -> io::Result<bool> {
    const APPLICATION_ID_END: usize = 72;
    let mut header = Vec::new();
    File::open(path)?.take(APPLICATION_ID_END as u64).read_to_end(&mut header)?;
    Ok(!header.is_empty()
        && header.get(APPLICATION_ID_END - 4..) != Some(&APPLICATION_ID.to_be_bytes()))
}

/// False for a database that is still empty, and an error for one that is not ours to use.
fn has_schema(connection: &Connection) -> Result<bool, LinksError> {
    let mut identify = connection.prepare_cached(
        "SELECT application_id, user_version, EXISTS (SELECT 1 FROM sqlite_schema) \
         FROM pragma_application_id, pragma_user_version",
    )?;
    match identify.query_row([], |row| row.try_into())? {
        (0, 0, false) => Ok(false),
        (APPLICATION_ID, FORMAT_VERSION, _) => Ok(true),
        (APPLICATION_ID, version, _) if version > FORMAT_VERSION => Err(LinksError::Newer(version)),
        _ => Err(LinksError::Foreign),
    }
}

struct Statements<'a> {
    insert: Statement<'a>,
    select: Statement<'a>,
}

impl CodeStore for Statements<'_> {
    type Error = rusqlite::Error;

    fn grant(&mut self, claims: &[Claim], urls: &Buffer) -> rusqlite::Result<Vec<Claim>> {
        let mut refused = Vec::new();
        for claim in in_key_order(claims, |claim| claim.code.as_bytes()) {
            let (code, link) = (claim.code.as_bytes(), urls.at(claim.link));
            let is_new = self.insert.execute([as_text(code), as_text(link)])? == 1;
            if !is_new && with_url(&mut self.select, code, |url| url == link)? != Some(true) {
                refused.push(*claim);
            }
        }
        Ok(refused)
    }
}

/// In this order, each page of the table is visited once. Equal codes keep theirs.
fn in_key_order<T>(items: &[T], code_of: impl Fn(&T) -> &[u8]) -> impl Iterator<Item = &T> {
    let rank = |code: &[u8]| {
        u64::from_be_bytes(std::array::from_fn(|at| code.get(at).copied().unwrap_or(0)))
    };
    let mut order: Vec<_> = items.iter().map(|item| rank(code_of(item))).zip(0..).collect();
    order.sort_unstable();
    order.into_iter().map(|(_, index): (u64, usize)| &items[index])
}

fn with_url<T>(
    select: &mut Statement,
    code: &[u8],
    read: impl FnOnce(&[u8]) -> T,
) -> rusqlite::Result<Option<T>> {
    select.query_row([as_text(code)], |row| Ok(read(row.get_ref(0)?.as_bytes()?))).optional()
}

fn as_text(bytes: &[u8]) -> ValueRef<'_> {
    ValueRef::Text(bytes)
}
