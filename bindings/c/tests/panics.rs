//! The guard that keeps panics from C. No input is known to cause one, so its source is built here.

#![allow(dead_code, reason = "the rest of these modules is tested from C")]

#[path = "../src/boundary.rs"]
mod boundary;
#[path = "../src/error.rs"]
mod error;

use std::ffi::CStr;
use std::panic::panic_any;

use error::{Error, LINSAT_ERROR_INTERNAL, linsat_error_kind, linsat_error_message};

/// A panic that got this far would abort the test.
extern "C" fn entry(which: u32) -> Option<Box<Error>> {
    boundary::guard(|| match which {
        0 => panic!("a constant"),
        1 => panic!("number\0{which}"),
        _ => panic_any(which),
    })
}

#[test]
fn a_panic_becomes_an_error_with_its_message() {
    for (which, cause) in (0..).zip(["a constant", "number\\001", "a panic"]) {
        let error = entry(which);
        assert_eq!(linsat_error_kind(error.as_deref()), LINSAT_ERROR_INTERNAL);
        // SAFETY: the message lasts as long as the error.
        let message = unsafe { CStr::from_ptr(linsat_error_message(error.as_deref())) };
        assert_eq!(message.to_str(), Ok(&*format!("{cause} (this is a bug in linsat)")));
    }
}

#[test]
fn a_panic_while_a_handle_is_freed_stops_there() {
    struct Handle<'a>(&'a mut bool);
    impl Drop for Handle<'_> {
        fn drop(&mut self) {
            *self.0 = true;
            panic!("in a drop");
        }
    }
    let mut is_dropped = false;
    boundary::free(Some(Box::new(Handle(&mut is_dropped))));
    assert!(is_dropped);
}
