//! Combining the lanes of a row, and scanning along an axis.

use std::iter;

use itertools::Itertools;

use super::rows::{Spill, Sweep, Vector, registers};
use super::shuffle::moves_scalable_axis;
use super::{Lowering, malformed};
use crate::Result;
use crate::ir::{Attribute, CombiningKind, ElementType, Op, Plain, Scalar};
use crate::llvm::text::{Operand, Ty, index};

/// A longer row is combined in order by a loop.
const MAX_UNROLLED_LANES: u32 = 64;

/// An op that combines two numbers, and their type.
#[derive(Clone, Copy)]
pub(super) struct Combiner {
    pub(super) op: Plain,
    pub(super) element: ElementType,
}

impl Combiner {
    /// The `kind` of `op`, on the elements of its first result.
    pub(super) fn of(op: &Op) -> Result<Self> {
        let element = op.results.first().and_then(|result| result.ty().element());
        let element = element.ok_or_else(|| malformed(op))?;
        let kind = op.property("kind").map_or(Ok(CombiningKind::Add), |_| CombiningKind::of(op))?;
        let wrong = || op.invalid(format!("cannot combine {element} by `{}`", kind.name()));
        Ok(Self { op: kind.op(element).ok_or_else(wrong)?, element })
    }

    /// The name of an `llvm.vector.reduce` that does the same to a `row`, in some order.
    fn intrinsic(self, row: Operand) -> Option<&'static str> {
        let (scalable, wide) = (row.ty.scalable, self.element.bits() > 16);
        Some(match self.op {
            Plain::AddI => "add",
            Plain::MulI if !scalable => "mul",
            Plain::MinSI => "smin",
            Plain::MaxSI => "smax",
            Plain::MinUI => "umin",
            Plain::MaxUI => "umax",
            Plain::AndI => "and",
            Plain::OrI => "or",
            Plain::XOrI => "xor",
            Plain::MinimumF if scalable && wide => "fminimum",
            Plain::MaximumF if scalable && wide => "fmaximum",
            _ => return None,
        })
    }
}

