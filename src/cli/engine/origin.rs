//! Files and standard input, as the operating system gives them.

use std::fs::{File, Metadata};
use std::io::{self, IsTerminal, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use same_file::Handle;

use super::{Bytes, os};
use crate::cli::terminal::file_name;

/// The default size of a pipe. Once an input has given this much, its pipes are made larger.
const BULK_LEN: u64 = 64 * 1024;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Origin {
    Stdin,
    File(PathBuf),
}

impl From<&Path> for Origin {
    fn from(path: &Path) -> Self {
        if path == Path::new("-") { Self::Stdin } else { Self::File(path.to_owned()) }
    }
}

impl Origin {
    /// Its name in messages.
    pub fn name(&self) -> String {
        match self {
            Self::Stdin => "stdin".to_owned(),
            Self::File(path) => file_name(path),
        }
    }

    /// Opens it, adding to `count` whatever is read.
    pub fn open(&self, count: &ByteCount) -> io::Result<(Bytes, Readiness)> {
        let file = Arc::new(self.file()?);
        let bytes: Bytes = match self {
            // Only `std` turns what a Windows console gives into UTF-8.
            Self::Stdin if file.is_terminal() => Box::new(io::stdin()),
            _ => Box::new(Counted { file: Arc::clone(&file), len: 0, total: count.clone() }),
        };
        // Pipes and consoles may have no metadata at all.
        let is_file = file.metadata().is_ok_and(|metadata| metadata.is_file());
        Ok((bytes, Readiness((!is_file).then_some(file))))
    }

    fn file(&self) -> io::Result<File> {
        match self {
            Self::Stdin => os::unbuffered(io::stdin()),
            Self::File(path) => File::open(path),
        }
    }

    /// Whether standard output goes to this very file.
    pub fn is_also_output(&self) -> bool {
        let is_same = || Ok::<_, io::Error>(Handle::from_file(self.file()?)? == Handle::stdout()?);
        self.file_len().is_some() && is_same().unwrap_or(false)
    }

    /// Its size, if it is a regular file.
    pub fn file_len(&self) -> Option<u64> {
        let metadata = match self {
            Self::Stdin => self.file().and_then(|file| file.metadata()),
            Self::File(path) => path.metadata(),
        };
        metadata.ok().filter(Metadata::is_file).map(|metadata| metadata.len())
    }

    /// The extension of its name, in lower case, looking past `.gz`.
    pub fn extension(&self) -> Option<String> {
        let Self::File(path) = self else { return None };
        let name = path.file_name()?.to_string_lossy().to_lowercase();
        Some(name.strip_suffix(".gz").unwrap_or(&name).rsplit_once('.')?.1.to_owned())
    }
}

/// The bytes read so far, before any gunzipping, for another thread to watch.
#[derive(Clone, Default)]
pub struct ByteCount(Arc<AtomicU64>);

impl ByteCount {
    pub fn get(&self) -> u64 {
        self.0.load(Ordering::Relaxed)
    }
}

/// Tells whether an input can be read without waiting. A regular file always can, and is not held
/// here.
#[derive(Default)]
pub struct Readiness(Option<Arc<File>>);

impl Readiness {
    pub fn is_ready(&self) -> bool {
        self.0.as_deref().is_none_or(os::is_ready)
    }
}

struct Counted {
    file: Arc<File>,
    len: u64,
    total: ByteCount,
}

impl Read for Counted {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let len = self.file.read(buffer)?;
        if self.len < BULK_LEN && self.len + len as u64 >= BULK_LEN {
            os::grow_pipes(&self.file);
        }
        self.len += len as u64;
        self.total.0.fetch_add(len as u64, Ordering::Relaxed);
        Ok(len)
    }
}
