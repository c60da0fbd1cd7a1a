//! Errors as values.

use std::ffi::{CString, c_char};

use linsat::ErrorKind;

use crate::boundary::{c_string, free};

/// A program, a rule or an argument is malformed.
pub const LINSAT_ERROR_INVALID: u32 = 1;
/// The input is valid, but linsat cannot do what was asked with it.
pub const LINSAT_ERROR_UNSUPPORTED: u32 = 2;
/// A check failed while the program ran: an assertion, an index, a size or an allocation.
pub const LINSAT_ERROR_RUNTIME: u32 = 3;
/// A file or a library could not be read or written.
pub const LINSAT_ERROR_IO: u32 = 4;
/// The work was cancelled.
pub const LINSAT_ERROR_CANCELLED: u32 = 5;
/// A bug in linsat.
pub const LINSAT_ERROR_INTERNAL: u32 = 6;

/// A failure, with its cause and its place in the input.
pub struct Error {
    kind: u32,
    message: CString,
    text: CString,
    line: usize,
    column: usize,
}

impl Error {
    pub(crate) fn new(kind: u32, message: &str) -> Self {
        Self { kind, message: c_string(message), text: c_string(message), line: 0, column: 0 }
    }

    pub(crate) fn invalid(message: &str) -> Self {
        Self::new(LINSAT_ERROR_INVALID, message)
    }
}

impl From<linsat::Error> for Error {
    fn from(error: linsat::Error) -> Self {
        let kind = match error.kind() {
            ErrorKind::Invalid => LINSAT_ERROR_INVALID,
            ErrorKind::Unsupported => LINSAT_ERROR_UNSUPPORTED,
            ErrorKind::Runtime => LINSAT_ERROR_RUNTIME,
            ErrorKind::Io => LINSAT_ERROR_IO,
            ErrorKind::Cancelled => LINSAT_ERROR_CANCELLED,
            // The others come from options that C cannot set.
            _ => LINSAT_ERROR_INTERNAL,
        };
        let (line, column) = error.line_and_column().unwrap_or_default();
        Self {
            text: c_string(&error.to_string()),
            line,
            column,
            ..Self::new(kind, error.message())
        }
    }
}

/// One of the `LINSAT_ERROR_` values. Later versions may add more.
#[unsafe(no_mangle)]
pub extern "C" fn linsat_error_kind(error: Option<&Error>) -> u32 {
    error.map_or(0, |error| error.kind)
}

/// The cause alone. It lasts as long as `error`.
#[unsafe(no_mangle)]
pub extern "C" fn linsat_error_message(error: Option<&Error>) -> *const c_char {
    error.map_or(c"", |error| &error.message).as_ptr()
}

/// The place, the cause and the source line, to show to a user. It lasts as long as `error`.
#[unsafe(no_mangle)]
pub extern "C" fn linsat_error_text(error: Option<&Error>) -> *const c_char {
    error.map_or(c"", |error| &error.text).as_ptr()
}

/// The line that the error points at, counted from 1, or 0 if it has no place.
#[unsafe(no_mangle)]
pub extern "C" fn linsat_error_line(error: Option<&Error>) -> usize {
    error.map_or(0, |error| error.line)
}

/// The column, likewise.
#[unsafe(no_mangle)]
pub extern "C" fn linsat_error_column(error: Option<&Error>) -> usize {
    error.map_or(0, |error| error.column)
}

#[unsafe(no_mangle)]
pub extern "C" fn linsat_error_free(error: Option<Box<Error>>) {
    free(error);
}
