//! The library's errors and panics, as the exceptions of `linsat._errors`.

use std::any::Any;
use std::fmt::Display;
use std::io;

use linsat::ErrorKind;
use pyo3::prelude::*;

/// An error on its way to Python, which any thread can make without the GIL.
pub(crate) struct Failure {
    kind: ErrorKind,
    /// With its place and its source line, if it has them.
    text: String,
    message: String,
    place: Option<(usize, usize)>,
}

pub(crate) type Outcome<T> = Result<T, Failure>;

impl Failure {
    pub(crate) fn new(kind: ErrorKind, message: impl Display) -> Self {
        Self { kind, text: message.to_string(), message: message.to_string(), place: None }
    }

    pub(crate) fn invalid(message: impl Display) -> Self {
        Self::new(ErrorKind::Invalid, message)
    }

    pub(crate) fn out_of_memory(original: &str) -> Self {
        Self::new(ErrorKind::Runtime, format_args!("out of memory for a copy of {original}"))
    }

    pub(crate) fn panicked(payload: Box<dyn Any + Send>) -> Self {
        let text = payload.downcast_ref::<String>().map(String::as_str);
        let text = text.or(payload.downcast_ref::<&str>().copied()).unwrap_or("no message");
        Self::new(ErrorKind::Internal, format_args!("panic: {text} (this is a bug in linsat)"))
    }

    /// Says first what was being done.
    pub(crate) fn context(self, task: impl Display) -> Self {
        Self { text: format!("{task}: {}", self.text), ..self }
    }

    fn exception(self, py: Python<'_>) -> PyResult<PyErr> {
        let class = match self.kind {
            ErrorKind::Invalid => "InvalidError",
            ErrorKind::Unsupported => "UnsupportedError",
            ErrorKind::Runtime => "ExecutionError",
            ErrorKind::Mismatch => "MismatchError",
            ErrorKind::Forbidden => "ForbiddenError",
            ErrorKind::Io => "IoError",
            ErrorKind::Internal => "InternalError",
            _ => "Error",
        };
        let exception = py.import("linsat._errors")?.call_method1(class, (self.text,))?;
        let (line, column) = self.place.unzip();
        exception.setattr("message", self.message)?;
        exception.setattr("line", line)?;
        exception.setattr("column", column)?;
        Ok(PyErr::from_value(exception))
    }
}

impl From<linsat::Error> for Failure {
    fn from(error: linsat::Error) -> Self {
        let (kind, place) = (error.kind(), error.line_and_column());
        Self { kind, text: error.to_string(), message: error.message().to_owned(), place }
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        Self::new(ErrorKind::Io, error)
    }
}

impl From<serde_json::Error> for Failure {
    fn from(error: serde_json::Error) -> Self {
        Self::new(ErrorKind::Internal, format_args!("cannot write a report: {error}"))
    }
}

impl From<Failure> for PyErr {
    fn from(failure: Failure) -> Self {
        Python::attach(|py| failure.exception(py).unwrap_or_else(|error| error))
    }
}
