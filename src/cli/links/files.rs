//! A database's files: its own, SQLite's log and index, and the lock that pageid's writers share.

use std::fs::{self, File, Metadata};
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use rusqlite::config::DbConfig;
use rusqlite::{Connection, OpenFlags};
use url::Url;

use super::{LinksError, Result};

/// The suffixes that turn the database's name into the name of each file.
pub const DATABASE: &str = "";
pub const LOG: &str = "-wal";
pub const INDEX: &str = "-shm";
pub const LOCK: &str = "-lock";
/// Longer than one slice of a write takes, and than a tick of the coarsest file system clock.
pub const SETTLING_TIME: Duration = Duration::from_secs(2);

pub struct Files {
    /// With symbolic links followed, as SQLite follows them.
    database: PathBuf,
}

/// Tells a file from every other, even from a later one that got its inode.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Identity(u64, u128);

/// The identity, size and time of the database and of its log.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Stamp(pub [Option<(Identity, u64, SystemTime)>; 2]);

impl Stamp {
    /// Whether the last change is so long ago that any further change will give another stamp.
    pub fn has_settled(&self) -> bool {
        self.0
            .iter()
            .flatten()
            .all(|(.., time)| time.elapsed().is_ok_and(|age| age > SETTLING_TIME))
    }
}

impl Files {
    pub fn at(path: &Path) -> Result<Self> {
        match path.canonicalize() {
            Err(error) if error.kind() == ErrorKind::NotFound => Err(LinksError::Missing),
            database => Ok(Self { database: database? }),
        }
    }

    pub fn path(&self, suffix: &str) -> PathBuf {
        let mut name = self.database.clone().into_os_string();
        name.push(suffix);
        name.into()
    }

    pub fn about(&self, suffix: &str) -> Option<Metadata> {
        self.path(suffix).metadata().ok()
    }

    /// Runs `act` on one of the files. An error names that file, and a missing file gives `None`.
    pub fn on<T>(
        &self,
        suffix: &str,
        act: impl FnOnce(&Path) -> io::Result<T>,
    ) -> Result<Option<T>> {
        match act(&self.path(suffix)) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            Err(error) if suffix != DATABASE => Err(LinksError::Beside(self.path(suffix), error)),
            outcome => Ok(Some(outcome?)),
        }
    }

    #[cfg(unix)]
    pub fn identity(&self, suffix: &str) -> Option<Identity> {
        let about = self.about(suffix)?;
        let born = about.created().ok().and_then(|time| time.duration_since(UNIX_EPOCH).ok());
        Some(Identity(
            std::os::unix::fs::MetadataExt::ino(&about),
            born.unwrap_or_default().as_nanos(),
        ))
    }

    /// Windows gives a new file the creation time of the one that it replaces, but never its ID.
    #[cfg(windows)]
    pub fn identity(&self, suffix: &str) -> Option<Identity> {
        Some(match file_id::get_file_id(self.path(suffix)).ok()? {
            file_id::FileId::HighRes { file_id, .. } => Identity(0, file_id),
            file_id::FileId::LowRes { file_index: id, .. }
            | file_id::FileId::Inode { inode_number: id, .. } => Identity(id, 0),
        })
    }

    pub fn stamp(&self) -> Stamp {
        Stamp([DATABASE, LOG].map(|suffix| {
            let about = self.about(suffix)?;
            let time = match suffix {
                // For the database, the time of the last status change is used, since moving a file
                // into place changes that. The log's status changes too often: run by root, SQLite
                // sets the log's owner.
                #[cfg(unix)]
                DATABASE => {
                    use std::os::unix::fs::MetadataExt;
                    UNIX_EPOCH
                        + Duration::new(about.ctime().unsigned_abs(), about.ctime_nsec() as u32)
                }
                _ => about.modified().unwrap_or(UNIX_EPOCH),
            };
            Some((self.identity(suffix)?, about.len(), time))
        }))
    }

    pub fn log_len(&self) -> u64 {
        self.about(LOG).map_or(0, |about| about.len())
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
        // Waiting is left to the caller, who then looks at the files again.
        connection.busy_timeout(Duration::ZERO)?;
        Ok(connection)
    }

    /// Removes the log and its index. A program that has the old database open keeps its copies.
    pub fn remove_log(&self) -> Result<()> {
        [INDEX, LOG]
            .iter()
            .try_for_each(|suffix| self.on(suffix, |path| fs::remove_file(path)).map(drop))
    }

    /// Gives a file the mode and owner of another, as far as this user may.
    pub fn copy_access(&self, from: &str, to: &str) {
        let (Some(model), path) = (self.about(from), self.path(to)) else { return };
        if self.about(to).is_some_and(|about| about.permissions() != model.permissions()) {
            fs::set_permissions(&path, model.permissions()).ok();
        }
        #[cfg(unix)]
        {
            use std::os::unix::fs::{MetadataExt, lchown};
            lchown(&path, Some(model.uid()), None).ok();
            lchown(&path, None, Some(model.gid())).ok();
        }
    }
}
