//! The ops that take vectors apart, put them together or reorder them.

use std::iter;

use itertools::{Itertools, izip};

use super::rows::{Spill, Sweep, Table, Vector};
use super::{Lowering, malformed};
use crate::Result;
use crate::ir::{Attribute, Op, Value};
use crate::llvm::text::{Operand, index};

/// A list of positions or sizes.
fn naturals(op: &Op, name: &str) -> Result<Vec<usize>> {
    op.require(name, |list| list.as_ints()?.into_iter().map(|it| it.try_into().ok()).collect())
}

/// Where `vector.extract` or `vector.insert` finds its part.
struct Place {
    table: Table,
    first_row: Operand,
    /// If the part is one number.
    lane: Option<Operand>,
}

impl Lowering<'_> {
    /// The first `N` operands of `op`, which are vectors or scalars.
    pub(super) fn vectors<const N: usize>(&self, op: &Op) -> Result<[Vector; N]> {
        let all: Vec<_> = op.operands.iter().take(N).map(|it| self.vector(it)).try_collect()?;
        all.try_into().map_err(|_| malformed(op))
    }

    /// A position that is out of bounds gives poison, for which the nearest part will do.
    fn place(&self, op: &Op, whole: &Vector, dynamic: &[Value]) -> Result<Place> {
        let (b, shape) = (&self.b, &whole.shape);
        let mut position = self.mixed(op, "static_position", dynamic)?;
        if position.len() > shape.axes.len() {
            return Err(malformed(op));
        }
        let clamp = |at: Operand, size: Operand| match (at.as_splat(), size.as_splat()) {
            (Some(at), Some(size)) => index(at.min(size - 1) as usize),
            _ => b.intrinsic("umin", &[at, b.plus(size, size.ty.int(-1))]),
        };
        let lane = (position.len() == shape.axes.len())
            .then(|| position.pop().map_or(index(0), |at| clamp(at, b.lane_count(shape.row))));
        let position = position.into_iter().chain(iter::repeat(index(0))).zip(shape.outer());
        let first_row = b.flatten(position.map(|(at, &size)| (clamp(at, index(size)), size)));
        let sweep = if first_row.is_register() { Sweep::Looped } else { Sweep::Unrolled };
        Ok(Place { table: sweep.table(b, &whole.rows), first_row, lane })
    }

    pub(super) fn extract(&self, op: &Op) -> Result<Vec<Operand>> {
        let (b, [source], part) = (&self.b, self.vectors(op)?, self.types.result(op)?);
        let Place { table, first_row, lane } = self.place(op, &source, &op.operands[1..])?;
        let row = |at| table.row(b, b.plus(first_row, index(at)));
        Ok(match lane {
            Some(lane) => vec![b.broadcast(b.extract(row(0), lane), part.row)],
            None => (0..part.row_count()).map(row).collect(),
        })
    }

    pub(super) fn insert(&self, op: &Op) -> Result<Vec<Operand>> {
        let (b, [mut part, dest]) = (&self.b, self.vectors(op)?);
        let Place { mut table, first_row, lane } = self.place(op, &dest, &op.operands[2..])?;
        if let Some(lane) = lane {
            part.rows = vec![b.insert(table.row(b, first_row), part.scalars(b)[0], lane)];
        }
        for (at, &row) in part.rows.iter().enumerate() {
            table.set_row(b, b.plus(first_row, index(at)), row);
        }
        Ok(table.into_rows(b))
    }

    pub(super) fn extract_slice(&self, op: &Op) -> Result<Vec<Operand>> {
        let ([source], offsets) = (self.vectors(op)?, naturals(op, "offsets")?);
        let origin = |at: &[usize]| {
            let offsets = offsets.iter().chain(iter::repeat(&0));
            Some((0, at.iter().zip(offsets).map(|(at, offset)| at + offset).collect()))
        };
        Ok(self.rearrange(&self.types.result(op)?, &[&source], origin)?.rows)
    }

    pub(super) fn insert_slice(&self, op: &Op) -> Result<Vec<Operand>> {
        let ([part, dest], offsets) = (self.vectors(op)?, naturals(op, "offsets")?);
        let missing = dest.shape.axes.len().saturating_sub(part.shape.axes.len());
        let origin = |at: &[usize]| {
            let sizes = iter::repeat_n(&1, missing).chain(&part.shape.axes);
            let within = |(&at, &offset, size): (&usize, &usize, &usize)| {
                at.checked_sub(offset).filter(|at| at < size)
            };
            Some(match izip!(at, &offsets, sizes).map(within).collect::<Option<Vec<_>>>() {
                Some(inside) => (0, inside.into_iter().skip(missing).collect()),
                None => (1, at.to_vec()),
            })
        };
        Ok(self.rearrange(&dest.shape, &[&part, &dest], origin)?.rows)
    }

    /// `vector.scalable.extract` and `vector.scalable.insert`, by way of the stack.
    pub(super) fn scalable_part(&self, op: &Op) -> Result<Vec<Operand>> {
        let (b, rows, result) = (&self.b, self.pieces(&op.operands)?, self.types.result(op)?);
        let (whole, part) = match rows[..] {
            [whole] => (whole, result.row),
            [part, whole] => (whole, part.ty),
            _ => return Err(malformed(op)),
        };
        let start = op.require("pos", |it| usize::try_from(it.as_int()?).ok())?;
        let start = b.times(index(start), if part.scalable { b.vscale() } else { index(1) });
        let end = b.plus(start, b.lane_count(part));
        self.require(op, b.icmp("ule", end, b.lane_count(whole.ty)), "a part is out of bounds");
        let spill = Spill::of(b, &[whole]);
        Ok(match rows[..] {
            [part, _] => {
                b.store(part, spill.address(b, start));
                spill.rows(b)
            }
            _ => vec![b.load(part, spill.address(b, start))],
        })
    }

    pub(super) fn shuffle(&self, op: &Op) -> Result<Vec<Operand>> {
        let ([left, right], mask) = (self.vectors(op)?, op.require("mask", Attribute::as_ints)?);
        let (rank, first) = (left.shape.axes.len(), left.shape.axes.first().copied().unwrap_or(1));
        let origin = |at: &[usize]| {
            let chosen = usize::try_from(*mask.get(*at.first()?)?).ok()?;
            let (source, chosen) = if chosen < first { (0, chosen) } else { (1, chosen - first) };
            Some((source, iter::once(chosen).chain(at[1..].iter().copied()).take(rank).collect()))
        };
        Ok(self.rearrange(&self.types.result(op)?, &[&left, &right], origin)?.rows)
    }

    pub(super) fn transpose(&self, op: &Op) -> Result<Vec<Operand>> {
        let [source] = self.vectors(op)?;
        let order = op.permutation("permutation", source.shape.axes.len())?;
        Ok(self.transposed(&source, &order)?.rows)
    }

    pub(super) fn interleave(&self, op: &Op) -> Result<Vec<Operand>> {
        let (b, [left, right], ty) = (&self.b, self.vectors(op)?, self.types.result(op)?.row);
        let lanes = i64::from(ty.count());
        let row = |(left, right)| match ty.scalable {
            true => {
                b.call(ty, &format!("llvm.vector.interleave2.{}", ty.mangled()), &[left, right])
            }
            false => b.shuffle(left, right, (0..lanes).map(|at| at / 2 + at % 2 * (lanes / 2))),
        };
        Ok(left.rows.into_iter().zip(right.rows).map(row).collect())
    }

    pub(super) fn deinterleave(&self, op: &Op) -> Result<Vec<Operand>> {
        let (b, [source]) = (&self.b, self.vectors(op)?);
        let ty = self.types.shape(op.results.first().ok_or_else(|| malformed(op))?.ty())?.row;
        let half = |(parity, &row): (i64, &Operand)| {
            if !ty.scalable {
                return b.shuffle(row, row, (0..i64::from(ty.count())).map(|at| 2 * at + parity));
            }
            let name = format!("llvm.vector.deinterleave2.{}", row.ty.mangled());
            let pair = format!("{{ {ty}, {ty} }}");
            let both = b.aggregate(b.invocation(&pair, &name, &[row]));
            b.value(ty, format_args!("extractvalue {pair} {both}, {parity}"))
        };
        Ok((0..2).cartesian_product(&source.rows).map(half).collect())
    }
}
