//! State that all threads change, with the same result as if one thread had gone through the input.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Condvar, Mutex, MutexGuard};

/// Spins for a moment. The chunk before is usually a few microseconds ahead, which is far less than
/// sleeping and waking take.
pub fn spin_briefly_while(must_wait: impl Fn() -> bool) {
    const MAX_SPINS: usize = 2000;
    (0..MAX_SPINS).take_while(|_| must_wait()).for_each(|_| std::hint::spin_loop());
}

/// A value that each chunk uses once, after all chunks before it. A chunk that skips its turn must
/// end the run, or later chunks would wait for ever. Each value has its own cache lines, because
/// different threads use neighbouring values at the same time.
#[repr(align(128))]
pub struct InTurn<T> {
    next_turn: AtomicU64,
    /// The value, and how many threads sleep until their turn.
    value: Mutex<(T, usize)>,
    turn_passed: Condvar,
}

impl<T> InTurn<T> {
    pub fn new(value: T) -> Self {
        Self {
            next_turn: AtomicU64::new(0),
            value: Mutex::new((value, 0)),
            turn_passed: Condvar::new(),
        }
    }

    pub fn take_turn<R>(&self, turn: u64, act: impl FnOnce(&mut T) -> R) -> R {
        let is_due = || self.next_turn.load(Ordering::Relaxed) == turn;
        spin_briefly_while(|| !is_due());
        let mut guard = self.lock();
        guard.1 += 1;
        guard =
            self.turn_passed.wait_while(guard, |_| !is_due()).expect("a panic ends the process");
        guard.1 -= 1;
        let result = act(&mut guard.0);
        self.next_turn.store(turn + 1, Ordering::Relaxed);
        if guard.1 > 0 {
            self.turn_passed.notify_all();
        }
        result
    }

    /// Uses the value between runs. The next run's turns count from 0 again.
    pub fn between_runs<R>(&self, act: impl FnOnce(&mut T) -> R) -> R {
        self.next_turn.store(0, Ordering::Relaxed);
        act(&mut self.lock().0)
    }

    fn lock(&self) -> MutexGuard<'_, (T, usize)> {
        self.value.lock().expect("a panic ends the process")
    }
}
