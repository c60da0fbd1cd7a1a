//! Staying safe across `fork`, after which a child has one thread and all the locks of the others.
//!
//! A fork waits for the calls that are under way, since they are short and need no GIL to end. It
//! cannot wait for a job, so a child that was forked beside one refuses to start any.

#![allow(unsafe_code)]

use std::sync::Once;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::thread;
use std::time::Duration;

use linsat::ErrorKind;

use crate::errors::{Failure, Outcome};
use crate::job::ABANDONED;

static CALLS: AtomicUsize = AtomicUsize::new(0);
static JOBS: AtomicUsize = AtomicUsize::new(0);
static FORKS: AtomicUsize = AtomicUsize::new(0);
static FORKED_BESIDE_A_JOB: AtomicBool = AtomicBool::new(false);

/// Counts as work under way until it is dropped.
pub(crate) struct Busy(&'static AtomicUsize);

impl Busy {
    fn new(count: &'static AtomicUsize) -> Self {
        count.fetch_add(1, SeqCst);
        Self(count)
    }
}

impl Drop for Busy {
    fn drop(&mut self) {
        self.0.fetch_sub(1, SeqCst);
    }
}

/// To be taken with the GIL, which a fork holds throughout, and dropped without it.
pub(crate) fn begin_call() -> Busy {
    Busy::new(&CALLS)
}

pub(crate) fn begin_job() -> Outcome<Busy> {
    if FORKED_BESIDE_A_JOB.load(SeqCst) {
        let message = "this process was forked while another thread was inside linsat, and so can \
            only call what was compiled before; start processes with `spawn` or `forkserver`";
        return Err(Failure::new(ErrorKind::Unsupported, message));
    }
    Ok(Busy::new(&JOBS))
}

/// How many forks lie between the import of the module and this process.
pub(crate) fn generation() -> usize {
    FORKS.load(SeqCst)
}

pub(crate) fn watch() {
    extern "C" fn before() {
        while CALLS.load(SeqCst) > 0 {
            thread::sleep(Duration::from_micros(100));
        }
    }
    extern "C" fn in_child() {
        FORKS.fetch_add(1, SeqCst);
        FORKED_BESIDE_A_JOB.fetch_or(JOBS.load(SeqCst) > 0, SeqCst);
        ABANDONED.store(0, SeqCst);
    }
    static ONCE: Once = Once::new();
    // SAFETY: the handlers touch only atomics, and Python never unloads an extension.
    ONCE.call_once(|| _ = unsafe { libc::pthread_atfork(Some(before), None, Some(in_child)) });
}
