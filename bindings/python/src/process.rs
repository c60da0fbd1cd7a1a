//! Staying safe when the process forks or exits while other threads are inside linsat.
//!
//! A forked child has one thread, and all the locks of the others. So a fork waits for calls, which
//! need no GIL to end. It cannot wait for a job, so a child that was forked beside one starts none.
//!
//! An exit destroys the globals of libLLVM, and ends each daemon thread that asks for the GIL by an
//! unwinding that aborts when it meets Rust. So it first sends those threads out, by `SystemExit`.

#![allow(unsafe_code)]

use std::cell::Cell;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::thread;
use std::time::{Duration, Instant};

use linsat::ErrorKind;
use pyo3::exceptions::PySystemExit;
use pyo3::prelude::*;
use pyo3::types::IntoPyDict;

use crate::errors::Failure;

/// How long an exit or a fork waits for cancelled work, some of which cannot be cut short.
const PATIENCE: Duration = Duration::from_secs(10);
const NAP: Duration = Duration::from_micros(200);

/// Calls of compiled code. Each is counted with the GIL, which a fork holds, and ends without it.
pub(crate) static CALLS: Count = Count::new();
/// Conversions of arguments, which may run Python code.
pub(crate) static CONVERSIONS: Count = Count::new();
/// The jobs that still run though their callers have left.
pub(crate) static ABANDONED: Count = Count::new();
/// The jobs that may use LLVM, or have their callers run Python code.
pub(crate) static ATTENDED: Count = Count::new();
static JOBS: Count = Count::new();

static FORKS: AtomicUsize = AtomicUsize::new(0);
static FORKED_BESIDE_A_JOB: AtomicBool = AtomicBool::new(false);
static EXITING: AtomicBool = AtomicBool::new(false);

thread_local! {
    /// Whether this thread runs the handlers of `atexit`, which may still use linsat.
    static LEADS_EXIT: Cell<bool> = const { Cell::new(false) };
}

/// How much work of one kind is under way.
pub(crate) struct Count(AtomicUsize);

/// Counts until it is dropped.
pub(crate) struct Busy(&'static Count);

impl Count {
    const fn new() -> Self {
        Self(AtomicUsize::new(0))
    }

    pub(crate) fn enter(&'static self) -> Busy {
        self.0.fetch_add(1, SeqCst);
        Busy(self)
    }

    fn any(&self) -> bool {
        self.0.load(SeqCst) > 0
    }

    fn wait(&self, py: Python<'_>) -> PyResult<()> {
        let start = Instant::now();
        while self.any() && start.elapsed() < PATIENCE {
            py.detach(|| thread::sleep(NAP));
            py.check_signals()?;
        }
        Ok(())
    }
}

impl Drop for Busy {
    fn drop(&mut self) {
        self.0.0.fetch_sub(1, SeqCst);
    }
}

pub(crate) fn begin_job() -> PyResult<Busy> {
    check_exit()?;
    if FORKED_BESIDE_A_JOB.load(SeqCst) {
        let message = "this process was forked while another thread was inside linsat, and so can \
            only call what was compiled before; start processes with `spawn` or `forkserver`";
        return Err(Failure::new(ErrorKind::Unsupported, message).into());
    }
    Ok(JOBS.enter())
}

/// Fails if this is a daemon thread of a process that is exiting.
pub(crate) fn check_exit() -> PyResult<()> {
    match EXITING.load(SeqCst) && !LEADS_EXIT.get() {
        true => Err(PySystemExit::new_err(())),
        false => Ok(()),
    }
}

/// How many forks lie between the import of the module and this process.
pub(crate) fn generation() -> usize {
    FORKS.load(SeqCst)
}

/// Installs the handlers. Those in Python may give up the GIL, and those in C cannot.
pub(crate) fn watch(py: Python<'_>) -> PyResult<()> {
    #[pyfunction]
    fn before_exit(py: Python<'_>) -> PyResult<()> {
        LEADS_EXIT.set(true);
        EXITING.store(true, SeqCst);
        CONVERSIONS.wait(py).and_then(|()| ATTENDED.wait(py))
    }
    #[pyfunction]
    fn before_fork(py: Python<'_>) -> PyResult<()> {
        ABANDONED.wait(py)
    }
    extern "C" fn at_fork() {
        while CALLS.any() {
            thread::sleep(NAP);
        }
    }
    extern "C" fn in_child() {
        FORKS.fetch_add(1, SeqCst);
        FORKED_BESIDE_A_JOB.fetch_or(JOBS.any(), SeqCst);
        [&CONVERSIONS, &ABANDONED, &ATTENDED, &JOBS]
            .iter()
            .for_each(|count| count.0.store(0, SeqCst));
    }

    // SAFETY: the handlers touch only atomics, and Python never unloads an extension.
    unsafe { libc::pthread_atfork(Some(at_fork), None, Some(in_child)) };
    py.import("atexit")?.call_method1("register", (wrap_pyfunction!(before_exit, py)?,))?;
    let hooks = [("before", wrap_pyfunction!(before_fork, py)?)].into_py_dict(py)?;
    py.import("os")?.call_method("register_at_fork", (), Some(&hooks)).map(drop)
}
