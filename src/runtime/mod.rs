//! Running compiled code.
//!
//! In go a lowered module, once, and tensors, on each call; out come tensors or an error. Neither
//! arguments nor results are copied.
//!
//! What stays true:
//! - A call that follows a like one makes no system call and touches no fresh page.
//! - A call that fails leaves nothing allocated, and the executable fit for the next.
//! - Any number of threads may call one executable at once.
//!
//! Generated kernels are trusted to stay within their buffers, and not to write to arguments or
//! constants. What a user wrote checks its own accesses.

mod allocator;
mod block;
mod call;
mod executable;
mod globals;
mod guard;
mod pool;
mod signature;
mod stack;
#[cfg(test)]
mod tests;

pub(crate) use executable::{Executable, Setup};

/// Keeps a value on cache lines of its own. Two lines, since CPUs fetch them in pairs.
#[derive(Default)]
#[repr(align(128))]
struct Padded<T>(T);

/// Locks `mutex`. No code here can panic halfway through an update, so poison means nothing.
fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
