//! The contract between generated code and whatever runs it.
//!
//! Every generated function takes a [`Context`] first and returns, ahead of its results, whether it
//! succeeded. A function that fails has already told the context why; its callers just return.

use std::ffi::c_void;
use std::mem::offset_of;

use crate::error::Position;
use crate::ir::Type;

/// The least alignment of an allocation, in bytes: a cache line, and the widest vector.
pub(crate) const ALIGNMENT: usize = 64;

/// What a recursion leaves of a stack, for its last frame and for the kernels and services that it
/// calls. Of a small stack it leaves a quarter.
pub(crate) const RESERVED_STACK_BYTES: usize = 1 << 20;

/// The axes of the numbers that one element of a memref takes up. As upstream has it, each row of
/// a vector is padded to a power of two.
pub(super) fn stored_shape(element: &Type) -> Vec<u64> {
    let mut shape = element.as_vector().map_or(Vec::new(), |vector| vector.shape.clone());
    if let Some(lanes) = shape.last_mut() {
        *lanes = lanes.next_power_of_two();
    }
    shape
}

/// A function as the JIT exposes it: it reads its arguments from one array of 64-bit slots and
/// writes its results to another.
///
/// A scalar takes one slot. A memref takes one for its address and one for each dynamic size.
pub(crate) type Entry = unsafe extern "C" fn(*const Context, *const u64, *mut u64) -> bool;

/// The body of an `scf.parallel`: given its closure, it runs the iterations `start..end`, of which
/// there must be at least one.
pub(crate) type Body = unsafe extern "C" fn(*const Context, *const c_void, usize, usize) -> bool;

/// The services that generated code calls. Each takes the context itself first, so an
/// implementation can keep its state behind it. `standalone/runtime.c` holds a second implementation.
#[repr(C)]
pub(crate) struct Context {
    /// Returns that many bytes at an alignment of [`ALIGNMENT`] or more, or fails and returns null.
    /// A size that is negative or overflows arrives as `usize::MAX`.
    pub(crate) allocate: unsafe extern "C" fn(*const Context, usize, usize, Site) -> *mut c_void,
    pub(crate) free: unsafe extern "C" fn(*const Context, *mut c_void),
    /// Runs a positive number of iterations of a body, and returns whether all succeeded.
    pub(crate) parallel: unsafe extern "C" fn(*const Context, Body, *const c_void, usize) -> bool,
    /// Takes the UTF-8 message of a failed check, as an address and a length.
    pub(crate) fail: unsafe extern "C" fn(*const Context, *const u8, usize, Site),
    /// The address below which a recursion fails. A parallel body calls no recursive function, so
    /// this is on the stack of the thread that entered.
    pub(crate) stack_floor: usize,
}

/// A member of [`Context`], as its offset in bytes.
#[derive(Clone, Copy)]
#[repr(usize)]
pub(super) enum Service {
    Allocate = offset_of!(Context, allocate),
    Free = offset_of!(Context, free),
    Parallel = offset_of!(Context, parallel),
    Fail = offset_of!(Context, fail),
    StackFloor = offset_of!(Context, stack_floor),
}

/// The position of an op that can fail, as one register: negative if it has none.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub(crate) struct Site(pub(super) i64);

impl Site {
    pub(super) fn new(position: Option<Position>) -> Self {
        Self(position.map_or(-1, |Position(offset)| offset as i64))
    }

    pub(crate) fn position(self) -> Option<Position> {
        usize::try_from(self.0).ok().map(Position)
    }
}
