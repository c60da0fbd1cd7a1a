//! The Python objects that every call needs.

use std::sync::OnceLock;

use pyo3::panic::PanicException;
use pyo3::prelude::*;
use pyo3::types::{IntoPyDict, PyDict, PyString};

use super::dlpack::VERSION;

pub(crate) struct Imports {
    pub(super) ndarray: Py<PyAny>,
    pub(super) from_dlpack: Py<PyAny>,
    /// `linsat._arrays.portable`.
    pub(super) portable: Py<PyAny>,
    /// Those for `__dlpack__`.
    pub(super) keywords: Py<PyDict>,
    // The names of attributes.
    pub(super) dlpack: Py<PyString>,
    pub(super) exchange: Py<PyString>,
    pub(super) is_neg: Py<PyString>,
    pub(super) storage_offset: Py<PyString>,
}

impl Imports {
    /// Imports NumPy the first time, which the command line thus never waits for.
    ///
    /// PyO3's own cells, as in `intern!`, stay locked while they give up the GIL. A child that is
    /// forked just then would wait for ever, so this one is locked only to be set.
    pub(crate) fn get(py: Python<'_>) -> PyResult<&'static Self> {
        static IMPORTS: OnceLock<Imports> = OnceLock::new();
        match IMPORTS.get() {
            Some(imports) => Ok(imports),
            None => Self::new(py).map(|imports| IMPORTS.get_or_init(|| imports)),
        }
    }

    fn new(py: Python<'_>) -> PyResult<Self> {
        // It lives in such a cell, which the first exception in a call would otherwise fill.
        py.get_type::<PanicException>();
        let (numpy, name) = (py.import("numpy")?, |name| PyString::intern(py, name).unbind());
        let version = (name("max_version"), (VERSION.major, VERSION.minor));
        Ok(Self {
            ndarray: numpy.getattr("ndarray")?.unbind(),
            from_dlpack: numpy.getattr("from_dlpack")?.unbind(),
            portable: py.import("linsat._arrays")?.getattr("portable")?.unbind(),
            keywords: [version].into_py_dict(py)?.unbind(),
            dlpack: name("__dlpack__"),
            exchange: name("__dlpack_c_exchange_api__"),
            is_neg: name("is_neg"),
            storage_offset: name("storage_offset"),
        })
    }
}
