//! The progress bar of a run that takes a while.

use std::io::{self, IsTerminal};
use std::sync::Mutex;
use std::thread;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

use super::{ByteCount, Origin};

const DELAY: Duration = Duration::from_secs(1);
const REDRAW_INTERVAL: Duration = Duration::from_millis(100);

/// The bar of the run under way. Messages must take turns with it on standard error.
static BAR: Mutex<Option<ProgressBar>> = Mutex::new(None);

/// Shows progress until it is dropped.
pub struct Progress(());

impl Progress {
    /// There is no bar unless standard error is a terminal, and neither the input nor the output
    /// is.
    pub fn start(origins: &[Origin], read: ByteCount) -> Option<Self> {
        let is_typed = || origins.contains(&Origin::Stdin) && io::stdin().is_terminal();
        if origins.is_empty()
            || !io::stderr().is_terminal()
            || io::stdout().is_terminal()
            || is_typed()
        {
            return None;
        }
        let total_len: Option<u64> = origins.iter().map(Origin::file_len).sum();
        let template = match total_len {
            Some(_) => "{wide_bar} {bytes}/{total_bytes} {bytes_per_sec}, {eta} left",
            None => "{spinner} {bytes} read in {elapsed}",
        };
        let bar = ProgressBar::with_draw_target(total_len, ProgressDrawTarget::hidden());
        *BAR.lock().ok()? = Some(bar.with_style(ProgressStyle::with_template(template).ok()?));
        let keep_drawing = move || {
            thread::sleep(DELAY);
            while draw(read.get()).is_some() {
                thread::sleep(REDRAW_INTERVAL);
            }
        };
        thread::Builder::new().spawn(keep_drawing).ok().map(|_| Self(()))
    }
}

/// Returns `None` once the run is over.
fn draw(position: u64) -> Option<()> {
    let current = BAR.lock().ok()?;
    let bar = current.as_ref()?;
    if bar.is_hidden() {
        bar.set_draw_target(ProgressDrawTarget::stderr());
    }
    bar.update(|state| state.set_pos(position));
    Some(())
}

impl Drop for Progress {
    fn drop(&mut self) {
        if let Some(bar) = BAR.lock().ok().and_then(|mut current| current.take()) {
            bar.finish_and_clear();
        }
    }
}

/// Runs `write` with the bar out of the way.
pub fn suspend<T>(write: impl FnOnce() -> T) -> T {
    match BAR.lock().as_deref() {
        Ok(Some(bar)) => bar.suspend(write),
        _ => write(),
    }
}
