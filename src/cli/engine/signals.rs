//! Delaying a fatal signal until the current write is done, so that output ends on a whole record.
//!
//! Every thread blocks the signals, and one waits for them. No handler is replaced, so a signal
//! that is ignored, as under `nohup`, stays ignored.

use std::sync::{Mutex, MutexGuard};

/// Locked during each piece of work that a signal should wait for. It holds any bytes that standard
/// output still needs in order to end on a whole record.
static WORK: Mutex<Vec<u8>> = Mutex::new(Vec::new());
/// Held by a signal, so that no further work starts.
static GATE: Mutex<()> = Mutex::new(());

/// Delays any signal until the returned guard is dropped, for up to half a second. It takes effect
/// once [`watch`] has run. Nothing may be printed while the guard is held.
pub fn hold_off() -> MutexGuard<'static, Vec<u8>> {
    drop(GATE.lock());
    WORK.lock().expect("a panic ends the process")
}

/// Starts to wait for signals. Call it before starting threads, or a signal could kill one at once.
#[cfg(unix)]
pub fn watch() {
    use std::io::Write;
    use std::sync::Once;
    use std::time::Duration;
    use std::{io, thread};

    use nix::sys::signal::{SigSet, Signal, raise};

    use super::os::{MAX_PIPE_LEN, set_pipe_len, unbuffered};

    const GRACE_MILLIS: usize = 500;
    static ONCE: Once = Once::new();

    let signals = SigSet::from_iter([Signal::SIGINT, Signal::SIGTERM, Signal::SIGHUP]);
    let wait = move || {
        while let Ok(signal) = signals.wait() {
            let _gate = GATE.lock();
            // A larger pipe lets a write end even if its reader has stopped.
            set_pipe_len(io::stdout(), MAX_PIPE_LEN);
            let mut owed = (0..GRACE_MILLIS).find_map(|_| {
                WORK.try_lock().inspect_err(|_| thread::sleep(Duration::from_millis(1))).ok()
            });
            if let (Some(owed), Ok(mut file)) = (&mut owed, unbuffered(io::stdout())) {
                file.write_all(&std::mem::take(&mut **owed)).ok();
            }
            let only = SigSet::from(signal);
            only.thread_unblock().and_then(|()| raise(signal)).ok();
            only.thread_block().ok();
        }
    };
    ONCE.call_once(|| {
        if signals.thread_block().is_ok() && thread::Builder::new().spawn(wait).is_err() {
            signals.thread_unblock().ok();
        }
    });
}

#[cfg(not(unix))]
pub fn watch() {}
