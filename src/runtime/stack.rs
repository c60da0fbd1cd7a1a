//! How deep generated code may go on the stack of the thread that calls it.

#![allow(unsafe_code)]

use std::ops::Range;

use crate::llvm::abi::RESERVED_STACK_BYTES;

/// The address below which a recursion must stop. Zero if the system does not tell, or if the caller
/// is not on its thread's own stack, as a coroutine is not.
pub(super) fn floor() -> usize {
    thread_local! {
        static EXTENT: Range<usize> = extent().unwrap_or_default();
    }
    let here = 0_u8;
    EXTENT.with(|extent| match extent.contains(&(&raw const here).addr()) {
        true => extent.start + RESERVED_STACK_BYTES.min(extent.len() / 4),
        false => 0,
    })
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
