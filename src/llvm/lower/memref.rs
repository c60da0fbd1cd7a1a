//! Making memrefs, and viewing one as another.

use std::iter;

use super::failure::site;
use super::types::{extents, lane, unsupported_type};
use super::{Lowering, malformed, unsupported};
use crate::Result;
use crate::ir::{Attribute, MemRefType, Mixed, Op, Tensor, Type, Value};
use crate::llvm::abi::{ALIGNMENT, Service};
use crate::llvm::symbols::global_symbol;
use crate::llvm::text::{Builder, Lane, Operand, Ty, symbol};

/// All that is known of a memref. What its type fixes is a constant here.
pub(super) struct Descriptor {
    pub(super) element: Lane,
    pub(super) base: Operand,
    /// In elements, as the strides are.
    pub(super) offset: Operand,
    pub(super) sizes: Vec<Operand>,
    pub(super) strides: Vec<Operand>,
}

/// Multiplies two indices, now if both are constants.
pub(super) fn product(b: &Builder, left: Operand, right: Operand) -> Operand {
    match (left.as_int(), right.as_int()) {
        (Some(left), Some(right)) => Ty::I64.int(left.wrapping_mul(right)),
        (_, Some(1)) => left,
        (Some(1), _) => right,
        _ => b.mul(left, right),
    }
}

fn memref_type(ty: &Type) -> Result<(&MemRefType, Lane)> {
    let parts = ty.as_memref().and_then(|it| Some((it, lane(it.element.as_scalar()?))));
    parts.ok_or_else(|| unsupported_type(ty))
}

impl Descriptor {
    /// Reads the pieces of a memref of type `ty`.
    pub(super) fn from_pieces(b: &Builder, ty: &Type, pieces: &[Operand]) -> Result<Self> {
        let (ty, element) = memref_type(ty)?;
        let (base, mut dynamic) = (pieces[0], pieces[1..].iter().copied());
        let extent = |known: Option<i64>| known.map(|n| Ty::I64.int(n)).or_else(|| dynamic.next());
        let mut sizes: Vec<_> = extents(ty).filter_map(extent).collect();
        if ty.layout.is_some() {
            let (offset, strides) = (sizes.remove(0), sizes.split_off(ty.shape.len()));
            return Ok(Self { element, base, offset, sizes, strides });
        }
        let mut strides = vec![Ty::I64.int(1); sizes.len()];
        for axis in (1..sizes.len()).rev() {
            strides[axis - 1] = product(b, strides[axis], sizes[axis]);
        }
        Ok(Self { element, base, offset: Ty::I64.zero(), sizes, strides })
    }

    /// Its pieces as a memref of type `ty`, whose static parts are taken on trust.
    pub(super) fn to_pieces(&self, ty: &Type) -> Result<Vec<Operand>> {
        let (ty, _) = memref_type(ty)?;
        let all = match ty.layout {
            Some(_) => [&[self.offset], &self.sizes[..], &self.strides[..]].concat(),
            None => self.sizes.clone(),
        };
        let dynamic = extents(ty).zip(all).filter(|(known, _)| known.is_none());
        Ok(iter::once(self.base).chain(dynamic.map(|(_, extent)| extent)).collect())
    }

    /// The address of the element at `indices`, where missing ones are zero.
    pub(super) fn address(&self, b: &Builder, indices: &[Operand]) -> Operand {
        let terms = iter::zip(indices, &self.strides).map(|(&at, &stride)| product(b, at, stride));
        let terms = iter::once(self.offset).chain(terms).filter(|term| term.as_int() != Some(0));
        let index = terms.reduce(|sum, term| b.add(sum, term));
        index.map_or(self.base, |index| b.offset(self.base, self.element, index))
    }
}

/// The type of an op's only result, which must be a memref with the identity layout.
fn contiguous_result(op: &Op) -> Result<(&MemRefType, Lane)> {
    let [result] = &op.results[..] else { return Err(malformed(op)) };
    match memref_type(result.ty())? {
        (ty, _) if ty.layout.is_some() => Err(unsupported(op, " with a layout")),
        parts => Ok(parts),
    }
}

