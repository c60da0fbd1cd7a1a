//! `scf.parallel`: the body becomes a function that the context calls on ranges of iterations.

use indexmap::{IndexMap, IndexSet};

use super::control::Iterations;
use super::{Linkage, Lowering, malformed, unsupported};
use crate::Result;
use crate::ir::{Block, Op, Value};
use crate::llvm::abi::{ALIGNMENT, Service};
use crate::llvm::text::{Operand, Ty, struct_type};

/// What a body takes from the function around it.
struct Closure {
    values: IndexSet<Value>,
    /// The registers among their pieces, in the order of the closure's fields.
    fields: IndexSet<Operand>,
    layout: String,
}

impl<'a> Lowering<'a> {
    pub(super) fn parallel(&mut self, op: &'a Op) -> Result<Vec<Operand>> {
        let body = op.body(0)?;
        if body.arguments.len() != 1 || !op.results.is_empty() {
            return Err(unsupported(op, " with several axes or with reductions"));
        }
        let [start, end, step] = self.exactly(op, &op.operands)?;
        if [start, end, step].iter().any(|bound| bound.ty != Ty::I64) {
            return Err(malformed(op));
        }
        let closure = self.closure(body, [start, step]);
        if closure.fields.iter().any(|field| field.ty.scalable) {
            return Err(unsupported(op, " that captures a scalable vector"));
        }
        if step != Ty::I64.int(1) {
            self.require_progress(op, Iterations::each(start, end).by(step));
        }
        let name = self.outline(body, &closure, start, step)?;

        let b = &self.b;
        let (run, done) = (b.block([]), b.block([]));
        b.branch(b.icmp("slt", start, end), (run, &[]), (done, &[]));
        b.enter(run);
        // On lines of its own, so that workers do not share one with the caller's stack.
        let address = b.alloca(&closure.layout, ALIGNMENT);
        for (at, &field) in closure.fields.iter().enumerate() {
            b.store(field, b.field(address, &closure.layout, at));
        }
        let one = Ty::I64.int(1);
        let mut count = b.add(b.binary("udiv", b.sub(b.sub(end, start), one), step), one);
        if self.by_user() {
            // The body counts in signed numbers, and no loop lasts long enough to tell.
            count = b.intrinsic("umin", &[count, Ty::I64.int(i64::MAX)]);
        }
        let arguments = [b.address_of(&name), address, count];
        let succeeded =
            b.value(Ty::BOOL, self.service("zeroext i1", Service::Parallel, &arguments));
        self.leave_unless(succeeded, || {});
        b.jump(done, &[]);
        Ok(b.enter(done))
    }

    fn closure(&self, body: &Block, bounds: [Operand; 2]) -> Closure {
        let mut values = IndexSet::new();
        for op in &body.ops {
            op.walk(&mut |op| {
                values
                    .extend(op.operands.iter().filter(|it| self.values.contains_key(it)).cloned());
            });
        }
        let computed =
            values.iter().filter(|&value| self.definition(value, "arith.constant").is_none());
        let pieces = computed.flat_map(|value| &self.values[value]).copied().chain(bounds);
        let fields: IndexSet<_> = pieces.filter(|piece| piece.is_register()).collect();
        let layout = struct_type(fields.iter().map(|field| field.ty.stored()));
        Closure { values, fields, layout }
    }

    /// Defines an [`abi::Body`](crate::llvm::abi::Body), and returns its name.
    fn outline(
        &mut self,
        body: &'a Block,
        closure: &Closure,
        start: Operand,
        step: Operand,
    ) -> Result<String> {
        let name = self.companion("body");
        let mut inner = Lowering::new(self.environment, self.types, name.clone(), Vec::new());
        let parameters @ [address, first, end] =
            [Ty::PTR, Ty::I64, Ty::I64].map(|ty| inner.b.register(ty));
        let load = |(at, &field): (usize, &Operand)| {
            (field, inner.b.load(field.ty, inner.b.field(address, &closure.layout, at)))
        };
        let loaded: IndexMap<_, _> = closure.fields.iter().enumerate().map(load).collect();
        let inside = |piece: &Operand| *loaded.get(piece).unwrap_or(piece);
        for value in &closure.values {
            // A constant is written out again, so that LLVM can still see what it is.
            if let Some(constant) = self.definition(value, "arith.constant") {
                inner.op(constant)?;
            } else {
                inner.values.insert(value.clone(), self.values[value].iter().map(inside).collect());
            }
        }
        inner.counted_loop(Iterations::each(first, end), &[], |inner, iteration| {
            let index = inner.b.add(inside(&start), inner.b.mul(iteration[0], inside(&step)));
            inner.block(body, &[index])
        })?;
        inner.succeed(&[]);

        let (unit, fallbacks) = inner.finish(Linkage::Internal, &parameters);
        self.b.unit().append(unit);
        self.fallbacks.get_mut().extend(fallbacks);
        Ok(name)
    }
}
