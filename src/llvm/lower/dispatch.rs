//! Which code lowers which op. A test holds the table in `docs/lowering.md` to the names here.

use itertools::izip;

use super::rows::Vector;
use super::{Lowering, malformed, unsupported};
use crate::Result;
use crate::ir::{Op, Plain, ScalarOp};
use crate::llvm::text::Operand;

/// The ops that end a block.
pub(super) const TERMINATORS: &[&str] = &[
    "cf.br",
    "cf.cond_br",
    "cf.switch",
    "func.return",
    "scf.condition",
    "scf.reduce",
    "scf.yield",
    "vector.yield",
];

impl<'a> Lowering<'a> {
    /// The pieces of the results of `op`.
    pub(super) fn dispatch(&mut self, op: &'a Op) -> Result<Vec<Operand>> {
        let one = |piece| vec![piece];
        match &*op.name {
            "arith.constant" => self.constant(op),
            "arith.select" => self.select(op),
            "arith.addui_extended" | "arith.mulsi_extended" | "arith.mului_extended" => {
                self.paired(op)
            }
            "math.sincos" => self.paired(op),
            "ub.poison" => self.poison(op),
            "affine.apply" | "affine.min" => self.affine(op, Plain::MinSI).map(one),
            "affine.max" => self.affine(op, Plain::MaxSI).map(one),
            // Sound wherever the pieces have the same types, which binding them checks.
            "builtin.unrealized_conversion_cast" => self.pieces(&op.operands),

            "cf.assert" => self.assert(op),
            "func.call" => self.call(op),
            "scf.for" => self.for_loop(op),
            "scf.if" => self.conditional(op),
            "scf.index_switch" => self.switch(op),
            "scf.while" => self.while_loop(op),
            "scf.parallel" => self.parallel(op),
            "scf.execute_region" => self.region(op),

            "memref.alloc" => self.alloc(op),
            "memref.alloca" => self.alloca(op),
            "memref.realloc" => self.realloc(op),
            "memref.dealloc" => self.dealloc(op),
            "memref.get_global" => self.get_global(op),
            "memref.copy" => self.copy(op),
            "memref.view" => self.view(op),
            "memref.subview" => self.subview(op),
            "memref.cast" | "memref.memory_space_cast" => self.memref_cast(op),
            "memref.assume_alignment" => self.pieces(&op.operands),
            "memref.reinterpret_cast" => self.reinterpret_cast(op),
            "memref.expand_shape" => self.expand_shape(op),
            "memref.collapse_shape" => self.collapse_shape(op),
            "memref.reshape" => self.reshape(op),
            "memref.transpose" => self.memref_transpose(op),
            "memref.extract_strided_metadata" => self.strided_metadata(op),
            "memref.extract_aligned_pointer_as_index" => self.pointer_as_index(op).map(one),
            "memref.dim" => self.dim(op).map(one),
            "memref.rank" => self.rank(&op.fixed_operands::<1>()?[0]).map(one),
            "memref.atomic_rmw" => self.atomic_rmw(op),
            "memref.prefetch" => self.prefetch(op),
            "memref.load" | "vector.load" => self.load(op),
            "memref.store" | "vector.store" => self.store(op),
            "vector.type_cast" => self.type_cast(op),

            "vector.bitcast" => self.vector_bitcast(op),
            "vector.broadcast" => self.broadcast(op),
            "vector.shape_cast" => self.shape_cast(op),
            "vector.constant_mask" => self.constant_mask(op),
            "vector.create_mask" => self.create_mask(op),
            "vector.step" => Ok(vec![self.b.step(self.types.result(op)?.row)]),
            "vector.vscale" => Ok(vec![self.vscale()]),
            "vector.from_elements" => self.assemble(op),
            "vector.to_elements" => self.disassemble(op),
            "vector.extract" => self.extract(op),
            "vector.insert" => self.insert(op),
            "vector.extract_strided_slice" => self.extract_slice(op),
            "vector.insert_strided_slice" => self.insert_slice(op),
            "vector.scalable.extract" | "vector.scalable.insert" => self.scalable_part(op),
            "vector.shuffle" => self.shuffle(op),
            "vector.transpose" => self.transpose(op),
            "vector.interleave" => self.interleave(op),
            "vector.deinterleave" => self.deinterleave(op),
            "vector.fma" => self.elementwise(op, Plain::Fma.into()),
            "vector.scan" => self.scan(op),
            "vector.print" => self.print(op),
            "vector.mask" => self.masked_op(op),

            _ => match ScalarOp::of(op) {
                Some(scalar) => self.elementwise(op, scalar),
                None => self.maskable(op, None).unwrap_or_else(|| Err(unsupported(op, ""))),
            },
        }
    }

    /// The pieces of the results of `op` under `mask`, if it is an op that can have one.
    fn maskable(&self, op: &Op, mask: Option<&Vector>) -> Option<Result<Vec<Operand>>> {
        Some(match &*op.name {
            "vector.reduction" => self.reduction(op, mask),
            "vector.multi_reduction" => self.multi_reduction(op, mask),
            "vector.contract" => self.contract(op, mask),
            "vector.outerproduct" => self.outer_product(op, mask),
            "vector.transfer_read" => self.transfer_read(op, mask),
            "vector.transfer_write" => self.transfer_write(op, mask),
            "vector.maskedload" | "vector.expandload" | "vector.gather" => {
                self.masked_access(op, mask)
            }
            "vector.maskedstore" | "vector.compressstore" | "vector.scatter" => {
                self.masked_access(op, mask)
            }
            _ => return None,
        })
    }

    fn masked_op(&mut self, op: &Op) -> Result<Vec<Operand>> {
        let ([mask], passthru) = (self.vectors(op)?, self.optional(op.operands.get(1))?);
        let (end, ops) = op.body(0)?.ops.split_last().ok_or_else(|| malformed(op))?;
        for inner in ops {
            let results = self.maskable(inner, Some(&mask));
            let results = results.unwrap_or_else(|| Err(unsupported(inner, " under a mask")));
            self.bind(&inner.results, &results.map_err(|error| error.at(inner.position))?)?;
        }
        let results = self.pieces(&end.operands)?;
        let Some(passthru) = passthru else { return Ok(results) };
        let rows = izip!(mask.rows, results, passthru.rows);
        Ok(rows.map(|(mask, yes, no)| self.b.select(mask, yes, no)).collect())
    }
}
