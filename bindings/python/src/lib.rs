//! `linsat._native`: the library's public API, as the Python package under `python/` needs it.
//!
//! In: checked options, and arrays by DLPack. Out: handles, arrays, and reports as JSON, to which
//! the package gives types. No call holds the GIL while it works, only the calling thread ever runs
//! Python code, and a panic becomes an exception.

mod arrays;
mod costs;
mod errors;
mod explore;
mod fork;
mod function;
mod job;
mod model;
mod program;
mod rules;
mod settings;

use pyo3::prelude::*;

#[cfg(panic = "abort")]
compile_error!("a panic must unwind, or it would take the interpreter with it");

#[pymodule]
mod _native {
    use std::ffi::OsString;
    use std::panic;

    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::{
        arrays::Array,
        costs::{costs, host_cpu},
        explore::{Exploration, explore},
        function::{Function, compile},
        job::{panic_in_job, settle},
        program::{Program, equiv, optimize},
        rules::Rules,
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    /// The exit status of a Rust program that panics.
    const PANICKED: u8 = 101;

    /// Runs the command line, and gives its exit status.
    #[pyfunction]
    fn main(py: Python<'_>, words: Vec<OsString>) -> u8 {
        py.detach(|| panic::catch_unwind(|| linsat::cli::main(words)).unwrap_or(PANICKED))
    }

    #[pymodule_init]
    fn init(module: &Bound<'_, PyModule>) -> PyResult<()> {
        crate::fork::watch();
        let (py, settle) = (module.py(), module.getattr("settle")?);
        py.import("atexit")?.call_method1("register", (&settle,))?;
        let hooks = pyo3::types::IntoPyDict::into_py_dict([("before", settle)], py)?;
        py.import("os")?.call_method("register_at_fork", (), Some(&hooks)).map(drop)
    }
}
