//! A database's files: its own, SQLite's log and index, and the lock that pageid's writers share.
//!
//! SQLite pairs a log with a database by name alone, so it would replay a leftover log into a file
//! that was moved into place. The lock file therefore says which file the log was made for.

use std::fs::{self, File, Metadata};
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use rusqlite::config::DbConfig;
use rusqlite::{Connection, OpenFlags};
use url::Url;

use super::{LinksError, Result};

const LOG: &str = "-wal";
const INDEX: &str = "-shm";
const LOCK: &str = "-lock";
/// More than one slice of a write takes, and than the coarsest clock of a file system.
const SETTLING_TIME: Duration = Duration::from_secs(2);

pub struct Files {
    /// With symbolic links followed, as SQLite follows them.
    database: PathBuf,
}

/// Tells a file from every other, even from a later one that got its inode.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Identity(u64, u128);

impl Identity {
    fn of(about: &Metadata) -> Self {
        #[cfg(unix)]
        let inode = std::os::unix::fs::MetadataExt::ino(about);
        #[cfg(not(unix))]
        let inode = 0;
        let born = about.created().ok().and_then(|time| time.duration_since(UNIX_EPOCH).ok());
        Self(inode, born.unwrap_or_default().as_nanos())
    }
}

/// Changes whenever the database or its log does, once they have [settled](Self::has_settled).
#[derive(Clone, PartialEq, Eq)]
pub struct Stamp([Option<(Identity, u64, SystemTime)>; 2]);

impl Stamp {
    pub fn has_settled(&self) -> bool {
        self.0
            .iter()
            .flatten()
            .all(|(.., changed)| changed.elapsed().is_ok_and(|age| age > SETTLING_TIME))
    }
}

/// When a file was last written or renamed.
fn changed(about: &Metadata) -> SystemTime {
    #[cfg(unix)]
    {
        use std::os::unix::fs::MetadataExt;
        UNIX_EPOCH + Duration::new(about.ctime().unsigned_abs(), about.ctime_nsec() as u32)
    }
    #[cfg(not(unix))]
    about.modified().unwrap_or(UNIX_EPOCH)
}

impl Files {
    pub fn at(path: &Path) -> Result<Self> {
        match path.canonicalize() {
            Err(error) if error.kind() == ErrorKind::NotFound => Err(LinksError::Missing),
            database => Ok(Self { database: database? }),
        }
    }

    fn path(&self, suffix: &str) -> PathBuf {
        let mut name = self.database.clone().into_os_string();
        name.push(suffix);
        name.into()
    }

    fn about(&self, suffix: &str) -> Option<Metadata> {
        self.path(suffix).metadata().ok()
    }

    pub fn identity(&self) -> Option<Identity> {
        self.about("").as_ref().map(Identity::of)
    }

    pub fn stamp(&self) -> Stamp {
        let of = |about: &Metadata, time| (Identity::of(about), about.len(), time);
        let database = self.about("").map(|about| of(&about, changed(&about)));
        // Run by root, SQLite sets the log's owner even to read it, which counts as a change.
        let log = self.about(LOG).map(|about| of(&about, about.modified().unwrap_or(UNIX_EPOCH)));
        Stamp([database, log])
    }

    pub fn log_len(&self) -> u64 {
        self.about(LOG).map_or(0, |about| about.len())
    }

    pub fn has_log_and_index(&self) -> bool {
        self.about(LOG).is_some() && self.about(INDEX).is_some()
    }

    /// Closing this file would drop the locks of any connection, so none may be open.
    pub fn header(&self) -> io::Result<Vec<u8>> {
        let mut header = Vec::new();
        File::open(&self.database)?.take(100).read_to_end(&mut header)?;
        Ok(header)
    }

    /// `parameters` are those of an SQLite URI.
    pub fn connect(&self, access: OpenFlags, parameters: &str) -> Result<Connection> {
        let uri = Url::from_file_path(&self.database).expect("the path is absolute");
        let flags = access | OpenFlags::SQLITE_OPEN_URI | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        let connection = Connection::open_with_flags(format!("{uri}?{parameters}"), flags)?;
        // Closing then takes no lock and deletes no file, which a reader could not create again.
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
        Ok(connection)
    }

    /// The two lines of the lock file.
    fn pairing(&self) -> [String; 2] {
        ["", LOG].map(|suffix| format!("{:?}\n", self.about(suffix).as_ref().map(Identity::of)))
    }

    /// Whether the log was made for a database that another file has since replaced.
    pub fn is_log_stale(&self) -> bool {
        let (Some(database), Some(log)) = (self.about(""), self.about(LOG)) else { return false };
        let noted = fs::read_to_string(self.path(LOCK)).unwrap_or_default();
        let [database_line, log_line] = self.pairing();
        // A copy of the whole folder differs in both. And a log that was written well after the
        // move is another program's, for the new file.
        let is_reused = log.len() > 0
            && log.modified().is_ok_and(|time| time > changed(&database) + SETTLING_TIME);
        noted.ends_with(&log_line) && !noted.starts_with(&database_line) && !is_reused
    }

    /// Programs that still have them open keep them, along with the file that they belong to.
    pub fn remove_log(&self) -> io::Result<()> {
        [INDEX, LOG].iter().try_for_each(|suffix| match fs::remove_file(self.path(suffix)) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
            outcome => outcome,
        })
    }

    pub fn open_lock(&self) -> io::Result<File> {
        // Failing here names the database's own permissions, and leaves no file behind.
        File::options().write(true).open(&self.database)?;
        File::options().write(true).create(true).truncate(false).open(self.path(LOCK))
    }

    /// Notes which file the log is for, and gives all the others that file's owner and mode.
    pub fn adopt_log(&self, mut lock: &File) -> io::Result<()> {
        let pairing = self.pairing().concat();
        if fs::read_to_string(self.path(LOCK)).ok().as_ref() != Some(&pairing) {
            lock.set_len(0)?;
            lock.write_all(pairing.as_bytes())?;
            lock.sync_data()?;
        }
        let database = self.database.metadata()?;
        for suffix in [LOG, INDEX, LOCK] {
            // Only their owner may, and then they were made right.
            if self.about(suffix).is_some_and(|about| about.permissions() != database.permissions())
            {
                fs::set_permissions(self.path(suffix), database.permissions()).ok();
            }
        }
        #[cfg(unix)]
        {
            use std::os::unix::fs::{MetadataExt, fchown};
            fchown(lock, Some(database.uid()), None).ok();
            fchown(lock, None, Some(database.gid())).ok();
        }
        Ok(())
    }
}
