//! Getting memory for memrefs, and copying between them.

use std::iter;

use super::bounds::Bounds;
use super::descriptor::{Descriptor, element_bytes};
use super::failure::site;
use super::types::unsupported_type;
use super::{Lowering, malformed, unsupported};
use crate::Result;
use crate::ir::{Attribute, MAX_VOLUME, MemRefType, Op, Value};
use crate::llvm::abi::{ALIGNMENT, Service};
use crate::llvm::symbols::global_symbol;
use crate::llvm::text::{Builder, Operand, Ty, index, symbol};

/// The memory of a function's `memref.alloca`s. Those that do not fit the stack are on the heap.
pub(super) struct Frame {
    pub(super) is_recursive: bool,
    stack_bytes_left: u64,
    /// The addresses of those on the stack.
    pub(super) stack: Vec<Operand>,
    /// Each holds the block that one op allocated last, or null.
    cells: Vec<Operand>,
}

impl Frame {
    /// Room for a kernel's scratch, and a small part of any thread's stack.
    pub(super) fn new() -> Self {
        Self {
            is_recursive: false,
            stack_bytes_left: 256 << 10,
            stack: Vec::new(),
            cells: Vec::new(),
        }
    }

    /// For a function that may be on the stack thousands of times.
    pub(super) fn recursive() -> Self {
        Self { is_recursive: true, stack_bytes_left: 128, ..Self::new() }
    }
}

/// The type of an op's only result, which must be a memref with the identity layout.
pub(super) fn contiguous_result(op: &Op) -> Result<&MemRefType> {
    let ty = op.only_result()?.ty();
    match ty.as_memref().ok_or_else(|| unsupported_type(ty))? {
        ty if ty.layout.is_some() => Err(unsupported(op, " with a layout")),
        ty => Ok(ty),
    }
}

/// The bytes of a memref if each dynamic size is 1. Saturation keeps an overflow from wrapping
/// around, and still lets an empty axis win.
fn fixed_bytes(ty: &MemRefType) -> u64 {
    let sizes = ty.shape.iter().flatten();
    sizes.fold(element_bytes(&ty.element) as u64, |bytes, &size| bytes.saturating_mul(size))
}

/// Whether the sizes of a memref, less any that are zero, multiply to at most [`MAX_VOLUME`].
pub(super) fn is_within_max_volume(b: &Builder, ty: &MemRefType, dynamic: &[Operand]) -> Operand {
    let known =
        ty.shape.iter().flatten().fold(1, |all: u64, &size| all.saturating_mul(size.max(1)));
    let times = |volume, &size| {
        let size = b.intrinsic("umax", &[size, index(1)]);
        b.intrinsic("umul.fix.sat", &[volume, size, Ty::I32.zero()])
    };
    b.icmp("ule", dynamic.iter().fold(Ty::I64.splat(known), times), Ty::I64.int(MAX_VOLUME))
}

/// What `op` asks for, or more.
fn alignment(op: &Op) -> Result<usize> {
    let asked = op.property("alignment").and_then(Attribute::as_int).unwrap_or(0);
    let granted = usize::try_from(asked).ok().map(|it| it.max(ALIGNMENT));
    let granted = granted.filter(|it| it.is_power_of_two());
    granted.ok_or_else(|| op.invalid("has an alignment that is not a power of two"))
}

