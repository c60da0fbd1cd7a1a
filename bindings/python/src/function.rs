//! Compiled functions.

use std::mem;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;

use linsat::{Compiled, Tensor};
use pyo3::prelude::*;
use pyo3::types::PyTuple;

use crate::arrays::{self, Argument, Imports};
use crate::errors::{Failure, Outcome};
use crate::program::{Program, Spelled, spell};
use crate::settings::{Keeping, Settings};
use crate::{job, process};

#[pyclass(frozen, module = "linsat._native")]
pub(crate) struct Function {
    compiled: Arc<Compiled>,
    /// Tells the process that has its threads from a forked child, where calls run without them.
    generation: usize,
}

#[pyfunction]
pub(crate) fn compile(
    py: Python<'_>,
    program: Program,
    settings: Settings,
    cache: Keeping,
) -> PyResult<Function> {
    // So that no call is slowed, or forked, in the middle of an import.
    Imports::get(py)?;
    job::attend(py, move |caller| {
        let compiled = program.0.compile(&settings.options(caller)?.cache(cache.into()))?;
        Ok(Function { compiled: Arc::new(compiled), generation: process::generation() })
    })
}

#[pymethods]
impl Function {
    fn numpy<'py>(&self, arguments: &Bound<'py, PyTuple>) -> PyResult<Bound<'py, PyTuple>> {
        arrays::to_numpy(arguments.py(), self.call(arguments)?)
    }

    fn dlpack<'py>(&self, arguments: &Bound<'py, PyTuple>) -> PyResult<Bound<'py, PyTuple>> {
        arrays::to_dlpack(arguments.py(), self.call(arguments)?)
    }

    fn report(&self) -> Outcome<String> {
        Ok(serde_json::to_string(self.compiled.report())?)
    }

    fn signature(&self) -> Spelled {
        spell(self.compiled.signature())
    }
}

impl Function {
    /// Runs on the calling thread, since a job would take longer to start than many a kernel does.
    fn call(&self, arguments: &Bound<'_, PyTuple>) -> PyResult<Vec<Tensor>> {
        let mut lent = Argument::all(arguments, self.compiled.signature())?;
        let work = || {
            let views = lent.iter_mut().map(Argument::view).collect::<Outcome<Vec<_>>>()?;
            Outcome::Ok(self.compiled.call_borrowed(&views)?)
        };
        let busy = process::CALLS.enter();
        let outcome = arguments.py().detach(|| {
            let _busy = busy;
            panic::catch_unwind(AssertUnwindSafe(work))
        });
        Ok(outcome.map_err(Failure::panicked)??)
    }
}

impl Drop for Function {
    fn drop(&mut self) {
        // A child must not wait for threads that it never had.
        if self.generation != process::generation() {
            mem::forget(self.compiled.clone());
        }
    }
}
