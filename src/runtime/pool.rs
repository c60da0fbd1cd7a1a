//! Threads that share out the iterations of one parallel region at a time.
//!
//! The caller offers a region to each worker through that worker's mailbox, and starts on it. When
//! no iterations are left it withdraws the offers that were not taken up, and waits only for the
//! workers that took theirs. So a worker that is asleep or descheduled holds nobody up.

#![allow(unsafe_code)]

use std::cell::Cell;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use super::Padded;
use crate::{Error, Result};

/// How long an idle worker stays awake: longer than a model's serial stretches, and than the gap
/// between repeated calls.
const SPIN_TIME: Duration = Duration::from_millis(3);

/// Some tens of microseconds. Yielding matters only when threads outnumber cores.
const SPINS_PER_YIELD: u32 = 1 << 10;

/// A share is claimed in at most about this many parts, so that tiny iterations do not each pay
/// for an atomic operation.
const CLAIMS_PER_SHARE: usize = 32;

/// As much as a main thread has, since kernels keep their tiles on the stack.
const STACK_BYTES: usize = 8 << 20;

// The states of a mailbox. Any other value is an offer: the address of a `Region`.
const IDLE: usize = 0;
const PARKED: usize = 1;
const WORKING: usize = 2;
const STOP: usize = 3;

thread_local! {
    static THREAD: Cell<usize> = const { Cell::new(0) };
}

/// Runs some iterations, and returns whether they succeeded. If it unwinds on a worker, its caller
/// waits for ever.
type Task<'a> = dyn Fn(Range<usize>) -> bool + Sync + 'a;

struct Region<'a> {
    task: &'a Task<'a>,
    count: usize,
    /// For each thread that takes part, how much of its share has been claimed.
    claimed: &'a [Padded<AtomicUsize>],
    failed: AtomicBool,
}

impl Region<'_> {
    /// Works through `thread`'s own share, which is the same on each run and so may be in its
    /// cache, and then through what is left of the others.
    fn work(&self, thread: usize) {
        let threads = self.claimed.len();
        let (each, extra) = (self.count / threads, self.count % threads);
        let start_of = |share: usize| share * each + share.min(extra);
        let step = each.div_ceil(CLAIMS_PER_SHARE);
        for share in (thread..threads).chain(0..thread) {
            let (start, end) = (start_of(share), start_of(share + 1));
            let claimed = &self.claimed[share].0;
            // Looking first leaves the line of a finished share unwritten.
            while start + claimed.load(Relaxed) < end && !self.failed.load(Relaxed) {
                let first = start + claimed.fetch_add(step, Relaxed);
                if first < end && !(self.task)(first..end.min(first + step)) {
                    self.failed.store(true, Relaxed);
                }
            }
        }
    }
}

struct Worker {
    mailbox: Arc<Padded<AtomicUsize>>,
    handle: JoinHandle<()>,
}

/// A caller's thread, and workers that persist between regions.
pub(super) struct Pool {
    workers: Vec<Worker>,
    claimed: Box<[Padded<AtomicUsize>]>,
    busy: Padded<AtomicBool>,
}

impl Pool {
    /// Starts `threads - 1` workers.
    pub(super) fn new(threads: usize) -> Result<Self> {
        let claimed = (0..threads).map(|_| Padded::default()).collect();
        let mut pool = Self { workers: Vec::new(), claimed, busy: Padded::default() };
        for index in 1..threads {
            let mailbox = Arc::<Padded<AtomicUsize>>::default();
            let own = mailbox.clone();
            let handle = (thread::Builder::new().name(format!("linsat-{index}")))
                .stack_size(STACK_BYTES)
                .spawn(move || serve(index, &own.0))
                .map_err(|cause| Error::io("starting a thread", cause))?;
            pool.workers.push(Worker { mailbox, handle });
        }
        Ok(pool)
    }

    /// The number of the calling thread among its pool's: 0 unless it is a worker.
    pub(super) fn current_thread() -> usize {
        THREAD.get()
    }

