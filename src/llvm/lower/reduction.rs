//! `vector.reduction`.

use super::{Lowering, malformed};
use crate::Result;
use crate::ir::{Attribute, ElementType, FpMode, Op, Plain, ScalarOp};
use crate::llvm::text::{Operand, Ty};

/// The op that a `#vector.kind` applies, and for integers the name of LLVM's reduction by it.
fn combiner(kind: &str, element: ElementType) -> Option<(Plain, Option<&'static str>)> {
    Some(match (kind, element.is_float()) {
        ("add", true) => (Plain::AddF, None),
        ("mul", true) => (Plain::MulF, None),
        ("minnumf", true) => (Plain::MinNumF, None),
        ("maxnumf", true) => (Plain::MaxNumF, None),
        ("minimumf", true) => (Plain::MinimumF, None),
        ("maximumf", true) => (Plain::MaximumF, None),
        ("add", false) => (Plain::AddI, Some("add")),
        ("mul", false) => (Plain::MulI, Some("mul")),
        ("minsi", false) => (Plain::MinSI, Some("smin")),
        ("maxsi", false) => (Plain::MaxSI, Some("smax")),
        ("minui", false) => (Plain::MinUI, Some("umin")),
        ("maxui", false) => (Plain::MaxUI, Some("umax")),
        ("and", false) => (Plain::AndI, Some("and")),
        ("or", false) => (Plain::OrI, Some("or")),
        ("xor", false) => (Plain::XOrI, Some("xor")),
        _ => return None,
    })
}

impl Lowering<'_> {
    pub(super) fn reduction(&self, op: &Op) -> Result<Operand> {
        let b = &self.b;
        let element = op.operands.first().and_then(|vector| vector.ty().element());
        let element = element.ok_or_else(|| malformed(op))?;
        let (plain, intrinsic) =
            op.require("kind", |kind| combiner(Attribute::as_str(kind)?, element))?;
        let combine =
            |left, right| self.apply(ScalarOp::Plain(plain), &[element; 2], &[left, right]);

        let mut terms = self.pieces(&op.operands)?;
        let mut vector = terms.remove(0);
        let lane = |vector, at| b.extract(vector, Ty::I64.int(at));
        let mut lanes = i64::from(vector.ty.count());
        if let Some(name) = intrinsic {
            terms.push(b.reduce(name, vector));
        } else if self.environment.fp == FpMode::Strict
            && matches!(plain, Plain::AddF | Plain::MulF)
        {
            terms.extend((0..lanes).map(|at| lane(vector, at)));
        } else {
            while lanes > 1 {
                if lanes % 2 == 1 {
                    terms.push(lane(vector, lanes - 1));
                }
                lanes /= 2;
                let half = |start| b.shuffle(vector, vector.ty.poison(), start..start + lanes);
                vector = combine(half(0), half(lanes));
            }
            terms.push(lane(vector, 0));
        }
        Ok(terms[1..].iter().copied().fold(terms[0], combine))
    }
}
