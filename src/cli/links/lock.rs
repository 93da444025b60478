//! The file on which pageid's writers take turns, and the note that they keep in it.
//!
//! SQLite pairs a log with a database by name alone, so it would replay a leftover log into a file
//! that was moved into place. The note has three lines:
//!
//! 1. The database's identity. If that has changed, the log was made for another file…
//! 2. …unless the lock file's own identity has changed too, as it does when the folder is copied.
//! 3. The stamp after the last write. If that has changed, some other program has written.

use std::fs::{self, File, TryLockError};
use std::io::{self, Read, Seek, Write};

use super::files::{DATABASE, Files, INDEX, LOCK, LOG, SETTLING_TIME};
use super::{LinksError, Result, patiently};

/// On Windows, a file that is locked cannot be read through another handle.
const LOCK_VIOLATION: i32 = 33;

pub struct Note(String);

impl Note {
    /// Reads the note without holding the lock, as a reader must.
    pub fn read(files: &Files) -> Result<Self> {
        match files.on(LOCK, |path| fs::read(path)) {
            Err(LinksError::Beside(_, error))
                if cfg!(windows) && error.raw_os_error() == Some(LOCK_VIOLATION) =>
            {
                Err(LinksError::Locked)
            }
            text => Ok(Self(String::from_utf8_lossy(&text?.unwrap_or_default()).into_owned())),
        }
    }

    fn has(&self, line: usize, value: impl std::fmt::Debug) -> bool {
        self.0.lines().nth(line) == Some(&format!("{value:?}"))
    }

    /// Whether the log was made for a database that another file has since replaced.
    pub fn is_log_stale(&self, files: &Files) -> bool {
        // Release 0.2.0 noted the log's identity where the lock's now stands.
        let is_same_folder = [LOCK, LOG].iter().any(|suffix| self.has(1, files.identity(suffix)));
        if !is_same_folder || self.has(0, files.identity(DATABASE)) {
            return false;
        }
        // Another program may have started to use that log for the new file.
        let [Some((.., moved)), Some((_, len, written))] = files.stamp().0 else { return true };
        !((len > 0 && written > moved + SETTLING_TIME) || is_open_elsewhere(files))
    }
}

/// A connection in WAL mode holds a lock on its database for as long as it is open.
#[cfg(unix)]
fn is_open_elsewhere(files: &Files) -> bool {
    use rustix::process::{FlockType, fcntl_getlk};
    let holder = File::open(files.path(DATABASE))
        .map(|file| fcntl_getlk(file, &FlockType::WriteLock.into()));
    matches!(holder, Ok(Ok(Some(_))))
}

/// Windows does not remove a log that is open, so a writer that tries simply fails.
#[cfg(windows)]
fn is_open_elsewhere(_: &Files) -> bool {
    false
}

pub struct Lock {
    file: File,
    pub note: Note,
}

impl Lock {
    /// Waits for the other writers. No connection may be open.
    pub fn take(files: &Files) -> Result<Self> {
        // Check each file here, because SQLite would not say which one it cannot write.
        for suffix in [DATABASE, LOG, INDEX] {
            files.on(suffix, |path| File::options().write(true).open(path))?;
        }
        let named = |error| LinksError::Beside(files.path(LOCK), error);
        let mut options = File::options();
        let mut file =
            options.read(true).write(true).create(true).open(files.path(LOCK)).map_err(named)?;
        patiently(|| match file.try_lock() {
            Err(TryLockError::WouldBlock) => Err(LinksError::Locked),
            outcome => outcome.map_err(|error| named(error.into())),
        })?;
        let mut text = Vec::new();
        file.read_to_end(&mut text).map_err(named)?;
        Ok(Self { file, note: Note(String::from_utf8_lossy(&text).into_owned()) })
    }

    /// Whether the files are as this release's last writer left them.
    pub fn are_untouched(&self, files: &Files) -> bool {
        self.note.has(2, files.stamp())
    }

    /// Notes which file the log is for, before anything is written to it.
    pub fn adopt_log(&mut self, files: &Files) -> Result<()> {
        [LOG, INDEX, LOCK].iter().for_each(|suffix| files.copy_access(DATABASE, suffix));
        if self.note.has(0, files.identity(DATABASE)) && self.note.has(1, files.identity(LOCK)) {
            return Ok(());
        }
        files.on(LOCK, |_| self.write(files, "").and_then(|()| self.file.sync_data())).map(drop)
    }

    /// If this line is lost, the next writer only does more checks.
    pub fn note_stamp(&mut self, files: &Files) {
        self.write(files, &format!("{:?}\n", files.stamp())).ok();
    }

    fn write(&mut self, files: &Files, last_line: &str) -> io::Result<()> {
        let text =
            format!("{:?}\n{:?}\n{last_line}", files.identity(DATABASE), files.identity(LOCK));
        // It is written over and not emptied first, since a reader may look at any moment.
        self.file.rewind()?;
        self.file.write_all(text.as_bytes())?;
        self.file.set_len(text.len() as u64)
    }
}
