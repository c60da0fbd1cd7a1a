//! Reading and writing memory.

use super::control::Iterations;
use super::memref::{Descriptor, product};
use super::types::result_type;
use super::{Lowering, malformed, unsupported};
use crate::Result;
use crate::ir::{Attribute, Op, Value};
use crate::llvm::text::{Operand, Ty};

/// Where the lanes of a masked access lie.
#[derive(Clone, Copy)]
pub(super) enum Lanes {
    Adjacent,
    /// Each at its own offset, from a vector that precedes the mask.
    Indexed,
}

impl Lowering<'_> {
    /// The address in `place`, a memref and its indices, at which `op` accesses a `ty`.
    fn address(&self, op: &Op, place: &[Value], ty: Option<Ty>) -> Result<Operand> {
        let [memref, indices @ ..] = place else { return Err(malformed(op)) };
        let (memref, indices) = (self.descriptor(memref)?, self.pieces(indices)?);
        if indices.len() != memref.sizes.len() || ty.is_some_and(|ty| ty.lane != memref.element) {
            return Err(malformed(op));
        }
        // LLVM packs the lanes of a vector bit to bit, but pads the elements of an array.
        if ty.is_some_and(|ty| ty.lanes.is_some() && ty.lane.bits() != 8 * ty.lane.bytes()) {
            return Err(unsupported(op, &format!(" of {} lanes", memref.element)));
        }
        Ok(memref.address(&self.b, &indices))
    }

    pub(super) fn load(&self, op: &Op) -> Result<Operand> {
        let ty = result_type(op)?;
        Ok(self.b.load(ty, self.address(op, &op.operands, Some(ty))?))
    }

    pub(super) fn store(&self, op: &Op) -> Result<Vec<Operand>> {
        let (value, place) = op.operands.split_at_checked(1).ok_or_else(|| malformed(op))?;
        let [value] = self.exactly(op, value)?;
        self.b.store(value, self.address(op, place, Some(value.ty))?);
        Ok(Vec::new())
    }

    /// The address or addresses, the mask and the last vector of a masked access.
    fn masked_operands(&self, op: &Op, lanes: Lanes) -> Result<[Operand; 3]> {
        let (place, last) = op.operands.split_last_chunk::<2>().ok_or_else(|| malformed(op))?;
        let [mask, data] = self.exactly(op, last)?;
        let address = match lanes {
            Lanes::Adjacent => self.address(op, place, Some(data.ty))?,
            Lanes::Indexed => {
                let (place, offsets) =
                    place.split_last_chunk::<1>().ok_or_else(|| malformed(op))?;
                let [offsets] = self.exactly(op, offsets)?;
                self.b.offset(self.address(op, place, Some(data.ty))?, data.ty.lane, offsets)
            }
        };
        Ok([address, mask, data])
    }

    // The masked intrinsics are spelled as before LLVM 22, which upgrades them as it reads them.

    pub(super) fn masked_load(&self, op: &Op, lanes: Lanes) -> Result<Operand> {
        let [address, mask, otherwise] = self.masked_operands(op, lanes)?;
        let ty = otherwise.ty;
        let name = masked_intrinsic(["load", "gather"][lanes as usize], ty, address);
        Ok(self.b.call(ty, &name, &[address, alignment(ty), mask, otherwise]))
    }

    pub(super) fn masked_store(&self, op: &Op, lanes: Lanes) -> Result<Vec<Operand>> {
        let [address, mask, value] = self.masked_operands(op, lanes)?;
        let name = masked_intrinsic(["store", "scatter"][lanes as usize], value.ty, address);
        self.b.call_void(&name, &[value, address, alignment(value.ty), mask]);
        Ok(Vec::new())
    }

    pub(super) fn prefetch(&self, op: &Op) -> Result<Vec<Operand>> {
        let flag = |name| op.require(name, Attribute::as_int).map(|it| Ty::I32.int(it & 1));
        let locality =
            op.require("localityHint", |it| it.as_int().filter(|n| (0..4).contains(n)))?;
        let address = self.address(op, &op.operands, None)?;
        let arguments = [address, flag("isWrite")?, Ty::I32.int(locality), flag("isDataCache")?];
        self.b.call_void("llvm.prefetch.p0", &arguments);
        Ok(Vec::new())
    }

    pub(super) fn copy(&mut self, op: &Op) -> Result<Vec<Operand>> {
        let [source, target] = &op.operands[..] else { return Err(malformed(op)) };
        let (from, to) = (self.descriptor(source)?, self.descriptor(target)?);
        let contiguous = |it: &Value| it.ty().as_memref().is_some_and(|it| it.layout.is_none());
        if !(contiguous(source) && contiguous(target)) {
            return self.copy_elements(&from, &to, &[]);
        }
        let element = Ty::I64.int(from.element.bytes().into());
        let bytes = from.sizes.iter().fold(element, |bytes, &size| product(&self.b, bytes, size));
        self.b.call_void("llvm.memmove.p0.p0.i64", &[to.base, from.base, bytes, Ty::BOOL.zero()]);
        Ok(Vec::new())
    }

    /// Copies the elements whose indices begin with `outer`.
    fn copy_elements(
        &mut self,
        from: &Descriptor,
        to: &Descriptor,
        outer: &[Operand],
    ) -> Result<Vec<Operand>> {
        let Some(&size) = from.sizes.get(outer.len()) else {
            let b = &self.b;
            b.store(b.load(Ty::scalar(from.element), from.address(b, outer)), to.address(b, outer));
            return Ok(Vec::new());
        };
        self.counted_loop(Iterations::each(Ty::I64.zero(), size), &[], |this, index| {
            this.copy_elements(from, to, &[outer, index].concat())
        })
    }
}

fn masked_intrinsic(name: &str, data: Ty, address: Operand) -> String {
    format!("llvm.masked.{name}.{}.{}", data.mangled(), address.ty.mangled())
}

fn alignment(ty: Ty) -> Operand {
    Ty::I32.int(ty.lane.bytes().into())
}
