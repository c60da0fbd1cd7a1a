//! Serial control flow.

use itertools::izip;

use super::{Lowering, check_types, malformed};
use crate::Result;
use crate::ir::{Attribute, Op, Value};
use crate::llvm::text::{Operand, Ty};

/// The iterations `start`, `start + step`, ... below `end`.
#[derive(Clone, Copy)]
pub(super) struct Iterations {
    start: Operand,
    end: Operand,
    step: Operand,
    signed: bool,
    /// Whether a step from the last iteration may overflow.
    may_wrap: bool,
}

impl Iterations {
    pub(super) fn each(start: Operand, end: Operand) -> Self {
        Self { start, end, step: start.ty.int(1), signed: true, may_wrap: false }
    }

    pub(super) fn by(self, step: Operand) -> Self {
        Self { step, may_wrap: true, ..self }
    }
}

fn types_of(pieces: &[Operand]) -> Vec<Ty> {
    pieces.iter().map(|piece| piece.ty).collect()
}

impl<'a> Lowering<'a> {
    /// A loop whose `body` takes the induction variable and the carried pieces, and returns the
    /// next ones. The test is at the bottom, where LLVM wants it, so no pass has to move it there.
    pub(super) fn counted_loop(
        &mut self,
        Iterations { start, end, step, signed, may_wrap }: Iterations,
        initial: &[Operand],
        body: impl FnOnce(&mut Self, &[Operand]) -> Result<Vec<Operand>>,
    ) -> Result<Vec<Operand>> {
        let (below, add, subtract) =
            if signed { ("slt", "add nsw", "ssub.sat") } else { ("ult", "add nuw", "usub.sat") };
        let last_end = may_wrap.then(|| self.b.intrinsic(subtract, &[end, step]));
        let first = [&[start], initial].concat();
        let (head, exit) = (self.b.block(types_of(&first)), self.b.block(types_of(initial)));
        self.b.branch(self.b.icmp(below, start, end), (head, &first), (exit, initial));

        let current = self.b.enter(head);
        let carried = body(self, &current)?;
        check_types(&carried, &types_of(initial))?;
        let next = self.b.binary(add, current[0], step);
        let again = [&[next], &carried[..]].concat();
        let (counter, bound) = last_end.map_or((next, end), |last_end| (current[0], last_end));
        self.b.branch(self.b.icmp(below, counter, bound), (head, &again), (exit, &carried));
        Ok(self.b.enter(exit))
    }

    pub(super) fn for_loop(&mut self, op: &'a Op) -> Result<Vec<Operand>> {
        let (bounds, initial) = op.operands.split_at_checked(3).ok_or_else(|| malformed(op))?;
        let [start, end, step] = self.exactly(op, bounds)?;
        let signed = op.property("unsignedCmp").is_none();
        // The loops of kernels, which have no position, take small steps over sizes.
        let is_generated = op.position.is_none() && !step.is_register();
        let may_wrap = !is_generated && step != step.ty.int(1);
        let iterations = Iterations { start, end, step, signed, may_wrap };
        if may_wrap {
            self.require_progress(op, iterations);
        }
        let (initial, body) = (self.pieces(initial)?, op.body(0)?);
        self.counted_loop(iterations, &initial, |this, arguments| this.block(body, arguments))
    }

    /// Fails at the loop `op` if it would start and never advance.
    pub(super) fn require_progress(&self, op: &Op, iterations: Iterations) {
        let (b, Iterations { start, end, step, signed, .. }) = (&self.b, iterations);
        let (above, at_least) = if signed { ("sgt", "sge") } else { ("ugt", "uge") };
        let ends = b.or(b.icmp(above, step, step.ty.zero()), b.icmp(at_least, start, end));
        self.require(op, ends, &format!("`{}` has a step that is not positive", op.name));
    }

    pub(super) fn conditional(&mut self, op: &'a Op) -> Result<Vec<Operand>> {
        let [condition] = self.exactly(op, &op.operands)?;
        self.choose(op, [(Some(condition), 0), (None, 1)])
    }

    /// The default is the first region.
    pub(super) fn switch(&mut self, op: &'a Op) -> Result<Vec<Operand>> {
        let [selector] = self.exactly(op, &op.operands)?;
        let cases = op.require("cases", Attribute::as_ints)?.into_iter();
        let tests: Vec<_> =
            cases.map(|case| Some(self.b.icmp("eq", selector, selector.ty.int(case)))).collect();
        self.choose(op, tests.into_iter().zip(1..).chain([(None, 0)]))
    }

    /// Runs the region of the first of `arms` whose condition holds. The last alone has none.
    fn choose(
        &mut self,
        op: &'a Op,
        arms: impl IntoIterator<Item = (Option<Operand>, usize)>,
    ) -> Result<Vec<Operand>> {
        let types = self.types.pieces(op.results.iter().map(Value::ty))?;
        let join = self.b.block(types.iter().copied());
        for (condition, region) in arms {
            let next = condition.map(|condition| {
                let (taken, next) = (self.b.block([]), self.b.block([]));
                self.b.branch(condition, (taken, &[]), (next, &[]));
                self.b.enter(taken);
                next
            });
            let absent = op.regions.get(region).is_none_or(|region| region.blocks.is_empty());
            let yielded = if absent { Vec::new() } else { self.block(op.body(region)?, &[])? };
            check_types(&yielded, &types)?;
            self.b.jump(join, &yielded);
            if let Some(next) = next {
                self.b.enter(next);
            }
        }
        Ok(self.b.enter(join))
    }

    pub(super) fn while_loop(&mut self, op: &'a Op) -> Result<Vec<Operand>> {
        let initial = self.pieces(&op.operands)?;
        let head = self.b.block(types_of(&initial));
        self.b.jump(head, &initial);

        let tested = self.block(op.body(0)?, &self.b.enter(head))?;
        let (&condition, forwarded) = tested.split_first().ok_or_else(|| malformed(op))?;
        let (body, exit) = (self.b.block([]), self.b.block([]));
        self.b.branch(condition, (body, &[]), (exit, &[]));

        self.b.enter(body);
        let next = self.block(op.body(1)?, forwarded)?;
        check_types(&next, &types_of(&initial))?;
        self.b.jump(head, &next);
        self.b.enter(exit);
        Ok(forwarded.to_vec())
    }

    pub(super) fn select(&self, op: &Op) -> Result<Vec<Operand>> {
        let [condition, yes, no] = &op.operands[..] else { return Err(malformed(op)) };
        let pieces = |value| self.pieces(std::slice::from_ref(value));
        let (condition, yes, no) = (pieces(condition)?, pieces(yes)?, pieces(no)?);
        // A scalar condition serves every piece.
        let pieces = izip!(condition.into_iter().cycle(), yes, no);
        Ok(pieces.map(|(condition, yes, no)| self.b.select(condition, yes, no)).collect())
    }
}
