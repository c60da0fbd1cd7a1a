//! Checking what comes from C, and keeping panics from reaching it.

use std::ffi::{CStr, CString, OsStr, c_char};
use std::os::unix::ffi::OsStrExt;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use crate::error::{Error, LINSAT_ERROR_INTERNAL};

pub(crate) type Result<T> = std::result::Result<T, Error>;

/// Runs `body`, and returns its error or its panic.
pub(crate) fn guard(body: impl FnOnce() -> Result<()>) -> Option<Box<Error>> {
    let outcome = catch_unwind(AssertUnwindSafe(body)).unwrap_or_else(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str);
        let cause = text.or(panic.downcast_ref::<&str>().copied()).unwrap_or("a panic");
        Err(Error::new(LINSAT_ERROR_INTERNAL, &format!("{cause} (this is a bug in linsat)")))
    });
    outcome.err().map(Box::new)
}

/// Drops a `handle`. There is no way to report a panic, beyond what it prints.
pub(crate) fn free<T>(handle: Option<Box<T>>) {
    let _ = catch_unwind(AssertUnwindSafe(|| drop(handle)));
}

pub(crate) fn required<T>(pointer: Option<T>, name: &str) -> Result<T> {
    pointer.ok_or_else(|| Error::invalid(&format!("`{name}` is a null pointer")))
}

/// # Safety
/// `string` is null, or ends in a zero and outlives `'a`.
unsafe fn bytes<'a>(string: *const c_char, name: &str) -> Result<&'a [u8]> {
    // SAFETY: promised by the caller.
    required((!string.is_null()).then(|| unsafe { CStr::from_ptr(string) }.to_bytes()), name)
}

/// # Safety
/// As for [`bytes`].
pub(crate) unsafe fn text<'a>(string: *const c_char, name: &str) -> Result<&'a str> {
    // SAFETY: promised by the caller.
    let bytes = unsafe { bytes(string, name) }?;
    str::from_utf8(bytes)
        .map_err(|cause| Error::invalid(&format!("`{name}` is not UTF-8: {cause}")))
}

/// # Safety
/// As for [`bytes`].
pub(crate) unsafe fn path<'a>(string: *const c_char, name: &str) -> Result<&'a Path> {
    // SAFETY: promised by the caller.
    Ok(OsStr::from_bytes(unsafe { bytes(string, name) }?).as_ref())
}

/// An empty array may be null.
///
/// # Safety
/// `start` is null, or points at `count` values that outlive `'a`.
pub(crate) unsafe fn array<'a, T>(start: *const T, count: usize, name: &str) -> Result<&'a [T]> {
    if count == 0 {
        return Ok(&[]);
    }
    if std::alloc::Layout::array::<T>(count).is_err() {
        return Err(Error::invalid(&format!("`{name}` is too large")));
    }
    // SAFETY: promised by the caller.
    required((!start.is_null()).then(|| unsafe { std::slice::from_raw_parts(start, count) }), name)
}

/// `text` for C. A zero can occur only inside a string of MLIR's, and is escaped as there.
pub(crate) fn c_string(text: &str) -> CString {
    CString::new(text.replace('\0', "\\00")).unwrap_or_default()
}

/// `report` as `--report` writes it.
pub(crate) fn json(report: &linsat::Report) -> CString {
    c_string(&serde_json::json!(report).to_string())
}
