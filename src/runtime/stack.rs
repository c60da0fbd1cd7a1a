//! How deep generated code may go on the stack of the thread that calls it.

#![allow(unsafe_code)]

use std::ops::Range;

/// Left for the last frame of a recursion, and for the kernels and services that it calls.
const RESERVED_BYTES: usize = 1 << 20;

/// The address below which a recursion must stop. Zero if the system does not tell.
pub(super) fn floor() -> usize {
    thread_local! {
        static FLOOR: usize = extent().map_or(0, |it| it.start + RESERVED_BYTES.min(it.len() / 4));
    }
    FLOOR.with(|floor| *floor)
}

#[cfg(target_os = "linux")]
fn extent() -> Option<Range<usize>> {
    let mut attributes = std::mem::MaybeUninit::uninit();
    let (mut start, mut bytes) = (std::ptr::null_mut(), 0);
    // SAFETY: the attributes are read and destroyed only once they have been filled in.
    unsafe {
        if libc::pthread_getattr_np(libc::pthread_self(), attributes.as_mut_ptr()) != 0 {
            return None;
        }
        libc::pthread_attr_getstack(attributes.as_ptr(), &raw mut start, &raw mut bytes);
        libc::pthread_attr_destroy(attributes.as_mut_ptr());
    }
    Some(start.addr()..start.addr() + bytes)
}

#[cfg(not(target_os = "linux"))]
fn extent() -> Option<Range<usize>> {
    None
}
