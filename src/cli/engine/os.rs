//! What the standard library does not offer for every operating system.

use std::fs::{File, Metadata};
use std::io;
#[cfg(unix)]
use std::os::fd::AsFd;
#[cfg(windows)]
use std::os::windows::io::AsHandle;

/// A standard stream, without the buffer that `std` puts before it.
#[cfg(unix)]
pub fn unbuffered(stream: impl AsFd) -> io::Result<File> {
    stream.as_fd().try_clone_to_owned().map(File::from)
}

#[cfg(windows)]
pub fn unbuffered(stream: impl AsHandle) -> io::Result<File> {
    stream.as_handle().try_clone_to_owned().map(File::from)
}

/// Whether standard output goes to this very file.
#[cfg(unix)]
pub fn is_stdout(input: &Metadata) -> bool {
    use std::os::unix::fs::MetadataExt;

    let is_same = |output: Metadata| (output.dev(), output.ino()) == (input.dev(), input.ino());
    input.is_file() && unbuffered(io::stdout()).and_then(|file| file.metadata()).is_ok_and(is_same)
}

#[cfg(windows)]
pub fn is_stdout(_: &Metadata) -> bool {
    false
}

/// Whether a read would not wait. It allows a millisecond, in which a busy writer refills the pipe
/// that was just emptied.
#[cfg(unix)]
pub fn is_ready(input: &File) -> bool {
    use rustix::event::{PollFd, PollFlags, Timespec, poll};

    let moment = Timespec { tv_sec: 0, tv_nsec: 1_000_000 };
    poll(&mut [PollFd::new(input, PollFlags::IN)], Some(&moment)).is_ok_and(|ready| ready > 0)
}

#[cfg(windows)]
pub fn is_ready(input: &File) -> bool {
    input.metadata().is_ok_and(|metadata| metadata.is_file())
}

/// Larger pipes mean far fewer context switches. It fails harmlessly on anything else.
#[cfg(target_os = "linux")]
pub fn grow_pipes(input: &File) {
    for pipe in [input.as_fd(), io::stdout().as_fd()] {
        rustix::pipe::fcntl_setpipe_size(pipe, 1 << 20).ok();
    }
}

#[cfg(not(target_os = "linux"))]
pub fn grow_pipes(_: &File) {}
