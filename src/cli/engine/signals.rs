//! Dying by a signal between two records, and not in the middle of one.
//!
//! Every thread blocks the signals, and one waits for them. No handler is replaced, so a signal
//! that is ignored, as under `nohup`, still is.

/// Has `tidy` run before a signal takes effect; its result lives until then. Threads that are
/// running already stay unprotected.
#[cfg(unix)]
pub fn defer<T: 'static>(tidy: fn() -> T) {
    use nix::sys::signal::{SigSet, Signal, raise};

    let signals = SigSet::from_iter([Signal::SIGINT, Signal::SIGTERM, Signal::SIGHUP]);
    let watch = move || {
        while let Ok(signal) = signals.wait() {
            let (_tidy, only) = (tidy(), SigSet::from(signal));
            only.thread_unblock().and_then(|()| raise(signal)).ok();
            only.thread_block().ok();
        }
    };
    if signals.thread_block().is_ok() && std::thread::Builder::new().spawn(watch).is_err() {
        signals.thread_unblock().ok();
    }
}

#[cfg(not(unix))]
pub fn defer<T>(_: fn() -> T) {}
