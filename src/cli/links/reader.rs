//! Reading links, with read access alone and without ever holding up a writer.
//!
//! While the files are changing, each read has a connection of its own, which shares SQLite's
//! locks. Otherwise one *snapshot* connection serves. It takes no lock and needs no other file, so a
//! read through it counts only if the files are the same afterwards.

use std::path::{Path, PathBuf};
use std::thread;
use std::time::{Duration, Instant};

use rusqlite::{Connection, OpenFlags, Row};

use super::files::{Files, Stamp};
use super::{LOCK_WAIT, LinksError, Result, as_text, in_key_order, schema};

const READ_ONLY: OpenFlags = OpenFlags::SQLITE_OPEN_READ_ONLY;
const LOCKLESS_VFS: &str = if cfg!(windows) { "vfs=win32-none" } else { "vfs=unix-none" };
/// Reads are kept this short, so that a writer can soon empty its log.
const ROWS_PER_READ: usize = 4096;
const RETRY_INTERVAL: Duration = Duration::from_millis(1);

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
    /// Fails only for a file that is missing or not ours. Other trouble may pass, and a redirect
    /// server does not restart a program that has exited.
    pub fn open(path: &Path) -> Result<Self> {
        schema::check(&Files::at(path)?)?;
        Ok(Self { path: path.to_owned(), snapshot: None })
    }

    /// Shows `found` the link of each code, by its index, until that returns false. A code may come
    /// more than once, and the last time counts.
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

    /// Has `add` make a piece of the links after `last`, in code order, until it returns false.
    /// `last` is then the last code that it saw, or `None` if there are no more.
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

    /// Runs `query` on one state of the database, perhaps after false starts. It is given the
    /// `SELECT` that makes links of any version.
    fn read<T>(
        &mut self,
        mut query: impl FnMut(&Connection, &str) -> rusqlite::Result<T>,
    ) -> Result<T> {
        let mut run = |connection: &Connection| {
            let _transaction = connection.unchecked_transaction()?;
            let links = match schema::version(connection)? {
                0 => "SELECT * FROM (SELECT '' AS code, '', 0 LIMIT 0)",
                1 => "SELECT code, url, 0 FROM links",
                _ => "SELECT code, url, disabled FROM links",
            };
            Ok(query(connection, links)?)
        };
        let start = Instant::now();
        loop {
            match self.try_read(&mut run) {
                Some(Err(LinksError::Locked)) | None if start.elapsed() < LOCK_WAIT => {
                    thread::sleep(RETRY_INTERVAL)
                }
                outcome => return outcome.unwrap_or(Err(LinksError::Locked)),
            }
        }
    }

    /// `None` if the files changed under a read that had no lock on them.
    fn try_read<T>(&mut self, run: &mut impl FnMut(&Connection) -> Result<T>) -> Option<Result<T>> {
        let files = match Files::at(&self.path) {
            Ok(files) => files,
            Err(error) => return Some(Err(error)),
        };
        let (stamp, identity) = (files.stamp(), files.identity());
        let mut read = || {
            if let Some((_, snapshot)) = self.snapshot.as_ref().filter(|(old, _)| *old == stamp) {
                return run(snapshot).map(|value| (value, false));
            }
            self.snapshot = None;
            if !schema::check(&files)? {
                // With write access, SQLite can roll back a write to format 1 that was cut short.
                return run(&sharing_locks(&files, OpenFlags::SQLITE_OPEN_READ_WRITE, "")?)
                    .map(|value| (value, true));
            }
            let is_log_stale = files.is_log_stale();
            if !stamp.has_settled()
                && !is_log_stale
                && files.has_log_and_index()
                && let Ok(value) = sharing_locks(&files, READ_ONLY, "readonly_shm=1")
                    .and_then(|shared| run(&shared))
            {
                return Ok((value, true));
            }
            let snapshot = snapshot(&files, !is_log_stale && files.log_len() > 0)?;
            let value = run(&snapshot)?;
            self.snapshot = stamp.has_settled().then(|| (stamp.clone(), snapshot));
            Ok((value, false))
        };
        match read() {
            Ok((value, true)) if files.identity() == identity => Some(Ok(value)),
            outcome => (files.stamp() == stamp).then(|| outcome.map(|(value, _)| value)),
        }
    }
}

fn sharing_locks(files: &Files, access: OpenFlags, parameters: &str) -> Result<Connection> {
    let connection = files.connect(access, parameters)?;
    // Waiting is left to the caller, who then looks at the files again.
    connection.busy_timeout(Duration::ZERO)?;
    Ok(connection)
}

fn snapshot(files: &Files, reads_log: bool) -> Result<Connection> {
    let connection =
        files.connect(READ_ONLY, if reads_log { LOCKLESS_VFS } else { "immutable=1" })?;
    // This makes SQLite index the log in its own memory.
    connection.pragma_update(None, "locking_mode", "EXCLUSIVE")?;
    Ok(connection)
}
