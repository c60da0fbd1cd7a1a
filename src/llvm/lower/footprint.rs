//! Where the lanes of an access lie, and whether they may.

use std::iter;

use itertools::{Itertools, izip};

use super::Lowering;
use super::bounds::Bounds;
use super::descriptor::Descriptor;
use super::lanes::{Lanes, MAX_MASKED_LANES, Spacing};
use super::rows::{Shape, Sweep, Vector};
use crate::ir::Op;
use crate::llvm::text::{Operand, Ty, index};

/// An axis of the vector that is moved.
#[derive(Clone, Copy)]
pub(super) struct Axis {
    /// The axis of the memref that it runs along.
    pub(super) along: usize,
    /// Whether it may reach past the end of that, where its lanes are off.
    pub(super) clipped: bool,
}

/// The memory of a vector or a scalar.
pub(super) struct Access {
    /// Of numbers, never of vectors.
    pub(super) memref: Descriptor,
    /// Where the first lane is.
    pub(super) start: Vec<Operand>,
    pub(super) axes: Vec<Axis>,
    pub(super) mask: Option<Vector>,
    /// Where each lane is instead, in elements from the start.
    pub(super) offsets: Option<Vector>,
    /// How the lanes of a row lie where the stride is 1.
    pub(super) spacing: Spacing,
}

impl Access {
    pub(super) fn has_all_lanes(&self) -> bool {
        self.mask.is_none() && self.axes.iter().all(|axis| !axis.clipped)
    }

    fn along_lanes(&self) -> Option<&Axis> {
        self.axes.last().filter(|_| self.offsets.is_none())
    }

    /// The elements from one lane of a `shape` to the next, unless `spacing` or `offsets` tells.
    pub(super) fn lane_stride(&self, shape: &Shape) -> Option<Operand> {
        let stride = self.memref.strides[self.along_lanes()?.along];
        let matters = shape.lanes() > 1 && !matches!(self.spacing, Spacing::Compressed);
        (matters && stride != index(1)).then_some(stride)
    }
}

impl Lowering<'_> {
    /// Calls `body` with the number and the memory of each row of a `shape`.
    pub(super) fn sweep_rows(
        &self,
        access: &Access,
        shape: &Shape,
        sweep: Sweep,
        mut body: impl FnMut(Operand, Lanes),
    ) {
        let (b, Access { memref, start, axes, mask, offsets, .. }) = (&self.b, access);
        let spacing = access.lane_stride(shape).map_or(access.spacing, |stride| {
            let stride = b.broadcast(stride, shape.row);
            Spacing::Indexed(b.mul(b.step(stride.ty), stride))
        });
        let room = |axis: &Axis| b.sub(memref.sizes[axis.along], start[axis.along]);
        let clipped = access.along_lanes().filter(|it| it.clipped);
        let within = clipped.map(|it| self.lanes_below(shape.row, room(it)));
        let [mask, offsets] =
            [mask, offsets].map(|it| it.as_ref().map(|it| sweep.table(b, &it.rows)));
        sweep.run(b, shape.outer(), |position| {
            let row = b.flatten(iter::zip(position.iter().copied(), shape.outer().iter().copied()));
            let mut masks = mask.iter().map(|mask| mask.row(b, row)).chain(within).collect_vec();
            let mut indices = start.clone();
            for (axis, &at) in izip!(axes, position).filter(|_| offsets.is_none()) {
                indices[axis.along] = b.plus(indices[axis.along], at);
                if axis.clipped {
                    masks.push(b.broadcast(b.icmp("slt", at, room(axis)), shape.row));
                }
            }
            let spacing = offsets.as_ref().map_or(spacing, |it| Spacing::Indexed(it.row(b, row)));
            let mask = masks.into_iter().reduce(|all, one| b.and(all, one));
            body(row, Lanes { address: memref.address(b, &indices), spacing, mask });
        });
    }

    /// In a function that a user wrote, fails unless each lane that is on lies in the allocation.
    ///
    /// A vector need not lie in its memref: upstream lets it run on into the next row, or out of a
    /// view, and programs rely on that.
    pub(super) fn check_access(&self, op: &Op, access: &Access, shape: &Shape) {
        let (b, Access { memref, start, .. }) = (&self.b, access);
        let Some(bounds) = memref.bounds else { return };
        for (&at, &size) in
            iter::zip(start, &memref.sizes).filter(|_| op.name.starts_with("memref."))
        {
            self.check(op, (at, "ult", size), "has an index that is out of bounds");
        }
        let all_fit = self.all_lanes_fit(bounds, access, shape);
        if access.has_all_lanes() {
            return self.require_inside(op, all_fit);
        }
        // Only near an end of the allocation does it matter which lanes are on.
        let number = |address| b.cast("ptrtoint", address, Ty::I64.lane);
        let width = index(memref.lane().bytes() as usize);
        let overhangs = b.xor(all_fit, Ty::BOOL.int(1));
        b.when(b.intrinsic("expect", &[overhangs, Ty::BOOL.zero()]), || {
            self.sweep_rows(access, shape, Sweep::Looped, |_, lanes| {
                self.each_active_lane(lanes, shape.row, |_, address| {
                    let offset = b.sub(number(address), number(memref.base));
                    self.require_inside(op, bounds.hold(b, offset, [], width));
                });
            });
        });
    }

    /// Whether all lanes, on or off, lie within `bounds`. A wide gather is not looked at.
    fn all_lanes_fit(&self, bounds: Bounds, access: &Access, shape: &Shape) -> Operand {
        let (b, Access { memref, start, axes, .. }) = (&self.b, access);
        let (first, width) = (memref.byte_offset(b, start), index(memref.lane().bytes() as usize));
        if let Some(offsets) = &access.offsets {
            if offsets.rows.len() * shape.lanes() > MAX_MASKED_LANES as usize {
                return Ty::BOOL.zero();
            }
            let rows = offsets.rows.iter().map(|&row| bounds.hold_lanes(b, first, row, width));
            return rows.fold(Ty::BOOL.int(1), |all, one| b.and(all, one));
        }
        let stride = |axis: &Axis| b.times(memref.strides[axis.along], width);
        let rows = izip!(shape.outer(), axes).map(|(&size, axis)| (index(size), stride(axis)));
        let count = b.lane_count(shape.row);
        let (lanes, width) = match (access.lane_stride(shape), access.spacing) {
            (Some(stride), _) => (Some((count, b.times(stride, width))), width),
            (None, Spacing::Packed) if !shape.row.scalable => {
                (None, index((shape.lanes() * shape.row.lane.bits() as usize).div_ceil(8)))
            }
            (None, _) => (None, b.times(count, width)),
        };
        bounds.hold(b, first, rows.chain(lanes), width)
    }
}
