//! Reading and writing memory. Each op is an [`Access`]: a box of a memref, moved row by row.

use std::iter;

use itertools::{Itertools, izip};

use super::descriptor::Descriptor;
use super::lanes::{Lanes, Spacing};
use super::rows::{Shape, Sweep, Table, Vector};
use super::{Lowering, malformed, unsupported};
use crate::Result;
use crate::ir::{AtomicKind, Attribute, Op, Value};
use crate::llvm::text::{Operand, Ty, index};

const OUT_OF_BOUNDS: &str = "has an index that is out of bounds";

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

impl Lowering<'_> {
    /// The access to a `shape` along the last axes of `memref`, from `indices` on.
    pub(super) fn access(
        &self,
        op: &Op,
        memref: &Value,
        indices: &[Value],
        shape: &Shape,
    ) -> Result<Access> {
        let (memref, mut start) = (self.descriptor(memref)?, self.pieces(indices)?);
        if start.len() != memref.sizes.len() || memref.lane() != shape.row.lane {
            return Err(malformed(op));
        }
        let holds_bits = memref.element.as_vector().is_some() && shape.row.stored() != shape.row;
        let spacing = if holds_bits { Spacing::Packed } else { Spacing::Adjacent };
        let memref = memref.unpacked(&self.b);
        start.resize(memref.sizes.len(), index(0));
        let first = start.len().saturating_sub(shape.axes.len());
        let axes = (first..start.len()).map(|along| Axis { along, clipped: false }).collect();
        Ok(Access { memref, start, axes, mask: None, offsets: None, spacing })
    }

    /// Checks the first lane of an access that has no mask, along the axes that are not clipped.
    /// Upstream lets the others run on into the next row, and programs rely on that.
    fn check_start(&self, op: &Op, access: &Access) {
        let axes = iter::zip(&access.start, &access.memref.sizes).enumerate();
        for (along, (&at, &size)) in axes.filter(|_| access.mask.is_none()) {
            let clipped = access.axes.iter().any(|axis| axis.along == along && axis.clipped);
            self.check(
                op,
                if clipped { (at, "sge", index(0)) } else { (at, "ult", size) },
                OUT_OF_BOUNDS,
            );
        }
    }

    /// Calls `body` with the number and the memory of each row of `data`, and a table of those rows.
    fn each_row(
        &self,
        op: &Op,
        access: &Access,
        data: &Vector,
        mut body: impl FnMut(&mut Table, Operand, Lanes),
    ) -> Result<Table> {
        let (b, shape, Access { memref, start, axes, mask, offsets, .. }) =
            (&self.b, &data.shape, access);
        let differs =
            |it: &Vector| (it.rows.len(), it.shape.lanes()) != (data.rows.len(), shape.lanes());
        let has_axes = axes.len() == shape.axes.len()
            || offsets.is_some()
            || shape.lanes() * data.rows.len() == 1;
        if mask.iter().chain(offsets).any(differs) || !has_axes {
            return Err(malformed(op));
        }
        self.check_start(op, access);
        let along_lanes = axes.last().filter(|_| offsets.is_none());
        let stride = along_lanes.map_or(index(1), |axis| memref.strides[axis.along]);
        let spacing = match stride.as_int() {
            Some(1) => access.spacing,
            _ if shape.lanes() == 1 || matches!(access.spacing, Spacing::Compressed) => {
                access.spacing
            }
            _ => {
                let stride = b.broadcast(stride, shape.row);
                Spacing::Indexed(b.mul(b.step(stride.ty), stride))
            }
        };
        let room = |axis: &Axis| b.sub(memref.sizes[axis.along], start[axis.along]);
        let within =
            along_lanes.filter(|it| it.clipped).map(|it| self.lanes_below(shape.row, room(it)));

        let is_plain = mask.is_none()
            && axes.iter().all(|it| !it.clipped)
            && matches!(spacing, Spacing::Adjacent | Spacing::Packed);
        // A CPU that lacks a masked instruction takes the lanes one at a time.
        let cost = if is_plain { 0 } else { data.rows.len() * shape.lanes() };
        let sweep = if data.rows.len() == 1 { Sweep::Unrolled } else { Sweep::costing(cost) };
        let [mask, offsets] =
            [mask, offsets].map(|it| it.as_ref().map(|it| sweep.table(b, &it.rows)));
        let mut table = sweep.table(b, &data.rows);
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
            body(&mut table, row, Lanes { address: memref.address(b, &indices), spacing, mask });
        });
        Ok(table)
    }

    /// The vector at `access`, with the lanes of `otherwise` where it is off.
    pub(super) fn read(&self, op: &Op, access: &Access, otherwise: &Vector) -> Result<Vector> {
        let b = &self.b;
        let table = self.each_row(op, access, otherwise, |table, row, lanes| {
            table.set_row(b, row, self.load_row(lanes, table.row(b, row)));
        })?;
        Ok(Vector { shape: otherwise.shape.clone(), rows: table.into_rows(b) })
    }

    pub(super) fn write(&self, op: &Op, access: &Access, data: &Vector) -> Result<Vec<Operand>> {
        let store = |table: &mut Table, row, lanes| self.store_row(lanes, table.row(&self.b, row));
        self.each_row(op, access, data, store).map(|_| Vec::new())
    }

    /// The access of a plain load or store. As upstream has it, the lanes of its rows lie bit to
    /// bit, though the elements of a memref take whole bytes.
    fn whole(&self, op: &Op, memref: &Value, indices: &[Value], shape: &Shape) -> Result<Access> {
        let access = self.access(op, memref, indices, shape)?;
        if shape.row.lanes.is_none() || shape.row.stored() == shape.row {
            return Ok(access);
        }
        if shape.row.scalable {
            return Err(unsupported(op, " of scalable bits"));
        }
        Ok(Access { spacing: Spacing::Packed, ..access })
    }

    pub(super) fn load(&self, op: &Op) -> Result<Vec<Operand>> {
        let (([memref], indices), shape) = (op.leading_operands()?, self.types.result(op)?);
        let access = self.whole(op, memref, indices, &shape)?;
        Ok(self.read(op, &access, &shape.repeat(shape.row.zero()))?.rows)
    }

    pub(super) fn store(&self, op: &Op) -> Result<Vec<Operand>> {
        let ([value, memref], indices) = op.leading_operands()?;
        let data = self.vector(value)?;
        self.write(op, &self.whole(op, memref, indices, &data.shape)?, &data)
    }

    /// The ops whose last operands are a mask and a vector: the data, or the lanes to keep.
    /// `outer` is the mask of a `vector.mask` around the op.
    pub(super) fn masked_access(&self, op: &Op, outer: Option<&Vector>) -> Result<Vec<Operand>> {
        let (b, is_indexed) = (&self.b, matches!(&*op.name, "vector.gather" | "vector.scatter"));
        let [memref, rest @ .., mask, data] = &op.operands[..] else { return Err(malformed(op)) };
        let (indices, offsets) = rest.split_at(rest.len().saturating_sub(is_indexed.into()));
        let (mut mask, data) = (self.vector(mask)?, self.vector(data)?);
        for (row, &outer) in iter::zip(&mut mask.rows, outer.map_or(&[][..], |it| &it.rows)) {
            *row = b.and(*row, outer);
        }
        let mut access = self.access(op, memref, indices, &data.shape)?;
        access.mask = Some(mask);
        if matches!(&*op.name, "vector.expandload" | "vector.compressstore") {
            access.spacing = Spacing::Compressed;
        }
        // Offsets count along the last axis.
        let stride = access.memref.strides.last().copied().filter(|&it| it != index(1));
        access.offsets = self.optional(offsets.first())?.map(|offsets| match stride {
            Some(by) => {
                offsets.map(|it| b.mul(b.cast("sext", it, by.ty.lane), b.broadcast(by, it.ty)))
            }
            None => offsets,
        });
        match op.results[..] {
            [] => self.write(op, &access, &data),
            _ => Ok(self.read(op, &access, &data)?.rows),
        }
    }

    /// Loops that hold one of these run on one thread, so it need not be atomic.
    pub(super) fn atomic_rmw(&self, op: &Op) -> Result<Vec<Operand>> {
        let ([value, memref], indices) = op.leading_operands()?;
        let (kind, new) = (op.require("kind", AtomicKind::of)?, self.vector(value)?);
        let element = value.ty().as_scalar().ok_or_else(|| malformed(op))?;
        let access = self.access(op, memref, indices, &new.shape)?;
        let old = self.read(op, &access, &new)?.rows;
        let combine =
            |row| kind.op().map_or(row, |op| self.apply(op.into(), &[element; 2], &[old[0], row]));
        self.write(op, &access, &new.map(combine))?;
        Ok(old)
    }

    pub(super) fn prefetch(&self, op: &Op) -> Result<Vec<Operand>> {
        let flag = |name| op.require(name, Attribute::as_int).map(|it| Ty::I32.int(it & 1));
        let locality =
            op.require("localityHint", |it| it.as_int().filter(|n| (0..4).contains(n)))?;
        let ([memref], indices) = op.leading_operands()?;
        let address = self.descriptor(memref)?.address(&self.b, &self.pieces(indices)?);
        // No instruction prefetches code for writing, and LLVM stops at the attempt.
        if flag("isDataCache")? != Ty::I32.zero() {
            let arguments = [address, flag("isWrite")?, Ty::I32.int(locality), Ty::I32.int(1)];
            self.b.call_void("llvm.prefetch.p0", &arguments);
        }
        Ok(Vec::new())
    }
}
