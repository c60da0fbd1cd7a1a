//! linsat for C: `include/linsat.h`, over the public API of the Rust library.
//!
//! In go pointers and numbers from C, which `boundary` checks. Out come opaque handles, each a `Box`.
//! No panic unwinds into C, and no enum of Rust's is read from it.

#![allow(clippy::missing_safety_doc, reason = "the top of the header states the one contract")]

mod boundary;
mod error;
mod function;
mod options;
mod program;
mod tensor;

use std::ffi::{CString, c_char};

/// The library's version, such as "0.1.0".
#[unsafe(no_mangle)]
pub extern "C" fn linsat_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

/// Frees a string that was returned through a `char **`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn linsat_string_free(string: *mut c_char) {
    if !string.is_null() {
        // SAFETY: it came from `CString::into_raw`.
        drop(unsafe { CString::from_raw(string) });
    }
}
