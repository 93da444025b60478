//! Writing in slices. Each is one short transaction, after which the log is emptied into the file.
//!
//! So the one file holds every link, a killed writer leaves only a short log for readers to go
//! through, and other writers get their turn. Each slice opens the file anew, and so follows a
//! replaced one.

use std::fs::{File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};
use std::thread;
use std::time::{Duration, Instant};

use rusqlite::{Connection, OpenFlags, TransactionBehavior};

use super::files::Files;
use super::{LOCK_WAIT, LinksError, Result, schema};
use crate::cli::engine::{signals, warn};

const MAX_SLICE_TIME: Duration = Duration::from_millis(150);
const MAX_SLICE_LOG_LEN: u64 = 16 << 20;
/// So many items are written between two looks at those limits.
const STEP_LEN: usize = 256;
const POLL_INTERVAL: Duration = Duration::from_micros(250);
/// How many such intervals emptying the log waits for readers. pageid's own need far fewer.
const MAX_POLLS_FOR_READERS: i32 = 800;

pub struct LinkWriter {
    path: PathBuf,
    /// Another program's open read kept the last slice in the log, so it is not waited for again.
    is_log_held: bool,
}

impl LinkWriter {
    pub fn create(path: &Path) -> Result<Self> {
        if matches!(Files::at(path), Err(LinksError::Missing)) {
            File::options().append(true).create(true).open(path)?;
        }
        Self::open(path)
    }

    /// Also brings the database up to date.
    pub fn open(path: &Path) -> Result<Self> {
        signals::watch();
        let mut writer = Self { path: path.to_owned(), is_log_held: false };
        writer.slice(|_, _| Ok(()))?;
        Ok(writer)
    }

    /// Says so if the one file is not a whole copy of the database.
    pub fn finish(mut self) -> Result<()> {
        if std::mem::take(&mut self.is_log_held) {
            self.slice(|_, _| Ok(()))?;
        }
        if self.is_log_held {
            let name = self.path.display();
            warn(format_args!(
                "{name}: another program has a read open, so recent links wait in {name}-wal; copy both for a backup"
            ));
        }
        Ok(())
    }

    /// Runs `job` again if the file was replaced in the middle of it. It must do no harm twice.
    pub(super) fn on_one_file<T>(
        &mut self,
        mut job: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<T> {
        loop {
            let identity = Files::at(&self.path)?.identity();
            let outcome = job(self);
            if Files::at(&self.path)?.identity() == identity {
                return outcome;
            }
        }
    }

    /// Has `write` go through `items`, a few at a time, in as many slices as that takes.
    pub(super) fn in_slices<T>(
        &mut self,
        items: &[T],
        mut write: impl FnMut(&Connection, &[T]) -> Result<()>,
    ) -> Result<()> {
        let mut steps = items.chunks(STEP_LEN);
        while steps.len() > 0 {
            self.slice(|connection, files| {
                let (start, log_len) = (Instant::now(), files.log_len());
                while start.elapsed() < MAX_SLICE_TIME
                    && files.log_len() < log_len + MAX_SLICE_LOG_LEN
                    && let Some(step) = steps.next()
                {
                    write(connection, step)?;
                }
                Ok(())
            })?;
            if steps.len() > 0 {
                // Long enough for a waiting writer to look.
                thread::sleep(8 * POLL_INTERVAL);
            }
        }
        Ok(())
    }

    pub(super) fn slice<T>(
        &mut self,
        write: impl FnOnce(&Connection, &Files) -> Result<T>,
    ) -> Result<T> {
        let files = Files::at(&self.path)?;
        schema::check(&files)?;
        let lock = files.open_lock()?;
        patiently(|| match lock.try_lock() {
            Err(TryLockError::WouldBlock) => Err(LinksError::Locked),
            outcome => Ok(outcome.map_err(io::Error::from)?),
        })?;
        let mut connection = patiently(|| connect(&files, &lock))?;
        connection.busy_timeout(LOCK_WAIT)?;
        let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
        schema::migrate(&transaction)?;
        let value = write(&transaction, &files)?;
        // A signal in between would leave links in the log alone.
        let _guard = signals::hold_off();
        transaction.commit()?;
        self.empty_log(&mut connection)?;
        Ok(value)
    }

    fn empty_log(&mut self, connection: &mut Connection) -> Result<()> {
        let wait = |polls| {
            thread::sleep(POLL_INTERVAL);
            polls < MAX_POLLS_FOR_READERS
        };
        connection.busy_handler((!self.is_log_held).then_some(wait))?;
        let is_behind = |row: &rusqlite::Row| Ok(row.get::<_, i64>(1)? != row.get::<_, i64>(2)?);
        self.is_log_held =
            connection.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], is_behind)?;
        Ok(())
    }
}

fn connect(files: &Files, lock: &File) -> Result<Connection> {
    let has_log = schema::check(files)?;
    if files.is_log_stale() {
        files.remove_log()?;
    }
    let connection = files.connect(OpenFlags::SQLITE_OPEN_READ_WRITE, "")?;
    // Waiting inside SQLite for the lock that the switch needs would keep new readers out.
    connection.busy_timeout(Duration::ZERO)?;
    connection.execute_batch(
        "PRAGMA synchronous = EXTRA; PRAGMA fullfsync = ON; PRAGMA wal_autocheckpoint = 0",
    )?;
    if !has_log {
        // Both change only the file's header. A journal, if left behind, would stop readers.
        let id = schema::APPLICATION_ID;
        connection.execute_batch(&format!(
            "PRAGMA journal_mode = MEMORY; PRAGMA application_id = {id}; PRAGMA journal_mode = WAL"
        ))?;
        let mode: String = connection.pragma_query_value(None, "journal_mode", |row| row.get(0))?;
        if mode != "wal" {
            return Err(io::Error::other("this file system cannot keep SQLite's log").into());
        }
    }
    // A first read makes SQLite create the log.
    schema::version(&connection)?;
    files.adopt_log(lock)?;
    Ok(connection)
}

fn patiently<T>(mut attempt: impl FnMut() -> Result<T>) -> Result<T> {
    let start = Instant::now();
    loop {
        match attempt() {
            Err(LinksError::Locked) if start.elapsed() < LOCK_WAIT => thread::sleep(POLL_INTERVAL),
            outcome => return outcome,
        }
    }
}
