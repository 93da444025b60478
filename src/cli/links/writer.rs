//! Writing in slices. Each is one short transaction, after which the log is emptied into the file.
//!
//! As a result, the database file alone holds every link, a killed writer leaves only a short log,
//! and other writers get their turn. Each slice opens the file anew, so it notices if the file was
//! replaced.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::thread;
use std::time::{Duration, Instant};

use rusqlite::{Connection, OpenFlags, TransactionBehavior};

use super::copy::{copy_over, scratch, staged_copy};
use super::files::{DATABASE, Files, LOCK};
use super::lock::Lock;
use super::{LOCK_WAIT, LinksError, POLL_INTERVAL, Result, patiently, schema};
use crate::cli::engine::{signals, warn};
use crate::cli::terminal::file_name;

const MAX_SLICE_TIME: Duration = Duration::from_millis(150);
const MAX_SLICE_LOG_LEN: u64 = 16 << 20;
/// How many items are written before those limits are checked again.
const STEP_LEN: usize = 256;
/// How many poll intervals emptying the log waits for readers. pageid's own need far fewer.
const MAX_POLLS_FOR_READERS: i32 = 800;

pub struct LinkWriter {
    path: PathBuf,
    /// In a dry run, a copy of the database that takes all the writes.
    stand_in: Option<Connection>,
    /// Whether another program stopped the log from being emptied. If so, later slices do not wait
    /// for it.
    is_log_held: bool,
}

impl LinkWriter {
    fn at(path: &Path) -> Self {
        signals::watch();
        Self { path: path.to_owned(), stand_in: None, is_log_held: false }
    }

    /// Also brings the database up to date.
    pub fn open(path: &Path) -> Result<Self> {
        let mut writer = Self::at(path);
        writer.slice(|_| Ok(())).map(|()| writer)
    }

    pub fn create(path: &Path) -> Result<Self> {
        create_if_missing(path)?;
        Self::open(path)
    }

    /// A writer that behaves as one from [`Self::create`] does, but changes no file.
    pub fn dry_run(path: &Path) -> Result<Self> {
        let stand_in = match staged_copy(path) {
            Err(LinksError::Missing) => scratch(),
            staged => staged,
        };
        Ok(Self { stand_in: Some(stand_in?), ..Self::at(path) })
    }

    /// Replaces all links with those of `staged` in one transaction, in the same file.
    pub fn restore(path: &Path, staged: &Connection) -> Result<()> {
        create_if_missing(path)?;
        let (mut writer, files) = (Self::at(path), Files::at(path)?);
        // A file with no valid header is replaced only if our lock file beside it shows that it was
        // ours.
        let is_wreck = |error: &LinksError| match error {
            LinksError::NoDatabase => files.about(LOCK).is_some(),
            error => matches!(error, LinksError::Damaged),
        };
        schema::check(&files)
            .map(drop)
            .or_else(|error| if is_wreck(&error) { Ok(()) } else { Err(error) })?;
        let mut lock = Lock::take(&files)?;
        let mut replace = |lock: &mut Lock| {
            let mut connection = patiently(|| connect(&files, lock))?;
            copy_over(staged, &mut connection)?;
            writer.empty_log(&mut connection)
        };
        if let Err(error) = replace(&mut lock) {
            if !is_wreck(&error) {
                return Err(error);
            }
            files.remove_log()?;
            files.on(DATABASE, |path| File::create(path))?;
            replace(&mut lock)?;
        }
        lock.note_stamp(&files);
        drop(lock);
        writer.finish()
    }

    /// Warns if some links are still only in the log, where a copy of the file would miss them.
    pub fn finish(mut self) -> Result<()> {
        if std::mem::take(&mut self.is_log_held) {
            self.slice(|_| Ok(()))?;
        }
        if self.is_log_held {
            let name = file_name(&self.path);
            warn(format_args!(
                "{name}: another program is using it, so recent links wait in {name}-wal; for a copy, use `pageid link backup`"
            ));
        }
        Ok(())
    }

