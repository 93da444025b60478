//! Reading links, with read access alone and without ever holding up a writer.
//!
//! While the files are changing, each read has a connection of its own, which shares SQLite's
//! locks. Otherwise one *snapshot* connection serves. It takes no lock and needs no other file, so a
//! read through it counts only if the files are the same afterwards.

use std::path::{Path, PathBuf};

use rusqlite::{Connection, OpenFlags, Row};

use super::files::{DATABASE, Files, INDEX, LOG, Stamp};
use super::lock::Note;
use super::{LinksError, Result, as_text, in_key_order, patiently, schema};

const READ_ONLY: OpenFlags = OpenFlags::SQLITE_OPEN_READ_ONLY;
const LOCKLESS_VFS: &str = if cfg!(windows) { "vfs=win32-none" } else { "vfs=unix-none" };
/// Reads are kept this short, so that a writer can soon empty its log.
const ROWS_PER_READ: usize = 4096;

#[derive(Clone, Copy)]
pub struct Link<'a> {
    pub code: &'a [u8],
    pub url: &'a [u8],
    pub is_disabled: bool,
}

impl<'a> Link<'a> {
    fn of(row: &'a Row) -> rusqlite::Result<Self> {
        let bytes = |column| row.get_ref(column).and_then(|value| Ok(value.as_bytes()?));
        Ok(Self { code: bytes(0)?, url: bytes(1)?, is_disabled: row.get(2)? })
    }
}

pub struct LinkReader {
    path: PathBuf,
    snapshot: Option<(Stamp, Connection)>,
}

impl LinkReader {
    /// It opens nothing yet, since trouble with the files may pass.
    pub fn new(path: &Path) -> Self {
        Self { path: path.to_owned(), snapshot: None }
    }

    /// Fails if the links cannot be read just now.
    pub fn check(&mut self) -> Result<()> {
        self.read(|_, _| Ok(()))
    }

    /// Calls `found` with the index and link of each code, until it returns false. If a read is
    /// retried, a code comes again, and the last call counts.
    pub fn look_up(
        &mut self,
        codes: &[(usize, &[u8])],
        mut found: impl FnMut(usize, Option<Link>) -> bool,
    ) -> Result<bool> {
        for codes in in_key_order(codes, |(_, code)| code).chunks(ROWS_PER_READ) {
            let goes_on = self.read(|connection, links| {
                let mut select = connection.prepare_cached(&format!("{links} WHERE code = ?1"))?;
                for &&(index, code) in codes {
                    if !found(
                        index,
                        select.query([as_text(code)])?.next()?.map(Link::of).transpose()?,
                    ) {
                        return Ok(false);
                    }
                }
                Ok(true)
            })?;
            if !goes_on {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Reads the links after `last` in code order, and has `add` put each into a piece of output
    /// until it returns false. `last` is then the last code seen, or `None` if there are no more.
    pub fn list<P: Default>(
        &mut self,
        last: &mut Option<Vec<u8>>,
        add: impl Fn(Link, &mut P) -> bool,
    ) -> Result<P> {
        let after = last.take();
        let comparison = if after.is_some() { ">" } else { ">=" };
        self.read(|connection, links| {
            let mut select = connection
                .prepare_cached(&format!("{links} WHERE code {comparison} ?1 ORDER BY code"))?;
            let (mut rows, mut piece) =
                (select.query([as_text(after.as_deref().unwrap_or_default())])?, P::default());
            *last = None;
            for count in 1.. {
                let Some(link) = rows.next()?.map(Link::of).transpose()? else { break };
                if !add(link, &mut piece) || count == ROWS_PER_READ {
                    *last = Some(link.code.to_vec());
                    break;
                }
            }
            Ok(piece)
        })
    }

    /// Runs `query` on one consistent state of the database, and retries it if need be. `query` is
    /// given a `SELECT` of links that suits the database's format.
    pub(super) fn read<T>(
        &mut self,
        mut query: impl FnMut(&Connection, &str) -> Result<T>,
    ) -> Result<T> {
        let mut run = |connection: &Connection| {
            let _transaction = connection.unchecked_transaction()?;
            let links = match schema::version(connection)? {
                0 => "SELECT * FROM (SELECT '' AS code, '', 0 LIMIT 0)",
                1 => "SELECT code, url, 0 FROM links",
                _ => "SELECT code, url, disabled FROM links",
            };
            query(connection, links)
        };
        patiently(|| self.try_read(&Files::at(&self.path)?, &mut run))
    }

    /// If the files changed during the read, it fails as if they were locked, and so is tried
    /// again.
    fn try_read<T>(
        &mut self,
        files: &Files,
        run: &mut impl FnMut(&Connection) -> Result<T>,
    ) -> Result<T> {
        let (stamp, identity) = (files.stamp(), files.identity(DATABASE));
        let if_unchanged =
            |outcome| if files.stamp() == stamp { outcome } else { Err(LinksError::Locked) };
        if let Some((_, snapshot)) = self.snapshot.as_ref().filter(|(old, _)| *old == stamp) {
            return if_unchanged(run(snapshot));
        }
        self.snapshot = None;
        let (uses_log, has_log) = (schema::check(files)?, files.log_len() > 0);
        // SQLite would replay any log that it finds, even into a file whose header asks for none.
        let is_log_own = match uses_log.then(|| Note::read(files)) {
            Some(Ok(note)) => !note.is_log_stale(files),
            Some(Err(error)) if has_log => return Err(error),
            _ => false,
        };
        // Sharing locks needs the log and its index, which a reader must not create.
        let has_both = files.about(LOG).and(files.about(INDEX)).is_some();
        if (is_log_own && has_both && !stamp.has_settled()) || (!uses_log && !has_log) {
            // With write access, SQLite can roll back a write to format 1 that was cut short.
            let access = if uses_log { READ_ONLY } else { OpenFlags::SQLITE_OPEN_READ_WRITE };
            match files.connect(access, "readonly_shm=1").and_then(|shared| run(&shared)) {
                Ok(_) if files.identity(DATABASE) != identity => return Err(LinksError::Locked),
                Err(_) if uses_log => {}
                outcome => return outcome.or_else(|error| if_unchanged(Err(error))),
            }
        }
        if_unchanged(snapshot(files, is_log_own && has_log).and_then(|snapshot| {
            let value = run(&snapshot)?;
            self.snapshot = stamp.has_settled().then(|| (stamp.clone(), snapshot));
            Ok(value)
        }))
    }
}

fn snapshot(files: &Files, reads_log: bool) -> Result<Connection> {
    let connection =
        files.connect(READ_ONLY, if reads_log { LOCKLESS_VFS } else { "immutable=1" })?;
    // This makes SQLite index the log in its own memory.
    connection.pragma_update(None, "locking_mode", "EXCLUSIVE")?;
    Ok(connection)
}
