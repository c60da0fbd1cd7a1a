//! The affine ops that compute an index.

use super::{Lowering, integer, malformed};
use crate::Result;
use crate::ir::{AffineExpr, AffineOp, Attribute, Op, Plain};
use crate::llvm::text::{Operand, Ty};

impl Lowering<'_> {
    /// `affine.apply`, and `affine.min` and `affine.max`, which `combine` several results.
    pub(super) fn affine(&self, op: &Op, combine: Plain) -> Result<Operand> {
        let (map, inputs) = (op.require("map", Attribute::as_map)?, self.pieces(&op.operands)?);
        if inputs.len() != map.dims + map.symbols {
            return Err(malformed(op));
        }
        let results =
            map.results.iter().map(|it| self.expression(op, it, inputs.split_at(map.dims)));
        results
            .reduce(|x, y| integer::apply(&self.b, combine, &[x, y]))
            .ok_or_else(|| malformed(op))
    }

    fn expression(&self, op: &Op, expr: &AffineExpr, inputs: (&[Operand], &[Operand])) -> Operand {
        let b = &self.b;
        let (operator, [x, y]) = match expr {
            AffineExpr::Dim(at) => return inputs.0[*at],
            AffineExpr::Symbol(at) => return inputs.1[*at],
            AffineExpr::Constant(number) => return Ty::I64.int(*number),
            AffineExpr::Binary(operator, x, y) => {
                (operator, [x, y].map(|it| self.expression(op, it, inputs)))
            }
        };
        let divide = |rounding| {
            self.require(op, b.icmp("ne", y, y.ty.zero()), "an affine expression divides by zero");
            integer::apply(b, rounding, &[x, y])
        };
        match operator {
            AffineOp::Add => b.plus(x, y),
            AffineOp::Mul => b.times(x, y),
            AffineOp::FloorDiv => divide(Plain::FloorDivSI),
            AffineOp::CeilDiv => divide(Plain::CeilDivSI),
            AffineOp::Mod => b.sub(x, b.mul(divide(Plain::FloorDivSI), y)),
        }
    }
}
