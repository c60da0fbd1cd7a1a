//! One call from C into a file that stands alone, as `standalone/runtime.c` serves it.

use crate::llvm::text::{Builder, Lane, Operand, Ty};

/// Room for the runtime's `Call`.
const CALL_BYTES: usize = 128;
/// Room for the runtime's `Given`.
const GIVEN_BYTES: usize = 24;

/// Appends the calls to the runtime that surround a call of generated code.
pub(super) struct Session<'a> {
    b: &'a Builder,
    pub(super) context: Operand,
}

impl<'a> Session<'a> {
    /// Starts a call, which may have failed already.
    pub(super) fn open(b: &'a Builder) -> Self {
        let context = b.alloca(format_args!("[{CALL_BYTES} x i8]"), align_of::<u64>());
        b.call_void("linsat.enter", &[context]);
        Self { b, context }
    }

    /// Lets the function deallocate the memref at `base`, by a `free` of `allocated`.
    pub(super) fn adopt(&self, allocated: Operand, base: Operand) {
        let room = self.b.alloca(format_args!("[{GIVEN_BYTES} x i8]"), align_of::<u64>());
        self.b.call_void("linsat.adopt", &[self.context, room, allocated, base]);
    }

    /// Marks the call as failed by a bad argument, unless `condition` holds.
    pub(super) fn require(&self, condition: Operand, message: &str) {
        let holds = self.b.cast("zext", condition, Lane::Int(32));
        self.b.call_void("linsat.require", &[self.context, holds, self.b.data(message.as_bytes())]);
    }

    /// Goes on unless the call has failed. Then it runs what `give_up` appends, which ends a block.
    pub(super) fn proceed_or(&self, give_up: impl FnOnce()) {
        let b = self.b;
        let (failed, passed) = (b.block([]), b.block([]));
        b.branch(b.call(Ty::BOOL, "linsat.is_ok", &[self.context]), (passed, &[]), (failed, &[]));
        b.enter(failed);
        give_up();
        b.enter(passed);
    }

    /// Calls one of the runtime's functions that return an address.
    pub(super) fn address(&self, service: &str, arguments: &[Operand]) -> Operand {
        self.b.call(Ty::PTR, &format!("linsat.{service}"), &[&[self.context], arguments].concat())
    }

    /// Ends the call, stores its message at `message` unless that is null, and returns its status.
    pub(super) fn close(&self, message: Operand) -> Operand {
        self.b.call(Ty::I32, "linsat.leave", &[self.context, message])
    }

    pub(super) fn close_or_abort(&self) {
        self.b.call_void("linsat.leave_or_abort", &[self.context]);
    }
}
