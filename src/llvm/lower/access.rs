//! Reading and writing memory. Each op is an [`Access`]: a box of a memref, moved row by row.

use std::iter;

use super::footprint::{Access, Axis};
use super::lanes::{Lanes, Spacing};
use super::rows::{Shape, Sweep, Table, Vector};
use super::{Lowering, malformed, unsupported};
use crate::Result;
use crate::ir::{AtomicKind, Attribute, Op, Value};
use crate::llvm::text::{Operand, Ty, index};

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

    /// Calls `body` with the number and the memory of each row of `data`, and a table of those rows.
    fn each_row(
        &self,
        op: &Op,
        access: &Access,
        data: &Vector,
        mut body: impl FnMut(&mut Table, Operand, Lanes),
    ) -> Result<Table> {
        let (shape, Access { axes, mask, offsets, .. }) = (&data.shape, access);
        let differs =
            |it: &Vector| (it.rows.len(), it.shape.lanes()) != (data.rows.len(), shape.lanes());
        let has_axes = axes.len() == shape.axes.len()
            || offsets.is_some()
            || shape.lanes() * data.rows.len() == 1;
        if mask.iter().chain(offsets).any(differs) || !has_axes {
            return Err(malformed(op));
        }
        self.check_access(op, access, shape);
        let is_plain = access.has_all_lanes() && access.lane_stride(shape).is_none();
        // A CPU that lacks a masked instruction takes the lanes one at a time.
        let cost = if is_plain { 0 } else { data.rows.len() * shape.lanes() };
        let sweep = if data.rows.len() == 1 { Sweep::Unrolled } else { Sweep::costing(cost) };
        let mut table = sweep.table(&self.b, &data.rows);
        self.sweep_rows(access, shape, sweep, |row, lanes| body(&mut table, row, lanes));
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
        self.check_writable(op, &access.memref);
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
