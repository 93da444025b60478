//! What the standard library does not offer for every operating system.

use std::fs::File;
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

/// Whether a read would not wait. It allows a millisecond, in which a busy writer refills the pipe
/// that was just emptied.
#[cfg(unix)]
pub fn is_ready(input: &File) -> bool {
    use rustix::event::{PollFd, PollFlags, Timespec, poll};

    let moment = Timespec { tv_sec: 0, tv_nsec: 1_000_000 };
    poll(&mut [PollFd::new(input, PollFlags::IN)], Some(&moment)).is_ok_and(|ready| ready > 0)
}

#[cfg(windows)]
pub fn is_ready(_: &File) -> bool {
    false
}

/// The largest pipe that Linux allows an ordinary user.
pub const MAX_PIPE_LEN: usize = 1 << 20;

/// Larger pipes mean far fewer context switches. They grow to only half the limit, so that they can
/// grow again to finish a record after a signal.
pub fn grow_pipes(input: &File) {
    set_pipe_len(input, MAX_PIPE_LEN / 2);
    set_pipe_len(io::stdout(), MAX_PIPE_LEN / 2);
}

/// It fails harmlessly on anything but a pipe.
#[cfg(target_os = "linux")]
pub fn set_pipe_len(pipe: impl AsFd, len: usize) {
    rustix::pipe::fcntl_setpipe_size(pipe, len).ok();
}

#[cfg(not(target_os = "linux"))]
pub fn set_pipe_len<T>(_: T, _: usize) {}

/// How many threads fit under `ulimit -v`. glibc reserves address space for each one's heap.
#[cfg(target_os = "linux")]
pub fn most_threads() -> usize {
    use rustix::process::{Resource, getrlimit};

    const THREAD_LEN: u64 = 192 << 20;
    getrlimit(Resource::As).current.map_or(usize::MAX, |limit| (limit / THREAD_LEN).max(1) as usize)
}

#[cfg(not(target_os = "linux"))]
pub fn most_threads() -> usize {
    usize::MAX
}
