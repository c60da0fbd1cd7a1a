//! Viewing one memref as another, and asking about its shape.

use std::iter;

use itertools::{Itertools, izip};

use super::allocation::contiguous_result;
use super::bounds::Bounds;
use super::descriptor::{Descriptor, row_major};
use super::{Lowering, malformed};
use crate::Result;
use crate::ir::{AffineExpr, Attribute, Mixed, Op, Value};
use crate::llvm::text::{Operand, Ty, index};

/// For each axis of the collapsed memref, the axes of the expanded one, which has `rank` of them.
fn groups(op: &Op, rank: usize) -> Result<Vec<Vec<usize>>> {
    op.require("reassociation", |groups| {
        let axis = |axis: i64| usize::try_from(axis).ok().filter(|&axis| axis < rank);
        let group = |group: &Attribute| group.as_ints()?.into_iter().map(axis).collect();
        groups.as_array()?.iter().map(group).collect()
    })
}

impl Lowering<'_> {
    pub(super) fn descriptor(&self, memref: &Value) -> Result<Descriptor> {
        Descriptor::from_pieces(&self.b, memref.ty(), &self.pieces(std::slice::from_ref(memref))?)
    }

    /// The memref that is the first operand of `op`.
    fn source(&self, op: &Op) -> Result<Descriptor> {
        self.descriptor(op.operands.first().ok_or_else(|| malformed(op))?)
    }

    pub(super) fn rank(&self, memref: &Value) -> Result<Operand> {
        match memref.ty().as_memref() {
            Some(ranked) => Ok(index(ranked.shape.len())),
            None => Ok(self.descriptor(memref).and(self.pieces(std::slice::from_ref(memref)))?[2]),
        }
    }

    pub(super) fn view(&self, op: &Op) -> Result<Vec<Operand>> {
        contiguous_result(op)?;
        let pieces = self.pieces(op.leading_operands::<1>()?.1)?;
        let (shift, dynamic) = pieces.split_at_checked(1).ok_or_else(|| malformed(op))?;
        Ok(self.source(op)?.rebased(&self.b, shift, dynamic))
    }

    pub(super) fn type_cast(&self, op: &Op) -> Result<Vec<Operand>> {
        contiguous_result(op)?;
        Ok(self.source(op)?.rebased(&self.b, &[], &[]))
    }

    pub(super) fn memref_cast(&self, op: &Op) -> Result<Vec<Operand>> {
        let ([source], result) = (op.fixed_operands()?, op.only_result()?.ty());
        if source.ty() == result {
            return self.pieces(&op.operands);
        }
        let mut memref = self.source(op)?;
        if let Some(ranked) = result.as_memref() {
            let (rank, message) = (ranked.shape.len(), "changes the shape of its operand");
            self.check(op, (self.rank(source)?, "eq", index(rank)), message);
            memref.sizes.truncate(rank);
            memref.strides.truncate(rank);
            for (&size, declared) in iter::zip(&memref.sizes, &ranked.shape) {
                if let Some(declared) = declared.filter(|_| size.is_register()) {
                    self.check(op, (size, "eq", index(declared as usize)), message);
                }
            }
        }
        memref.to_pieces(result)
    }

    /// The offsets, sizes and strides that `op` lists.
    fn window(&self, op: &Op) -> Result<[Vec<Operand>; 3]> {
        let [_, offsets, sizes, strides] = op.segments()?;
        Ok([
            self.mixed(op, "static_offsets", offsets)?,
            self.mixed(op, "static_sizes", sizes)?,
            self.mixed(op, "static_strides", strides)?,
        ])
    }

    pub(super) fn reinterpret_cast(&self, op: &Op) -> Result<Vec<Operand>> {
        let [offsets, sizes, strides] = self.window(op)?;
        let &[offset] = &offsets[..] else { return Err(malformed(op)) };
        Descriptor { offset, sizes, strides, ..self.source(op)? }.to_pieces(op.only_result()?.ty())
    }

    pub(super) fn subview(&self, op: &Op) -> Result<Vec<Operand>> {
        let (b, source, result) = (&self.b, self.source(op)?, op.only_result()?.ty());
        let [offsets, sizes, steps] = self.window(op)?;
        let written = op.mixed("static_sizes", op.segments::<4>()?[2])?;
        // Of several unit axes in a row, the first ones go.
        let shape = &result.as_memref().ok_or_else(|| malformed(op))?.shape;
        let mut declared = shape.iter().rev().map(|size| size.map(|it| it as i64)).peekable();
        let axes = izip!(&written, sizes, steps, &source.strides).rev();
        let kept = axes.filter(|(size, ..)| declared.next_if_eq(&size.as_static()).is_some());
        let kept = kept.map(|(_, size, step, &stride)| (size, b.times(step, stride))).collect_vec();
        let (sizes, strides) = kept.into_iter().rev().unzip();
        Descriptor { offset: source.position(b, &offsets), sizes, strides, ..source }
            .to_pieces(result)
    }

    pub(super) fn expand_shape(&self, op: &Op) -> Result<Vec<Operand>> {
        let source = self.source(op)?;
        let sizes = self.mixed(op, "static_output_shape", &op.operands[1..])?;
        let mut strides = Vec::new();
        for (group, &stride) in iter::zip(groups(op, sizes.len())?, &source.strides) {
            strides.extend(row_major(
                &self.b,
                &group.iter().map(|&it| sizes[it]).collect_vec(),
                stride,
            ));
        }
        strides.resize(sizes.len(), index(1));
        Descriptor { sizes, strides, ..source }.to_pieces(op.only_result()?.ty())
    }

    pub(super) fn collapse_shape(&self, op: &Op) -> Result<Vec<Operand>> {
        let (b, source) = (&self.b, self.source(op)?);
        // The stride of an axis of size 1 means nothing, so a group has that of its last longer one.
        let merge = |(size, stride), axis: usize| {
            let (own, is_unit) = (source.sizes[axis], b.icmp("eq", source.sizes[axis], index(1)));
            (b.times(size, own), b.select(is_unit, stride, source.strides[axis]))
        };
        let collapse = |group: Vec<usize>| {
            let first = group.first().map_or(index(1), |&axis| source.strides[axis]);
            group.into_iter().fold((index(1), first), merge)
        };
        let (sizes, strides) = groups(op, source.sizes.len())?.into_iter().map(collapse).unzip();
        Descriptor { sizes, strides, ..source }.to_pieces(op.only_result()?.ty())
    }

    /// Lowers `memref.reshape`, whose sizes are the elements of its second operand.
    pub(super) fn reshape(&self, op: &Op) -> Result<Vec<Operand>> {
        let (b, [_, list], result) = (&self.b, op.fixed_operands()?, contiguous_result(op)?);
        let list = Descriptor { sizes: vec![index(result.shape.len())], ..self.descriptor(list)? };
        self.check_whole(op, &list);
        let size = |axis| b.load(Ty::scalar(list.lane()), list.address(b, &[index(axis)]));
        let dynamic = result.shape.iter().positions(Option::is_none);
        let sizes = dynamic.map(|axis| b.cast("sext", size(axis), Ty::I64.lane));
        Ok(self.source(op)?.rebased(b, &[], &sizes.collect_vec()))
    }

    pub(super) fn memref_transpose(&self, op: &Op) -> Result<Vec<Operand>> {
        let source = self.source(op)?;
        let (sizes, strides) = op.require("permutation", |map| {
            let axes = map.as_map()?.results.iter().map(AffineExpr::as_dim);
            axes.map(|axis| Some((*source.sizes.get(axis?)?, source.strides[axis?]))).collect()
        })?;
        Descriptor { sizes, strides, ..source }.to_pieces(op.only_result()?.ty())
    }

    pub(super) fn strided_metadata(&self, op: &Op) -> Result<Vec<Operand>> {
        let Descriptor { base, offset, sizes, strides, bounds, .. } = self.source(op)?;
        let bounds = bounds.into_iter().flat_map(Bounds::pieces).collect();
        Ok([vec![base], bounds, vec![offset], sizes, strides].concat())
    }

    pub(super) fn pointer_as_index(&self, op: &Op) -> Result<Operand> {
        Ok(self.b.cast("ptrtoint", self.source(op)?.base, Ty::I64.lane))
    }

    pub(super) fn dim(&self, op: &Op) -> Result<Operand> {
        let ([memref], axis) = op.leading_operands()?;
        let ([axis], b) = (self.exactly(op, axis)?, &self.b);
        self.check(op, (axis, "ult", self.rank(memref)?), "asks about an axis that is not there");
        let choose = |other, (at, size)| b.select(b.icmp("eq", axis, index(at)), size, other);
        Ok(self.descriptor(memref)?.sizes.into_iter().enumerate().fold(index(0), choose))
    }

    /// The list in the property `name`, with `dynamic` in the places that it leaves.
    pub(super) fn mixed(&self, op: &Op, name: &str, dynamic: &[Value]) -> Result<Vec<Operand>> {
        let operand = |item| match item {
            Mixed::Static(number) => Ok(Ty::I64.int(number)),
            Mixed::Dynamic(value) => Ok(self.pieces(&[value])?[0]),
        };
        op.mixed(name, dynamic)?.into_iter().map(operand).collect()
    }
}
