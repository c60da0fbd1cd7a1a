//! One call into generated code, and the context that serves it.

#![allow(unsafe_code)]

use std::ffi::c_void;
use std::sync::{Arc, OnceLock};

use super::allocator::{Allocator, Borrower};
use super::pool::Pool;
use super::stack;
use crate::ir::Bytes;
use crate::llvm::abi::{Body, Context, Entry, Site};
use crate::{Error, Result};

/// The context comes first, so the address that generated code holds is also the call's.
#[repr(C)]
pub(super) struct Call<'a> {
    context: Context,
    pool: &'a Pool,
    allocator: &'a Arc<Allocator>,
    /// The first failure.
    error: OnceLock<Error>,
}

impl Call<'_> {
    /// Runs `body` with a fresh call, and then frees whatever that has left allocated.
    pub(super) fn scope<T>(
        pool: &Pool,
        allocator: &Arc<Allocator>,
        body: impl FnOnce(&Call<'_>) -> T,
    ) -> T {
        let context = Context { allocate, free, parallel, fail, stack_floor: stack::floor() };
        let call = Call { context, pool, allocator, error: OnceLock::new() };
        allocator.serve(call.borrower(), || body(&call))
    }

    /// # Safety
    /// The code of `entry` must be alive, and the slots must be as its signature has them.
    pub(super) unsafe fn enter(
        &self,
        entry: Entry,
        inputs: &[u64],
        outputs: &mut [u64],
    ) -> Result<()> {
        // SAFETY: promised by the caller.
        if unsafe { entry(self.context(), inputs.as_ptr(), outputs.as_mut_ptr()) } {
            return Ok(());
        }
        Err(self.error.get().cloned().unwrap_or_else(|| Error::internal("a failure has no cause")))
    }

    /// The first `length` bytes of a block that this call allocated at `address`, to keep.
    pub(super) fn detach(&self, address: usize, length: usize) -> Option<Bytes> {
        self.allocator.detach(self.borrower(), address, length)
    }

    fn context(&self) -> *const Context {
        std::ptr::from_ref(self).cast()
    }

    fn borrower(&self) -> Borrower {
        Borrower(self.context().addr())
    }

    fn report(&self, error: Error, site: Site) {
        self.error.get_or_init(|| error.at(site.position()));
    }

    /// # Safety
    /// `context` must be the one that [`enter`](Self::enter) gave to code that is still running.
    unsafe fn of<'a>(context: *const Context) -> &'a Call<'a> {
        // SAFETY: it points at a call that `enter` keeps borrowed.
        unsafe { &*context.cast() }
    }
}

unsafe extern "C" fn allocate(
    context: *const Context,
    bytes: usize,
    alignment: usize,
    site: Site,
) -> *mut c_void {
    // SAFETY: generated code passes back the context that it was given.
    let call = unsafe { Call::of(context) };
    match call.allocator.allocate(Pool::current_thread(), call.borrower(), bytes, alignment) {
        Ok(address) => std::ptr::with_exposed_provenance_mut(address),
        Err(error) => {
            call.report(error, site);
            std::ptr::null_mut()
        }
    }
}

unsafe extern "C" fn free(context: *const Context, block: *mut c_void) {
    // SAFETY: generated code passes back the context that it was given.
    let call = unsafe { Call::of(context) };
    call.allocator.free(Pool::current_thread(), call.borrower(), block.addr());
}

unsafe extern "C" fn parallel(
    context: *const Context,
    body: Body,
    closure: *const c_void,
    count: usize,
) -> bool {
    // SAFETY: generated code passes back the context that it was given.
    let call = unsafe { Call::of(context) };
    let closure = closure.expose_provenance();
    call.pool.run(count, &move |range| {
        let closure = std::ptr::with_exposed_provenance(closure);
        // SAFETY: the closure is the body's own, and its frame waits for the pool. Iterations of
        // an `scf.parallel` may run at once.
        unsafe { body(call.context(), closure, range.start, range.end) }
    })
}

unsafe extern "C" fn fail(context: *const Context, message: *const u8, length: usize, site: Site) {
    // SAFETY: generated code passes back its context, and a constant of that length.
    let (call, message) =
        unsafe { (Call::of(context), std::slice::from_raw_parts(message, length)) };
    call.report(Error::runtime(String::from_utf8_lossy(message)), site);
}