    /// Runs `job`, and runs it again if the file was replaced meanwhile. It must be safe to repeat.
    pub(super) fn on_one_file<T>(
        &mut self,
        mut job: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let identity = |writer: &Self| {
            Files::at(&writer.path).ok().filter(|_| writer.stand_in.is_none())?.identity(DATABASE)
        };
        loop {
            let (before, outcome) = (identity(self), job(self));
            if identity(self) == before {
                return outcome;
            }
        }
    }

    /// Goes through `items` in as many slices as that takes. In each, `write` is given the items a
    /// few at a time, until the slice is full.
    pub(super) fn in_slices<'a, T>(
        &mut self,
        items: &'a [T],
        mut write: impl FnMut(&Connection, &mut dyn Iterator<Item = &'a [T]>) -> Result<()>,
    ) -> Result<()> {
        let (mut steps, files) = (items.chunks(STEP_LEN), Files::at(&self.path));
        let log_len = || files.as_ref().map_or(0, Files::log_len);
        while steps.len() > 0 {
            self.slice(|connection| {
                let (start, most_len) = (Instant::now(), log_len() + MAX_SLICE_LOG_LEN);
                let has_room = || start.elapsed() < MAX_SLICE_TIME && log_len() < most_len;
                write(connection, &mut std::iter::from_fn(|| has_room().then(|| steps.next())?))
            })?;
            if steps.len() > 0 {
                // Long enough for a waiting writer to look.
                thread::sleep(8 * POLL_INTERVAL);
            }
        }
        Ok(())
    }

    pub(super) fn slice<T>(&mut self, write: impl FnOnce(&Connection) -> Result<T>) -> Result<T> {
        if let Some(stand_in) = &mut self.stand_in {
            let transaction = stand_in.transaction()?;
            let value = schema::migrate(&transaction, false).and_then(|()| write(&transaction))?;
            return Ok(transaction.commit().map(|()| value)?);
        }
        let files = Files::at(&self.path)?;
        schema::check(&files)?;
        let mut lock = Lock::take(&files)?;
        let may_need_mending = !lock.are_untouched(&files);
        let mut connection = patiently(|| connect(&files, &mut lock))?;
        let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
        schema::migrate(&transaction, may_need_mending)?;
        let value = write(&transaction)?;
        // A signal in between would leave links in the log alone.
        let _guard = signals::hold_off();
        transaction.commit()?;
        self.empty_log(&mut connection)?;
        lock.note_stamp(&files);
        Ok(value)
    }

    fn empty_log(&mut self, connection: &mut Connection) -> Result<()> {
        let wait = |polls| {
            thread::sleep(POLL_INTERVAL);
            polls < MAX_POLLS_FOR_READERS
        };
        connection.busy_handler((!self.is_log_held).then_some(wait))?;
        let (in_log, copied): (i64, i64) =
            connection.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |row| {
                Ok((row.get(1)?, row.get(2)?))
            })?;
        // Both are -1 if another program holds the checkpoint lock, for which SQLite never waits.
        self.is_log_held = in_log < 0 || copied != in_log;
        Ok(())
    }
}

fn create_if_missing(path: &Path) -> Result<()> {
    if matches!(Files::at(path), Err(LinksError::Missing)) {
        File::options().append(true).create(true).open(path)?;
        // If there was a database here, its lock file has kept its mode and owner.
        Files::at(path)?.copy_access(LOCK, DATABASE);
    }
    Ok(())
}

fn connect(files: &Files, lock: &mut Lock) -> Result<Connection> {
    let uses_log = schema::check(files)?;
    if !uses_log || lock.note.is_log_stale(files) {
        files.remove_log()?;
    }
    // It has no timeout yet: waiting inside SQLite to switch to a log would keep new readers out.
    let connection = files.connect(OpenFlags::SQLITE_OPEN_READ_WRITE, "")?;
    connection.execute_batch(
        "PRAGMA synchronous = EXTRA; PRAGMA fullfsync = ON; PRAGMA wal_autocheckpoint = 0",
    )?;
    if !uses_log {
        // Both statements change only the header. They use no journal, since one left behind would
        // stop readers.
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
    lock.adopt_log(files)?;
    connection.busy_timeout(LOCK_WAIT)?;
    Ok(connection)
}
