//! Threads: chunks are read in turn, worked on by all threads, and finished in input order.
//!
//! Each thread takes one chunk through every stage, so its bytes stay in one core's cache. A chunk
//! that is ready well before its turn waits in a queue. The thread that finishes the chunk before
//! it then finishes it too.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, mpsc};
use std::thread;

use super::in_turn::spin_briefly_while;

/// One thread is done with less input than this before others could start.
const MIN_THREADED_LEN: usize = 64 * 1024;
/// A thread can start a second chunk while its first waits for its turn. More would cost memory.
pub const CHUNKS_PER_THREAD: usize = 2;
/// A chunk that is larger than this holds a very long record. Reading pauses while such chunks
/// exceed the threads' share of memory, and their memory is freed afterwards.
pub const USUAL_CHUNK_LEN: usize = 512 << 10;

pub trait Source<C>: Send + 'static {
    /// Fills `chunk` with what has arrived, and returns its size, or `None` at the end.
    fn fill(&mut self, chunk: &mut C) -> Option<usize>;
}

pub trait Sink<C>: Send + 'static {
    /// Finishes the next chunk. An error ends the run.
    fn finish(&mut self, chunk: &mut C) -> anyhow::Result<()>;
}

/// Runs until the source ends or the sink fails, and hands the sink back.
pub fn run<C, R, S>(
    threads: usize,
    mut source: R,
    work: impl FnMut(&mut C) + Clone + Send + 'static,
    mut sink: S,
) -> (S, anyhow::Result<()>)
where
    C: Default + Send + 'static,
    R: Source<C>,
    S: Sink<C>,
{
    // Each thread gets a clone of the unused `work`, which has not yet grown any scratch memory.
    let (mut chunk, mut work_alone) = (C::default(), work.clone());
    let mut total_len = 0;
    let source = loop {
        let Some(len) = source.fill(&mut chunk) else { return (sink, Ok(())) };
        total_len = len.saturating_add(total_len);
        if threads > 1 && total_len >= MIN_THREADED_LEN {
            break PutBack { first: Some((chunk, len)), source };
        }
        work_alone(&mut chunk);
        if let Err(error) = sink.finish(&mut chunk) {
            return (sink, Err(error));
        }
    };

    drop(work_alone);
    let spare =
        (0..threads).map(|_| (0..CHUNKS_PER_THREAD).map(|_| C::default()).collect()).collect();
    let queue = Queue {
        spare,
        ready: BTreeMap::new(),
        next_turn: 0,
        len_in_flight: 0,
        sink: Some(sink),
        has_ended: false,
    };
    let shared = Arc::new(Shared {
        source: Mutex::new((Some(source), 0)),
        queue: Mutex::new(queue),
        freed: Condvar::new(),
        almost_due: AtomicU64::new(Turn::MAX),
        max_len_in_flight: threads * CHUNKS_PER_THREAD * USUAL_CHUNK_LEN,
    });
    let (sender, outcome) = mpsc::channel();
    // The threads are never joined: when the output closes, one may be waiting for input that
    // will never come.
    let spawn = |worker| {
        let (shared, sender, work) = (Arc::clone(&shared), sender.clone(), work.clone());
        thread::Builder::new()
            .spawn(move || shared.serve(worker, work).map(|end| sender.send(end).ok()))
    };
    if (0..threads).map_while(|worker| spawn(worker).ok()).count() == 0 {
        return shared.serve(0, work).expect("a lone thread sees the end");
    }
    outcome.recv().expect("one thread sees the end")
}

/// A source, with a chunk that it has given already put back in front.
struct PutBack<C, R> {
    first: Option<(C, usize)>,
    source: R,
}

impl<C: Send + 'static, R: Source<C>> Source<C> for PutBack<C, R> {
    fn fill(&mut self, chunk: &mut C) -> Option<usize> {
        let Some((first, len)) = self.first.take() else { return self.source.fill(chunk) };
        *chunk = first;
        Some(len)
    }
}

/// A thread's number.
type Worker = usize;
/// A chunk's place in the input.
type Turn = u64;

