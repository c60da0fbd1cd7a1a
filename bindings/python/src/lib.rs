//! `linsat._native`: the library's public API, as the Python package under `python/` needs it.
//!
//! In: checked options, and arrays by DLPack. Out: handles, arrays, and reports as JSON, to which
//! the package gives types. No call holds the GIL while it works, only the calling thread ever runs
//! Python code, and a panic becomes an exception.

mod arrays;
mod costs;
mod errors;
mod explore;
mod function;
mod job;
mod model;
mod process;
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
        job::panic_in_job,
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
    fn init(py: Python<'_>) -> PyResult<()> {
        crate::process::watch(py)
    }
}