impl Lowering<'_> {
    pub(super) fn combine(&self, combiner: Combiner, left: Operand, right: Operand) -> Operand {
        self.apply(combiner.op.into(), &[combiner.element; 2], &[left, right])
    }

    /// Combines `start`, and then the lanes of `row` that `mask` has on.
    pub(super) fn reduce(
        &self,
        combiner: Combiner,
        start: Option<Operand>,
        mut row: Operand,
        mask: Option<Operand>,
    ) -> Operand {
        let (b, ty) = (&self.b, row.ty);
        let neutral = neutral(combiner.op, combiner.element).bits();
        if let Some(mask) = mask {
            row = b.select(mask, row, ty.splat(neutral));
        }
        let combine = |left, right| self.combine(combiner, left, right);
        let rounds = matches!(combiner.op, Plain::AddF | Plain::MulF);
        let in_order = rounds && combiner.op.mode_to_reorder() > self.environment.fp;
        let first = || start.unwrap_or(b.extract(ty.splat(neutral), index(0)));
        let mut terms = Vec::from_iter(start);
        let lane = |row, at: i64| b.extract(row, index(at as usize));
        let mut lanes = i64::from(ty.count());
        if let Some(name) = combiner.intrinsic(row) {
            // Extending the sign keeps both the signed and the unsigned order.
            let whole = b.reduce(name, b.cast("sext", row, ty.stored().lane));
            terms.push(b.cast("trunc", whole, ty.lane));
        } else if ty.scalable && combiner.op == Plain::AddF && combiner.element.bits() > 16 {
            let (start, name) = (first(), format!("llvm.vector.reduce.fadd.{}", ty.mangled()));
            let call = b.invocation(start.ty, &name, &[start, row]);
            let call = if in_order { call } else { call.replacen("call", "call reassoc", 1) };
            return b.value(start.ty, call);
        } else if ty.scalable || (in_order && ty.count() > MAX_UNROLLED_LANES) {
            let spill = Spill::of(b, &[row]);
            return b.fold(b.lane_count(ty), first(), |at, sum| combine(sum, spill.lane(b, at)));
        } else if in_order {
            terms.extend((0..lanes).map(|at| lane(row, at)));
        } else {
            while lanes > 1 {
                if lanes % 2 == 1 {
                    terms.push(lane(row, lanes - 1));
                }
                lanes /= 2;
                let half = |start| b.shuffle(row, row.ty.poison(), start..start + lanes);
                row = combine(half(0), half(lanes));
            }
            terms.push(lane(row, 0));
        }
        terms[1..].iter().copied().fold(terms[0], combine)
    }

    pub(super) fn reduction(&self, op: &Op, mask: Option<&Vector>) -> Result<Vec<Operand>> {
        let (combiner, operands) = (Combiner::of(op)?, self.pieces(&op.operands)?);
        let (&row, start) = operands.split_first().ok_or_else(|| malformed(op))?;
        // Only the sign of a zero can tell that a sum has started from its identity.
        let zero =
            (combiner.op == Plain::AddF && self.by_user()).then(|| Ty::scalar(row.ty.lane).zero());
        Ok(vec![self.reduce(
            combiner,
            start.first().copied().or(zero),
            row,
            mask.map(|mask| mask.rows[0]),
        )])
    }

    /// With the scanned axis first, each step combines whole rows.
    pub(super) fn scan(&self, op: &Op) -> Result<Vec<Operand>> {
        let (b, combiner, [source, initial]) = (&self.b, Combiner::of(op)?, self.vectors(op)?);
        let rank = source.shape.axes.len();
        let axis = op.axis("reduction_dim", rank)?;
        let inclusive = op.require("inclusive", Attribute::as_int)? != 0;
        if source.shape.row.scalable && axis + 1 == rank {
            return Err(moves_scalable_axis());
        }
        let order = iter::once(axis).chain((0..rank).filter(|&it| it != axis)).collect_vec();
        let moved = self.transposed(&source, &order)?;
        let steps = moved.shape.axes[0];
        let shape = moved.shape.with_axes(vec![steps, initial.rows.len(), initial.shape.lanes()]);
        let mut rows = self.reshaped(&moved, &shape)?.rows;
        // An exclusive scan is the inclusive one of the initial value and all but the last slice.
        let width = initial.rows.len();
        if !inclusive {
            rows = [&initial.rows[..], &rows[..rows.len() - width]].concat();
        }
        let sweep = Sweep::costing(rows.len() * registers(shape.row));
        let mut table = sweep.table(b, &rows);
        sweep.run(b, &[rows.len() - width], |at| {
            let next = b.plus(at[0], index(width));
            let row = self.combine(combiner, table.row(b, at[0]), table.row(b, next));
            table.set_row(b, next, row);
        });
        let rows = table.into_rows(b);
        let total = rows[rows.len() - width..].to_vec();
        let scanned = self.reshaped(&Vector { shape, rows }, &moved.shape)?;
        let back = (0..rank).sorted_by_key(|&axis| order[axis]).collect_vec();
        Ok([self.transposed(&scanned, &back)?.rows, total].concat())
    }
}

/// The number that leaves any other as it is, when a reduction combines them by `op`.
fn neutral(op: Plain, element: ElementType) -> Scalar {
    let sign = 1 << (element.bits() - 1);
    match op {
        Plain::AddF => Scalar::float(element, -0.0),
        Plain::MulF | Plain::MulI => Scalar::int(element, 1),
        Plain::MinNumF | Plain::MaxNumF => Scalar::float(element, f64::NAN),
        Plain::MinimumF => Scalar::float(element, f64::INFINITY),
        Plain::MaximumF => Scalar::float(element, f64::NEG_INFINITY),
        Plain::AndI | Plain::MinUI => Scalar::int(element, -1),
        Plain::MinSI => Scalar::from_bits(element, sign - 1),
        Plain::MaxSI => Scalar::from_bits(element, sign),
        _ => Scalar::zero(element),
    }
}

/// What a reduction by `op` starts from if it is given nothing. As upstream, a sum starts from `+0`.
pub(crate) fn identity(op: Plain, element: ElementType) -> Scalar {
    if op == Plain::AddF { Scalar::zero(element) } else { neutral(op, element) }
}
