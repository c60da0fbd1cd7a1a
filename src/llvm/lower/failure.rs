//! Calling the context, and giving up when it or a check says so.

use super::Lowering;
use crate::Result;
use crate::ir::{Attribute, Op};
use crate::llvm::abi::{Service, Site};
use crate::llvm::text::{Lane, Operand, Ty, list, quoted, symbol};

/// The position of `op`, as the context takes it.
pub(super) fn site(op: &Op) -> Operand {
    Ty::I64.int(Site::new(op.position).0)
}

impl Lowering<'_> {
    /// The text of a call to one of the context's services, which returns a `result`.
    pub(super) fn service(&self, result: &str, service: Service, arguments: &[Operand]) -> String {
        let slot = self.b.offset(self.context, Lane::Int(8), Ty::I64.int(service as i64));
        let function = self.b.load(Ty::PTR, slot);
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

    pub(super) fn assert(&mut self, op: &Op) -> Result<Vec<Operand>> {
        let [condition] = self.exactly(op, &op.operands)?;
        let message = op.require("msg", Attribute::as_str)?.as_bytes();
        let (name, length) = (self.companion("message"), message.len());
        let text = format!("{} = private constant [{length} x i8] c", symbol(&name));
        self.b.unit().define(&name, &(text + &quoted(message)));
        self.leave_unless(condition, || {
            let arguments = [self.b.address_of(&name), Ty::I64.int(length as i64), site(op)];
            self.b.effect(self.service("void", Service::Fail, &arguments));
        });
        Ok(Vec::new())
    }
}
