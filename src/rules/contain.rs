//! Surviving a rule that hands a primitive attributes which do not belong together.
//!
//! A primitive indexes one attribute by the axes of another, as a pattern pairs them. Sorts cannot
//! show that a user's rule swapped two views, and checking every index would bury what each
//! primitive says. Primitives only read, so one that panics leaves nothing half done.

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

thread_local!(static IS_CONTAINED: Cell<bool> = const { Cell::new(false) });

/// What `read` returns, or `None` if it panics, which prints nothing.
pub(super) fn contain<T>(read: impl FnOnce() -> T) -> Option<T> {
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let report = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            if !IS_CONTAINED.get() {
                report(panic);
            }
        }));
    });
    let was_contained = IS_CONTAINED.replace(true);
    let result = panic::catch_unwind(AssertUnwindSafe(read));
    IS_CONTAINED.set(was_contained);
    result.ok()
}