struct Shared<C, R, S> {
    /// The source until it ends, and the turn of the next chunk that it gives.
    source: Mutex<(Option<R>, Turn)>,
    queue: Mutex<Queue<C, S>>,
    freed: Condvar,
    /// While a chunk is being finished, this is the next turn. At other times it is `Turn::MAX`.
    almost_due: AtomicU64,
    max_len_in_flight: usize,
}

struct Queue<C, S> {
    /// Each worker's own chunks, whose memory is in its core's cache.
    spare: Vec<Vec<C>>,
    /// The chunks that wait to be finished, each with its worker and size. `None` marks the end.
    ready: BTreeMap<Turn, (Worker, Option<(C, usize)>)>,
    next_turn: Turn,
    /// The size of the chunks that are read and not yet finished.
    len_in_flight: usize,
    /// Absent while a thread is finishing chunks.
    sink: Option<S>,
    has_ended: bool,
}

impl<C, R: Source<C>, S: Sink<C>> Shared<C, R, S> {
    /// A worker's loop. The one thread that reaches the end of the run returns its outcome.
    fn serve(
        &self,
        worker: Worker,
        mut work: impl FnMut(&mut C),
    ) -> Option<(S, anyhow::Result<()>)> {
        loop {
            let (turn, mut chunk) = self.read(self.take_spare(worker)?)?;
            chunk.iter_mut().for_each(|(chunk, _)| work(chunk));
            // This wait costs less than having another core fetch the chunk's output.
            spin_briefly_while(|| self.almost_due.load(Ordering::Relaxed) == turn);
            let mut queue = self.queue();
            queue.ready.insert(turn, (worker, chunk));
            if let Some(outcome) = self.finish_ready(queue) {
                self.queue().has_ended = true;
                self.freed.notify_all();
                return Some(outcome);
            }
        }
    }

    fn take_spare(&self, worker: Worker) -> Option<C> {
        let is_starved =
            |queue: &mut Queue<C, S>| queue.spare[worker].is_empty() && !queue.has_ended;
        let mut queue = self.freed.wait_while(self.queue(), is_starved).ok()?;
        queue.spare[worker].pop().filter(|_| !queue.has_ended)
    }

    fn read(&self, mut chunk: C) -> Option<(Turn, Option<(C, usize)>)> {
        // When reading is the slowest stage, as with gzip, no time may be lost in waking up.
        spin_briefly_while(|| self.source.try_lock().is_err());
        let (source, next_turn) = &mut *self.source.lock().ok()?;
        let is_full = |queue: &mut Queue<C, S>| {
            queue.len_in_flight > self.max_len_in_flight && !queue.has_ended
        };
        drop(self.freed.wait_while(self.queue(), is_full).ok().filter(|queue| !queue.has_ended)?);
        let filled = source.as_mut()?.fill(&mut chunk);
        match filled {
            Some(len) => self.queue().len_in_flight += len,
            None => *source = None,
        }
        *next_turn += 1;
        Some((*next_turn - 1, filled.map(|len| (chunk, len))))
    }

    /// Finishes every chunk whose turn has come, unless another thread is doing so.
    fn finish_ready<'a>(
        &'a self,
        mut queue: MutexGuard<'a, Queue<C, S>>,
    ) -> Option<(S, anyhow::Result<()>)> {
        let mut sink = queue.sink.take()?;
        loop {
            let turn = queue.next_turn;
            let Some((owner, next)) = queue.ready.remove(&turn) else {
                queue.sink = Some(sink);
                // Unlock first, or the thread that is spinning would find the queue locked.
                drop(queue);
                self.almost_due.store(Turn::MAX, Ordering::Relaxed);
                return None;
            };
            drop(queue);
            self.almost_due.store(turn + 1, Ordering::Relaxed);
            let Some((mut chunk, len)) = next else { return Some((sink, Ok(()))) };
            if let Err(error) = sink.finish(&mut chunk) {
                return Some((sink, Err(error)));
            }
            queue = self.queue();
            queue.next_turn += 1;
            queue.spare[owner].push(chunk);
            let was_full = queue.len_in_flight > self.max_len_in_flight;
            queue.len_in_flight -= len;
            if was_full || queue.spare[owner].len() == 1 {
                self.freed.notify_all();
            }
        }
    }

    fn queue(&self) -> MutexGuard<'_, Queue<C, S>> {
        self.queue.lock().expect("nothing panics under this lock")
    }
}