    /// Calls `task` on ranges that cover `0..count`, where `count` is positive, or until it fails.
    ///
    /// While the pool is taken, by another caller or an enclosing region, this thread does it all.
    pub(super) fn run(&self, count: usize, task: &Task<'_>) -> bool {
        let workers = &self.workers[..self.workers.len().min(count - 1)];
        if workers.is_empty() || self.busy.0.load(Relaxed) || self.busy.0.swap(true, Acquire) {
            return task(0..count);
        }
        let claimed = &self.claimed[..=workers.len()];
        claimed.iter().for_each(|claimed| claimed.0.store(0, Relaxed));
        let region = Region { task, count, claimed, failed: AtomicBool::new(false) };
        let offer = Offer { address: (&raw const region).expose_provenance(), workers };
        workers.iter().for_each(|worker| worker.post(offer.address));
        region.work(0);
        drop(offer);
        self.busy.0.store(false, Release);
        !region.failed.load(Relaxed)
    }
}

/// A region that `workers` may be using. Once this is dropped none is, even if the caller unwinds.
struct Offer<'a> {
    address: usize,
    workers: &'a [Worker],
}

impl Drop for Offer<'_> {
    fn drop(&mut self) {
        for Worker { mailbox, .. } in self.workers {
            if mailbox.0.compare_exchange(self.address, IDLE, Relaxed, Acquire) == Err(WORKING) {
                while !spin_until(|| mailbox.0.load(Acquire) != WORKING) {}
            }
        }
    }
}

impl Worker {
    fn post(&self, message: usize) {
        if self.mailbox.0.swap(message, AcqRel) == PARKED {
            self.handle.thread().unpark();
        }
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        self.workers.iter().for_each(|worker| worker.post(STOP));
        for worker in self.workers.drain(..) {
            // A worker that panicked has already said so.
            let _ = worker.handle.join();
        }
    }
}

/// The life of a worker.
fn serve(index: usize, mailbox: &AtomicUsize) {
    THREAD.set(index);
    loop {
        match mailbox.load(Relaxed) {
            STOP => return,
            PARKED => thread::park(),
            IDLE => {
                let start = Instant::now();
                while !spin_until(|| mailbox.load(Relaxed) != IDLE) {
                    if start.elapsed() > SPIN_TIME {
                        // It fails if an offer has just come, which the next look finds.
                        let _ = mailbox.compare_exchange(IDLE, PARKED, Release, Relaxed);
                    }
                }
            }
            offer => {
                if mailbox.compare_exchange(offer, WORKING, Acquire, Relaxed).is_ok() {
                    // SAFETY: the offer stood when it was taken, so its `Offer` is alive. That
                    // goes before the region does, and waits for this mailbox to leave `WORKING`.
                    unsafe { &*std::ptr::with_exposed_provenance::<Region<'_>>(offer) }.work(index);
                    mailbox.store(IDLE, Release);
                }
            }
        }
    }
}

/// Spins for a short while. If `done` has not come true by then, yields and returns false.
fn spin_until(done: impl Fn() -> bool) -> bool {
    for _ in 0..SPINS_PER_YIELD {
        if done() {
            return true;
        }
        std::hint::spin_loop();
    }
    thread::yield_now();
    false
}

#[cfg(test)]
mod tests {
    use std::sync::Barrier;

    use super::*;

    fn assert_covers(pool: &Pool, count: usize) {
        let visits: Vec<_> = (0..count).map(|_| AtomicUsize::new(0)).collect();
        assert!(pool.run(count, &|range| {
            visits[range].iter().all(|visits| visits.fetch_add(1, Relaxed) == 0)
        }));
        assert!(visits.iter().all(|visits| visits.load(Relaxed) == 1));
    }

    #[test]
    fn each_iteration_runs_once_with_callers_at_once() {
        for threads in [1, 2, 5] {
            let pool = Pool::new(threads).unwrap();
            assert_eq!(pool.workers.len(), threads - 1);
            thread::scope(|scope| {
                for _ in 0..3 {
                    scope.spawn(|| (1..300).for_each(|count| assert_covers(&pool, count)));
                }
            });
        }
    }

    #[test]
    fn parked_workers_wake_and_nested_regions_run_inline() {
        let pool = Pool::new(3).unwrap();
        while pool.workers.iter().any(|worker| worker.mailbox.0.load(Relaxed) != PARKED) {
            thread::sleep(SPIN_TIME);
        }
        let all_present = Barrier::new(3);
        assert!(pool.run(3, &|_| {
            all_present.wait();
            let outer = Pool::current_thread();
            pool.run(10, &|range| range == (0..10) && Pool::current_thread() == outer)
        }));
    }

    #[test]
    fn a_failure_is_reported_and_then_forgotten() {
        let pool = Pool::new(2).unwrap();
        assert!(!pool.run(100, &|range| !range.contains(&70)));
        assert_covers(&pool, 100);
    }
}