impl Lowering<'_> {
    pub(super) fn descriptor(&self, memref: &Value) -> Result<Descriptor> {
        Descriptor::from_pieces(&self.b, memref.ty(), &self.pieces(std::slice::from_ref(memref))?)
    }

    pub(super) fn alloc(&self, op: &Op) -> Result<Vec<Operand>> {
        let b = &self.b;
        let (ty, element) = contiguous_result(op)?;
        let dynamic = self.pieces(&op.operands)?;
        // Saturation keeps an overflow from wrapping around, and still lets an empty axis win.
        let fixed = ty
            .shape
            .iter()
            .flatten()
            .fold(element.bytes().into(), |bytes: u64, &size| bytes.saturating_mul(size));
        let (mut bytes, mut signs) = (Ty::I64.splat(fixed), Ty::I64.zero());
        for &size in &dynamic {
            bytes = b.intrinsic("umul.fix.sat", &[bytes, size, Ty::I32.zero()]);
            signs = b.or(signs, b.ashr(size, Ty::I64.int(63)));
        }
        let arguments = [b.or(bytes, signs), site(op)];
        let base = b.value(Ty::PTR, self.service("noalias ptr", Service::Allocate, &arguments));
        self.leave_unless(b.icmp("ne", base, Ty::PTR.zero()), || {});
        Ok([vec![base], dynamic].concat())
    }

    pub(super) fn dealloc(&self, op: &Op) -> Result<Vec<Operand>> {
        let [memref] = &op.operands[..] else { return Err(malformed(op)) };
        self.b.effect(self.service("void", Service::Free, &[self.descriptor(memref)?.base]));
        Ok(Vec::new())
    }

    pub(super) fn alloca(&self, op: &Op) -> Result<Vec<Operand>> {
        let (ty, lane) = contiguous_result(op)?;
        let shape: Option<Vec<_>> = ty.shape.iter().map(|&size| size?.try_into().ok()).collect();
        let (Some(shape), Some(element)) = (shape, ty.element.as_scalar()) else {
            return Err(unsupported(op, " with a dynamic size"));
        };
        let count = Tensor::byte_count(element, &shape)? / element.bytes();
        Ok(vec![self.b.alloca(format_args!("[{count} x {lane}]"), ALIGNMENT)])
    }

    pub(super) fn get_global(&self, op: &Op) -> Result<Vec<Operand>> {
        let globals = &self.environment.symbols.globals;
        let global = op.require("name", |name| globals.get(Attribute::as_str(name)?))?;
        let name = global_symbol(global.name);
        self.b.unit().declare(&name, || {
            let kind = if global.is_constant() { "constant" } else { "global" };
            let (bytes, alignment) = (global.bytes, global.element.bytes());
            format!("{} = external {kind} [{bytes} x i8], align {alignment}", symbol(&name))
        });
        Ok(vec![self.b.address_of(&name)])
    }

    pub(super) fn view(&self, op: &Op) -> Result<Vec<Operand>> {
        contiguous_result(op)?;
        let [source, rest @ ..] = &op.operands[..] else { return Err(malformed(op)) };
        let mut pieces = self.pieces(rest)?;
        let shift = pieces.first_mut().ok_or_else(|| malformed(op))?;
        *shift = self.descriptor(source)?.address(&self.b, &[*shift]);
        Ok(pieces)
    }

    pub(super) fn memref_cast(&self, op: &Op) -> Result<Vec<Operand>> {
        let ([source], [result]) = (&op.operands[..], &op.results[..]) else {
            return Err(malformed(op));
        };
        self.descriptor(source)?.to_pieces(result.ty())
    }

    pub(super) fn reinterpret_cast(&self, op: &Op) -> Result<Vec<Operand>> {
        let ([[source], offsets, sizes, strides], [result]) = (op.segments()?, &op.results[..])
        else {
            return Err(malformed(op));
        };
        let &[offset] = &self.mixed(op, "static_offsets", offsets)?[..] else {
            return Err(malformed(op));
        };
        let sizes = self.mixed(op, "static_sizes", sizes)?;
        let strides = self.mixed(op, "static_strides", strides)?;
        Descriptor { offset, sizes, strides, ..self.descriptor(source)? }.to_pieces(result.ty())
    }

    pub(super) fn dim(&self, op: &Op) -> Result<Operand> {
        let [memref, axis @ ..] = &op.operands[..] else { return Err(malformed(op)) };
        let ([axis], b) = (self.exactly(op, axis)?, &self.b);
        let choose = |other, (at, size)| b.select(b.icmp("eq", axis, Ty::I64.int(at)), size, other);
        Ok((0..).zip(self.descriptor(memref)?.sizes).fold(Ty::I64.zero(), choose))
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
