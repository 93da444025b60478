//! Files and standard input, as the operating system gives them.

use std::fmt;
use std::fs::{File, Metadata};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use super::Bytes;

/// The default size of a pipe. An input that has given this much is a bulk one.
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

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Stdin => f.write_str("stdin"),
            Self::File(path) => path.display().fmt(f),
        }
    }
}

impl Origin {
    /// Opens it, adding to `count` whatever is read.
    pub fn open(&self, count: &ByteCount) -> io::Result<(Bytes, Readiness)> {
        let file = Arc::new(match self {
            Self::Stdin => os::duplicate(io::stdin())?,
            Self::File(path) => File::open(path)?,
        });
        if os::is_stdout(&file.metadata()?) {
            return Err(io::Error::other("this input is also the output"));
        }
        Ok((
            Box::new(Counted { file: Arc::clone(&file), len: 0, total: count.clone() }),
            Readiness(Some(file)),
        ))
    }

    /// Its size, if it is a regular file.
    pub fn file_len(&self) -> Option<u64> {
        let metadata = match self {
            Self::Stdin => os::duplicate(io::stdin()).and_then(|file| file.metadata()),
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

/// Standard output, without the line buffer that `io::stdout` puts before it.
pub fn unbuffered_stdout() -> io::Result<File> {
    os::duplicate(io::stdout())
}

/// The bytes read so far, before any gunzipping, for another thread to watch.
#[derive(Clone, Default)]
pub struct ByteCount(Arc<AtomicU64>);

impl ByteCount {
    pub fn get(&self) -> u64 {
        self.0.load(Ordering::Relaxed)
    }
}

/// Tells whether an input has more to give at once.
#[derive(Default)]
pub struct Readiness(Option<Arc<File>>);

impl Readiness {
    pub fn is_ready(&self) -> bool {
        self.0.as_deref().is_some_and(os::is_ready)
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

#[cfg(unix)]
mod os {
    use std::os::fd::AsFd;
    use std::os::unix::fs::MetadataExt;

    use rustix::event::{PollFd, PollFlags, Timespec, poll};

    use super::{File, Metadata, io};

    pub fn duplicate(stream: impl AsFd) -> io::Result<File> {
        stream.as_fd().try_clone_to_owned().map(File::from)
    }

    pub fn is_stdout(input: &Metadata) -> bool {
        let is_same = |output: Metadata| (output.dev(), output.ino()) == (input.dev(), input.ino());
        input.is_file()
            && duplicate(io::stdout()).and_then(|file| file.metadata()).is_ok_and(is_same)
    }

    /// Allows a millisecond, in which a busy writer refills the pipe that was just emptied.
    pub fn is_ready(file: &File) -> bool {
        let moment = Timespec { tv_sec: 0, tv_nsec: 1_000_000 };
        poll(&mut [PollFd::new(file, PollFlags::IN)], Some(&moment)).is_ok_and(|ready| ready > 0)
    }

    /// Larger pipes mean far fewer context switches. It fails harmlessly on anything else.
    #[cfg_attr(not(target_os = "linux"), expect(unused_variables))]
    pub fn grow_pipes(input: &File) {
        #[cfg(target_os = "linux")]
        for pipe in [input.as_fd(), io::stdout().as_fd()] {
            rustix::pipe::fcntl_setpipe_size(pipe, 1 << 20).ok();
        }
    }
}

#[cfg(windows)]
mod os {
    use std::os::windows::io::AsHandle;

    use super::{File, Metadata, io};

    pub fn duplicate(stream: impl AsHandle) -> io::Result<File> {
        stream.as_handle().try_clone_to_owned().map(File::from)
    }

    pub fn is_stdout(_: &Metadata) -> bool {
        false
    }

    pub fn is_ready(file: &File) -> bool {
        file.metadata().is_ok_and(|metadata| metadata.is_file())
    }

    pub fn grow_pipes(_: &File) {}
}