impl Lowering<'_> {
    /// The pieces of a fresh result for `op`, which has these `dynamic` sizes.
    fn allocate(&self, op: &Op, dynamic: &[Value]) -> Result<Vec<Operand>> {
        let (b, ty, dynamic) = (&self.b, contiguous_result(op)?, self.pieces(dynamic)?);
        let times = |bytes, &size| b.intrinsic("umul.fix.sat", &[bytes, size, Ty::I32.zero()]);
        let bytes = dynamic.iter().fold(Ty::I64.splat(fixed_bytes(ty)), times);
        let mut asked = bytes;
        // An empty axis must not hide a negative or a huge size of another.
        if !dynamic.is_empty() || ty.shape.contains(&Some(0)) {
            let is_honest = b.icmp("ne", bytes, index(0));
            let is_valid = b.or(is_honest, is_within_max_volume(b, ty, &dynamic));
            asked = b.select(is_valid, bytes, Ty::I64.int(-1));
        }
        let arguments = [asked, index(alignment(op)?), site(op)];
        let base = b.value(Ty::PTR, self.service("noalias ptr", Service::Allocate, &arguments));
        self.leave_unless(b.icmp("ne", base, Ty::PTR.zero()), || {});
        Ok(self.bounded([vec![base], dynamic].concat(), Bounds::new(bytes, true)))
    }

    fn free(&self, base: Operand) {
        self.b.effect(self.service("void", Service::Free, &[base]));
    }

    pub(super) fn alloc(&self, op: &Op) -> Result<Vec<Operand>> {
        self.allocate(op, &op.operands)
    }

    pub(super) fn dealloc(&self, op: &Op) -> Result<Vec<Operand>> {
        let [memref] = op.fixed_operands()?;
        self.free(self.descriptor(memref)?.base);
        Ok(Vec::new())
    }

    pub(super) fn realloc(&self, op: &Op) -> Result<Vec<Operand>> {
        let ([source], size) = op.leading_operands()?;
        let (mut from, pieces) = (self.descriptor(source)?, self.allocate(op, size)?);
        let to = Descriptor::from_pieces(&self.b, op.only_result()?.ty(), &pieces)?;
        for (kept, &new) in iter::zip(&mut from.sizes, &to.sizes) {
            *kept = self.b.intrinsic("umin", &[*kept, new]);
        }
        self.check_whole(op, &from);
        self.copy_bytes(&from, &to);
        self.free(from.base);
        Ok(pieces)
    }

    /// An op that runs again gives up the memory that it had.
    pub(super) fn alloca(&mut self, op: &Op) -> Result<Vec<Operand>> {
        let bytes = fixed_bytes(contiguous_result(op)?);
        let taken = bytes.saturating_add(ALIGNMENT as u64);
        if op.operands.is_empty()
            && alignment(op)? == ALIGNMENT
            && taken <= self.frame.stack_bytes_left
        {
            self.frame.stack_bytes_left -= taken;
            let base = self.b.alloca(format_args!("[{bytes} x i8]"), ALIGNMENT);
            self.frame.stack.push(base);
            return Ok(self.bounded(vec![base], Bounds::new(Ty::I64.splat(bytes), true)));
        }
        let cell = self.b.pointer_cell();
        self.frame.cells.push(cell);
        self.free_cell(cell);
        let pieces = self.alloc(op)?;
        self.b.store(pieces[0], cell);
        Ok(pieces)
    }

    fn free_cell(&self, cell: Operand) {
        let block = self.b.load(Ty::PTR, cell);
        self.b.when(self.b.icmp("ne", block, Ty::PTR.zero()), || self.free(block));
    }

    pub(super) fn free_frame(&self) {
        self.frame.cells.iter().for_each(|&cell| self.free_cell(cell));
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
        let bounds = Bounds::new(index(global.bytes), !global.is_constant());
        Ok(self.bounded(vec![self.b.address_of(&name)], bounds))
    }

    pub(super) fn copy(&self, op: &Op) -> Result<Vec<Operand>> {
        let (b, [source, target]) = (&self.b, op.fixed_operands()?);
        let (mut from, mut to) = (self.descriptor(source)?, self.descriptor(target)?);
        // An unranked memref has as many axes as the other one.
        if let Some(ranked) = source.ty().as_memref().or(target.ty().as_memref()) {
            [&mut from, &mut to].into_iter().for_each(|it| it.sizes.truncate(ranked.shape.len()));
        }
        if from.element != to.element {
            return Err(malformed(op));
        }
        for (&from, &to) in iter::zip(&from.sizes, &to.sizes) {
            self.check(op, (from, "eq", to), "has operands of different sizes");
        }
        self.check_whole(op, &from);
        self.check_whole(op, &to);
        self.check_writable(op, &to);
        let contiguous = |it: &Value| it.ty().as_memref().is_some_and(|it| it.layout.is_none());
        if contiguous(source) && contiguous(target) {
            self.copy_bytes(&from, &to);
            return Ok(Vec::new());
        }
        let (from, to) = (from.unpacked(b), to.unpacked(b));
        let unit =
            |it: &Descriptor| it.strides.get(from.sizes.len().wrapping_sub(1)) == Some(&index(1));
        let in_rows = unit(&from) && unit(&to);
        let (outer, row) = from.sizes.split_at(from.sizes.len() - usize::from(in_rows));
        b.nest(outer, &mut |at| {
            let part = |it: &Descriptor| Descriptor {
                offset: it.position(b, at),
                sizes: row.to_vec(),
                ..it.clone()
            };
            self.copy_bytes(&part(&from), &part(&to));
        });
        Ok(Vec::new())
    }

    /// Copies as many adjacent elements as `from` has.
    fn copy_bytes(&self, from: &Descriptor, to: &Descriptor) {
        let (b, bytes) = (&self.b, from.dense_bytes(&self.b));
        let arguments = [to.address(b, &[]), from.address(b, &[]), bytes, Ty::BOOL.zero()];
        b.call_void("llvm.memmove.p0.p0.i64", &arguments);
    }
}
