//! `vector.transfer_read` and `vector.transfer_write`.
//!
//! Memory is read and written in its own order of axes, which is also that of a transfer's mask. The
//! permutation and the broadcasts happen in registers.

use itertools::Itertools;

use super::footprint::{Access, Axis};
use super::rows::{Shape, Vector};
use super::shuffle::moves_scalable_axis;
use super::{Lowering, malformed};
use crate::Result;
use crate::ir::{AffineExpr, Attribute, Op, Value};
use crate::llvm::text::{Operand, Ty};

/// A transfer in the order of memory.
struct Transfer {
    access: Access,
    /// For each axis of the access, the axis of the op's vector. Those left out are broadcast.
    order: Vec<usize>,
    shape: Shape,
}

impl Lowering<'_> {
    fn transfer(
        &self,
        op: &Op,
        [memref, indices, mask]: [&[Value]; 3],
        shape: &Shape,
        outer: Option<&Vector>,
    ) -> Result<Transfer> {
        let [memref] = memref else { return Err(malformed(op)) };
        let mut access = self.access(op, memref, indices, shape)?;
        let (rank, unpacked) = (indices.len(), access.start.len());
        let map = op.require("permutation_map", Attribute::as_map)?;
        let in_bounds = op.property("in_bounds").and_then(Attribute::as_ints).unwrap_or_default();
        // The axes of an element that is a vector follow those in the map.
        let along = map.results.iter().map(AffineExpr::as_dim).chain((rank..unpacked).map(Some));
        let along = along.collect_vec();
        if along.len() != shape.axes.len() || map.dims != rank {
            return Err(malformed(op));
        }
        let axis = |(at, along): (usize, Option<usize>)| {
            let clipped = along? < rank && in_bounds.get(at).is_none_or(|&flag| flag == 0);
            Some((at, Axis { along: along?, clipped }))
        };
        let axes = along.into_iter().enumerate().filter_map(axis);
        let order: Vec<_>;
        (order, access.axes) = axes.sorted_by_key(|(_, axis)| axis.along).unzip();

        let lanes = shape.axes.len().wrapping_sub(1);
        if shape.row.scalable && order.contains(&lanes) && order.last() != Some(&lanes) {
            return Err(moves_scalable_axis());
        }
        let mut moved = shape.with_axes(order.iter().map(|&axis| shape.axes[axis]).collect());
        moved.row = Ty { scalable: shape.row.scalable && order.contains(&lanes), ..moved.row };
        let both = |own: Vector, outer: Vector| {
            let rows = own.rows.iter().zip(outer.rows).map(|(&own, outer)| self.b.and(own, outer));
            Vector { rows: rows.collect(), ..own }
        };
        access.mask = self.optional(mask.first())?.into_iter().chain(outer.cloned()).reduce(both);
        Ok(Transfer { access, order, shape: moved })
    }

    pub(super) fn transfer_read(&self, op: &Op, outer: Option<&Vector>) -> Result<Vec<Operand>> {
        let ([memref, indices, [padding], mask], result) = (op.segments()?, self.types.result(op)?)
        else {
            return Err(malformed(op));
        };
        let Transfer { access, order, shape } =
            self.transfer(op, [memref, indices, mask], &result, outer)?;
        let read = self.read(op, &access, &self.stretched(&self.vector(padding)?, &shape)?)?;
        let origin = |at: &[usize]| Some((0, order.iter().map(|&axis| at[axis]).collect()));
        Ok(self.rearrange(&result, &[&read], origin)?.rows)
    }

    pub(super) fn transfer_write(&self, op: &Op, outer: Option<&Vector>) -> Result<Vec<Operand>> {
        let [[value], memref, indices, mask] = op.segments()? else { return Err(malformed(op)) };
        let data = self.vector(value)?;
        let Transfer { access, order, shape } =
            self.transfer(op, [memref, indices, mask], &data.shape, outer)?;
        // Only an axis of size 1 can be left out, as when one lane goes to a memref with no axes.
        let origin = |at: &[usize]| {
            let coordinate = |axis| order.iter().position(|&it| it == axis).map_or(0, |it| at[it]);
            Some((0, (0..data.shape.axes.len()).map(coordinate).collect()))
        };
        self.write(op, &access, &self.rearrange(&shape, &[&data], origin)?)
    }
}
