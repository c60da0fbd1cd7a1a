//! Constants, and the ops that move lanes without computing on them.

use super::types::{lane, result_type};
use super::{Lowering, malformed};
use crate::Result;
use crate::ir::{Attribute, ElementsData, Op, Scalar};
use crate::llvm::text::{Lane, Operand, Ty};

impl<'a> Lowering<'a> {
    pub(super) fn constant(&mut self, op: &'a Op) -> Result<Operand> {
        let ty = result_type(op)?;
        self.constants.insert(op.results[0].clone(), op);
        let splat = |ty: Ty, value: Scalar| ty.with(lane(value.element())).splat(value.bits());
        match op.require("value", Some)? {
            Attribute::Scalar(value) => Ok(splat(ty, *value)),
            Attribute::Elements(elements) => {
                if let ElementsData::Splat(value) = elements.data {
                    return Ok(splat(ty, value));
                }
                let tensor = elements.to_tensor()?;
                let lanes = (0..tensor.len()).map(|at| splat(Ty::scalar(ty.lane), tensor.get(at)));
                Ok(self.b.vector(ty, &lanes.collect::<Vec<_>>()))
            }
            _ => Err(op.invalid("needs a number or a dense vector as its value")),
        }
    }

    /// The vector 0, 1, 2, ...
    pub(super) fn step(&self, ty: Ty) -> Operand {
        let lanes: Vec<_> = (0..ty.count()).map(|at| Ty::scalar(ty.lane).int(at.into())).collect();
        self.b.vector(ty, &lanes)
    }

    pub(super) fn create_mask(&self, op: &Op) -> Result<Operand> {
        let [bound] = self.exactly(op, &op.operands)?;
        Ok(self.mask(result_type(op)?.count(), bound))
    }

    pub(super) fn constant_mask(&self, op: &Op) -> Result<Operand> {
        let bound = op.require("mask_dim_sizes", |sizes| sizes.as_ints()?.first().copied())?;
        Ok(self.mask(result_type(op)?.count(), Ty::I64.int(bound)))
    }

    /// The mask of the lanes below `bound`. Clamping lets the comparison be of 32-bit lanes.
    fn mask(&self, lanes: u32, bound: Operand) -> Operand {
        let b = &self.b;
        let bound = b.intrinsic("smax", &[bound, bound.ty.zero()]);
        let bound = b.intrinsic("smin", &[bound, bound.ty.int(lanes.into())]);
        let bound = b.broadcast(b.cast("trunc", bound, Lane::Int(32)), lanes);
        b.icmp("slt", self.step(bound.ty), bound)
    }

    pub(super) fn broadcast(&self, op: &Op) -> Result<Operand> {
        let ([source], ty) = (self.exactly(op, &op.operands)?, result_type(op)?);
        Ok(match source.ty.lanes {
            None => self.b.broadcast(source, ty.count()),
            Some(1) => self.b.shuffle(source, source, (0..ty.count()).map(|_| 0)),
            Some(_) => source,
        })
    }

    pub(super) fn vector_bitcast(&self, op: &Op) -> Result<Operand> {
        let [source] = self.exactly(op, &op.operands)?;
        Ok(self.b.bitcast(source, result_type(op)?))
    }

    /// Lowers `vector.from_elements`.
    pub(super) fn assemble(&self, op: &Op) -> Result<Operand> {
        Ok(self.b.vector(result_type(op)?, &self.pieces(&op.operands)?))
    }

    pub(super) fn extract(&self, op: &Op) -> Result<Operand> {
        let (source, dynamic) = op.operands.split_at_checked(1).ok_or_else(|| malformed(op))?;
        let [source] = self.exactly(op, source)?;
        match self.mixed(op, "static_position", dynamic)?[..] {
            [] => Ok(source),
            [at] => Ok(self.b.extract(source, at)),
            _ => Err(malformed(op)),
        }
    }

    pub(super) fn insert(&self, op: &Op) -> Result<Operand> {
        let (values, dynamic) = op.operands.split_at_checked(2).ok_or_else(|| malformed(op))?;
        let [value, vector] = self.exactly(op, values)?;
        match self.mixed(op, "static_position", dynamic)?[..] {
            [] => Ok(value),
            [at] => Ok(self.b.insert(vector, value, at)),
            _ => Err(malformed(op)),
        }
    }

    pub(super) fn shuffle(&self, op: &Op) -> Result<Operand> {
        let [left, right] = self.exactly(op, &op.operands)?;
        let [first, second] = [left, right].map(|vector| i64::from(vector.ty.count()));
        let within = |mask: &Vec<i64>| mask.iter().all(|&at| at < first + second);
        let mask = op.require("mask", |mask| mask.as_ints().filter(within))?;
        // LLVM wants operands of one length, so the shorter is padded.
        let longest = first.max(second);
        let pad = |vector, lanes| {
            let positions = (0..longest).map(|at| if at < lanes { at } else { -1 });
            if lanes == longest { vector } else { self.b.shuffle(vector, vector, positions) }
        };
        let positions =
            mask.into_iter().map(|at| if at < first { at } else { at - first + longest });
        Ok(self.b.shuffle(pad(left, first), pad(right, second), positions))
    }
}
