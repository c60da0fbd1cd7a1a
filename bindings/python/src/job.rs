//! Long work, done on other threads while the calling one waits without the GIL.
//!
//! The caller stays free for what only it can do: noticing Ctrl-C, and running the user's Python
//! functions. If either raises an exception, the work is cancelled and left to end by itself, so the
//! exception arrives at once even while LLVM is busy.
//!
//! Each job has a pool of its own, whose threads end with it. So a cost model may start another
//! job, and a forked child misses no thread.

use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread;
use std::time::Duration;

use linsat::{Cancel, ErrorKind};
use pyo3::prelude::*;

use crate::errors::{Failure, Outcome};
use crate::process;

/// How often the caller looks for signals: too short to be felt.
const POLL: Duration = Duration::from_millis(20);

/// As much as a main thread has, on which the command line does the same work.
const STACK_BYTES: usize = 8 << 20;

type Errand = Box<dyn FnOnce(Python<'_>) -> PyResult<()> + Send>;

/// The work's link to the thread that waits for it.
#[derive(Clone)]
pub(crate) struct Caller {
    pub(crate) cancel: Cancel,
    /// `None` says that the work is over.
    errands: Sender<Option<Errand>>,
}

impl Caller {
    /// Has the calling thread run `errand`. `None` if that raised an exception or the caller has
    /// left, and in either case the job is cancelled or over.
    pub(crate) fn ask<T: Send + 'static>(
        &self,
        errand: impl FnOnce(Python<'_>) -> PyResult<T> + Send + 'static,
    ) -> Option<T> {
        let (reply, answer) = mpsc::channel();
        let errand = move |py: Python<'_>| errand(py).map(|value| drop(reply.send(value)));
        self.errands.send(Some(Box::new(errand))).ok()?;
        answer.recv().ok()
    }
}

/// Tells the caller that the work is over, even if it panicked. The channel may well stay open, since
/// a result can hold options, and those a [`Caller`].
struct Farewell(Caller);

impl Drop for Farewell {
    fn drop(&mut self) {
        drop(self.0.errands.send(None));
    }
}

/// Does `work`, which needs neither Python nor LLVM, and which runs to its end in any case.
pub(crate) fn run<T: Send + 'static>(
    py: Python<'_>,
    work: impl FnOnce() -> Outcome<T> + Send + 'static,
) -> PyResult<T> {
    serve(py, |_| work())
}

/// Does `work`, and meanwhile its errands. It must heed [`Caller::cancel`], as an exit waits for it.
pub(crate) fn attend<T: Send + 'static>(
    py: Python<'_>,
    work: impl FnOnce(&Caller) -> Outcome<T> + Send + 'static,
) -> PyResult<T> {
    let busy = process::ATTENDED.enter();
    serve(py, move |caller| {
        let _busy = busy;
        work(caller)
    })
}

fn serve<T: Send + 'static>(
    py: Python<'_>,
    work: impl FnOnce(&Caller) -> Outcome<T> + Send + 'static,
) -> PyResult<T> {
    let busy = process::begin_job()?;
    let (errands, mut inbox) = mpsc::channel();
    let cancel = Cancel::new();
    let caller = Caller { cancel: cancel.clone(), errands };
    let worker = thread::Builder::new().name("linsat-job".into()).spawn(move || {
        let (_busy, farewell) = (busy, Farewell(caller));
        in_own_pool(|| work(&farewell.0))
    });
    let worker = worker.map_err(Failure::from)?;

    let mut wait = || loop {
        let inbox = &mut inbox;
        match py.detach(move || inbox.recv_timeout(POLL)) {
            Ok(Some(errand)) => errand(py)?,
            Err(RecvTimeoutError::Timeout) => {}
            Ok(None) | Err(RecvTimeoutError::Disconnected) => return PyResult::Ok(()),
        }
        py.check_signals()?;
        process::check_exit()?;
    };
    if let Err(exception) = wait() {
        cancel.cancel();
        abandon(worker);
        return Err(exception);
    }
    Ok(py.detach(|| worker.join()).map_err(Failure::panicked)??)
}

fn in_own_pool<T: Send>(work: impl FnOnce() -> Outcome<T> + Send) -> Outcome<T> {
    let pool = rayon::ThreadPoolBuilder::new().stack_size(STACK_BYTES);
    pool.build_scoped(rayon::ThreadBuilder::run, |pool| pool.install(work)).map_err(|error| {
        Failure::new(ErrorKind::Io, format_args!("cannot start a thread: {error}"))
    })?
}

/// Counts `worker` as abandoned until it has ended and its result is dropped.
fn abandon<T: Send + 'static>(worker: thread::JoinHandle<T>) {
    let busy = process::ABANDONED.enter();
    // With no thread to spare, it ends unobserved.
    drop(thread::Builder::new().spawn(move || drop((worker.join(), busy))));
}

/// Panics on a worker, for the test that this is an exception. No input is known to do so.
#[pyfunction]
pub(crate) fn panic_in_job(py: Python<'_>) -> PyResult<()> {
    run(py, || rayon::join(|| Ok(()), || panic!("as asked")).0)
}
