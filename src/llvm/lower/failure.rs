//! Calling the context, and giving up when it or a check says so.

use super::Lowering;
use crate::Result;
use crate::ir::{Attribute, Op};
use crate::llvm::abi::{Service, Site};
use crate::llvm::text::{Lane, Operand, Ty, index, list};

/// The position of `op`, as the context takes it.
pub(super) fn site(op: &Op) -> Operand {
    Ty::I64.int(Site::new(op.position).0)
}

impl Lowering<'_> {
    fn member(&self, service: Service) -> Operand {
        self.b.load(Ty::PTR, self.b.offset(self.context, Lane::Int(8), index(service as usize)))
    }

    /// Fails at the call `op` if the stack is nearly full. Counting calls is not enough, since a
    /// frame holds the vectors that are spilled.
    pub(super) fn require_stack(&self, op: &Op) {
        let top = self.b.call(Ty::PTR, "llvm.stacksave.p0", &[]);
        let has_room = self.b.icmp("ugt", top, self.member(Service::StackFloor));
        self.require(op, has_room, "calls nest too deeply for the stack");
    }

    /// The text of a call to one of the context's services, which returns a `result`.
    pub(super) fn service(&self, result: &str, service: Service, arguments: &[Operand]) -> String {
        let function = self.member(service);
        format!("call {result} {function:#}({}, {})", self.context, list(arguments))
    }

    /// Goes on if `condition` holds. Otherwise runs what `report` appends, and returns a failure.
    pub(super) fn leave_unless(&self, condition: Operand, report: impl FnOnce()) {
        let b = &self.b;
        let (failed, passed) = (b.block([]), b.block([]));
        let expected = b.intrinsic("expect", &[condition, Ty::BOOL.int(1)]);
        b.branch(expected, (passed, &[]), (failed, &[]));
        b.enter(failed);
        report();
        self.leave(false, &[]);
        b.enter(passed);
    }

    /// Fails at `op` with `message`, unless `condition` holds.
    pub(super) fn require(&self, op: &Op, condition: Operand, message: &str) {
        self.leave_unless(condition, || {
            let arguments = [self.b.data(message.as_bytes()), index(message.len()), site(op)];
            self.b.effect(self.service("void", Service::Fail, &arguments));
        });
    }

    /// In a function that a user wrote, fails unless `left` and `right` compare so in every lane.
    pub(super) fn check(
        &self,
        op: &Op,
        (left, predicate, right): (Operand, &str, Operand),
        message: &str,
    ) {
        if self.by_user() {
            let holds = self.b.icmp(predicate, left, right);
            let holds = if holds.ty.lanes.is_some() { self.b.reduce("and", holds) } else { holds };
            self.require(op, holds, &format!("`{}` {message}", op.name));
        }
    }

    pub(super) fn assert(&self, op: &Op) -> Result<Vec<Operand>> {
        let [condition] = self.exactly(op, &op.operands)?;
        self.require(op, condition, op.require("msg", Attribute::as_str)?);
        Ok(Vec::new())
    }
}
