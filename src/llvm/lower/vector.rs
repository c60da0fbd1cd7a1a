//! The ops that make vectors: constants, masks, broadcasts and casts.

use itertools::Itertools;

use super::rows::{Shape, Vector, positions};
use super::types::lane;
use super::{Lowering, malformed, unsupported};
use crate::Result;
use crate::ir::{Attribute, ElementsData, Op, Scalar, Value};
use crate::llvm::text::{Lane, Operand, Ty, index};

impl<'a> Lowering<'a> {
    pub(super) fn constant(&self, op: &Op) -> Result<Vec<Operand>> {
        let shape = self.types.result(op)?;
        let splat = |ty: Ty, value: Scalar| ty.with(lane(value.element())).splat(value.bits());
        let vector = match op.require("value", Some)? {
            Attribute::Scalar(value) => shape.repeat(splat(shape.row, *value)),
            Attribute::Elements(elements) => match elements.data {
                ElementsData::Splat(value) => shape.repeat(splat(shape.row, value)),
                _ if shape.row.scalable => return Err(unsupported(op, " with scalable lanes")),
                _ => {
                    let (tensor, ty) = (elements.to_tensor()?, Ty::scalar(shape.row.lane));
                    let lanes = (0..tensor.len()).map(|at| splat(ty, tensor.get(at)));
                    Vector::assemble(&self.b, shape, &lanes.collect_vec())
                }
            },
            _ => return Err(op.invalid("needs a number or a dense vector as its value")),
        };
        Ok(vector.rows)
    }

    /// Any value may stand for poison, and zero cannot get past the checks that guard memory.
    pub(super) fn poison(&self, op: &Op) -> Result<Vec<Operand>> {
        Ok(self.types.pieces(op.results.iter().map(Value::ty))?.into_iter().map(Ty::zero).collect())
    }

    pub(super) fn vscale(&self) -> Operand {
        if self.types.scalable { self.b.vscale() } else { index(1) }
    }

    pub(super) fn create_mask(&self, op: &Op) -> Result<Vec<Operand>> {
        self.mask(op, &self.types.result(op)?, &self.pieces(&op.operands)?)
    }

    pub(super) fn constant_mask(&self, op: &Op) -> Result<Vec<Operand>> {
        let (shape, sizes) =
            (self.types.result(op)?, op.require("mask_dim_sizes", Attribute::as_ints)?);
        let mut bounds = sizes.into_iter().map(|size| Ty::I64.int(size)).collect_vec();
        // A scalable axis is all on or all off.
        if let Some(last) = bounds.last_mut().filter(|_| shape.row.scalable) {
            *last = self.b.times(*last, self.vscale());
        }
        self.mask(op, &shape, &bounds)
    }

    /// The rows of the mask of the positions that are below `bounds` on every axis.
    fn mask(&self, op: &Op, shape: &Shape, bounds: &[Operand]) -> Result<Vec<Operand>> {
        let (b, (&last, outer)) = (&self.b, bounds.split_last().ok_or_else(|| malformed(op))?);
        let lanes = self.lanes_below(shape.row, last);
        let row = |position: Vec<usize>| {
            let inside = position.into_iter().zip(outer);
            let inside = inside.map(|(at, &bound)| b.icmp("slt", index(at), bound));
            let inside = inside.reduce(|all, one| b.and(all, one));
            inside.map_or(lanes, |inside| b.select(inside, lanes, lanes.ty.zero()))
        };
        Ok(positions(shape.outer()).map(row).collect())
    }

    /// The mask of the lanes of a `row` below `bound`. Clamping lets 32-bit lanes be compared.
    pub(super) fn lanes_below(&self, row: Ty, bound: Operand) -> Operand {
        let b = &self.b;
        let bound = b.intrinsic("smax", &[bound, bound.ty.zero()]);
        if row.scalable {
            let ty = row.with(Lane::Int(1));
            let name = format!("llvm.get.active.lane.mask.{}.i64", ty.mangled());
            return b.call(ty, &name, &[index(0), bound]);
        }
        let bound = b.intrinsic("smin", &[bound, b.lane_count(row)]);
        let bound = b.broadcast(b.cast("trunc", bound, Lane::Int(32)), row);
        b.icmp("slt", b.step(bound.ty), bound)
    }

    pub(super) fn broadcast(&self, op: &Op) -> Result<Vec<Operand>> {
        let [source] = self.vectors(op)?;
        Ok(self.stretched(&source, &self.types.result(op)?)?.rows)
    }

    pub(super) fn shape_cast(&self, op: &Op) -> Result<Vec<Operand>> {
        let [source] = self.vectors(op)?;
        Ok(self.reshaped(&source, &self.types.result(op)?)?.rows)
    }

    pub(super) fn vector_bitcast(&self, op: &Op) -> Result<Vec<Operand>> {
        let ([source], ty) = (self.vectors(op)?, self.types.result(op)?.row);
        let from = source.shape.row;
        // LLVM reinterprets only SVE registers that are full.
        let is_full = |ty: Ty| ty.lane.bits() > 1 && ty.count() * ty.lane.bits() >= 128;
        if ty.scalable && ty.count() != from.count() && !(is_full(ty) && is_full(from)) {
            return Err(unsupported(op, " of a scalable vector that fills no register"));
        }
        Ok(source.map(|row| self.b.bitcast(row, ty)).rows)
    }

    /// Lowers `vector.from_elements`.
    pub(super) fn assemble(&self, op: &Op) -> Result<Vec<Operand>> {
        Ok(Vector::assemble(&self.b, self.types.result(op)?, &self.pieces(&op.operands)?).rows)
    }

    /// Lowers `vector.to_elements`.
    pub(super) fn disassemble(&self, op: &Op) -> Result<Vec<Operand>> {
        let [source] = self.vectors(op)?;
        Ok(source.scalars(&self.b))
    }
}
