//! The ops that the verifier knows, and how many parts each has.

use crate::Result;
use crate::ir::{Cast, Op, Plain, Structured, Transform};

#[derive(Clone, Copy)]
enum Count {
    Exactly(usize),
    AtLeast(usize),
}

use Count::{AtLeast, Exactly};

const ANY: Count = AtLeast(0);

fn function(operands: Count) -> [Count; 3] {
    [operands, Exactly(1), Exactly(0)]
}

fn statement(operands: Count) -> [Count; 3] {
    [operands, Exactly(0), Exactly(0)]
}

/// The numbers of an op's operands, results and regions.
pub(super) struct Arity([Count; 3]);

impl Arity {
    /// `None` if the op is unknown.
    pub(super) fn of(op: &Op) -> Option<Self> {
        Some(Self(match &*op.name {
            "arith.constant" | "ub.poison" | "linalg.index" => function(Exactly(0)),
            "tensor.cast" | "tensor.bitcast" | "tensor.rank" | "tensor.collapse_shape" => {
                function(Exactly(1))
            }
            "arith.cmpi" | "arith.cmpf" | "tensor.dim" | "tensor.reshape" => function(Exactly(2)),
            _ if Transform::of(op).is_some() => function(Exactly(2)),
            "affine.apply" | "affine.min" | "affine.max" => function(ANY),
            "tensor.empty" | "tensor.from_elements" => function(ANY),
            "tensor.extract" | "tensor.extract_slice" | "tensor.expand_shape" => {
                function(AtLeast(1))
            }
            "tensor.splat" | "tensor.concat" => function(AtLeast(1)),
            "tensor.insert" | "tensor.insert_slice" => function(AtLeast(2)),

            "cf.assert" | "tensor.yield" => statement(Exactly(1)),
            "func.return" | "scf.yield" | "linalg.yield" | "tm_tensor.yield" | "cf.br" => {
                statement(ANY)
            }
            "scf.condition" | "cf.cond_br" => statement(AtLeast(1)),
            "tensor.parallel_insert_slice" => statement(AtLeast(2)),

            "arith.addui_extended" | "arith.mulsi_extended" | "arith.mului_extended" => {
                [Exactly(2), Exactly(2), Exactly(0)]
            }
            "func.func" | "scf.forall.in_parallel" => [Exactly(0), Exactly(0), Exactly(1)],
            "func.call" => [ANY, ANY, Exactly(0)],
            "scf.for" => [AtLeast(3), ANY, Exactly(1)],
            "scf.forall" => [ANY, ANY, Exactly(1)],
            "scf.while" => [ANY, ANY, Exactly(2)],
            "scf.if" => [Exactly(1), ANY, Exactly(2)],
            "scf.index_switch" => [Exactly(1), ANY, AtLeast(1)],
            "scf.execute_region" => [Exactly(0), ANY, Exactly(1)],
            "tensor.generate" => [ANY, Exactly(1), Exactly(1)],
            "tensor.pad" => [AtLeast(1), Exactly(1), Exactly(1)],
            "tm_tensor.scan" | "tm_tensor.scatter" => [Exactly(3), ANY, Exactly(1)],
            "tm_tensor.sort" => [AtLeast(1), ANY, Exactly(1)],
            "linalg.softmax" => [Exactly(2), ANY, Exactly(0)],
            "linalg.pack" | "linalg.unpack" => [AtLeast(2), ANY, Exactly(0)],
            "linalg.generic" | "linalg.map" | "linalg.reduce" => [ANY, ANY, Exactly(1)],

            "cf.switch" => statement(AtLeast(1)),
            "math.sincos" => [Exactly(1), Exactly(2), Exactly(0)],
            "scf.parallel" | "affine.for" | "affine.parallel" => [ANY, ANY, Exactly(1)],
            "scf.reduce" => [ANY, Exactly(0), ANY],
            "scf.reduce.return" => statement(Exactly(1)),
            "affine.if" => [ANY, ANY, Exactly(2)],
            "affine.load" | "affine.vector_load" => function(AtLeast(1)),
            "affine.store" | "affine.vector_store" => statement(AtLeast(2)),
            "affine.prefetch" => statement(AtLeast(1)),
            "affine.yield" => statement(ANY),

            name if name.starts_with("vector.") => vector(&name["vector.".len()..])?,
            name if name.starts_with("memref.") || name.starts_with("bufferization.") => {
                memory(name)?
            }
            name if Structured::includes(name) => [ANY, ANY, Exactly(0)],
            name if Cast::from_name(name).is_some() => function(Exactly(1)),
            name => function(Exactly(Plain::from_name(name)?.arity())),
        }))
    }

    pub(super) fn check(&self, op: &Op) -> Result<()> {
        let parts = [
            ("operands", op.operands.len()),
            ("results", op.results.len()),
            ("regions", op.regions.len()),
        ];
        parts.into_iter().zip(self.0).try_for_each(|((what, found), count)| match count {
            Exactly(expected) => op.expect_count(what, found, expected),
            AtLeast(least) if found >= least => Ok(()),
            AtLeast(least) => {
                Err(op.invalid(format!("has {found} {what}, expected at least {least}")))
            }
        })
    }
}

fn vector(name: &str) -> Option<[Count; 3]> {
    Some(match name {
        "step" | "vscale" | "constant_mask" => function(Exactly(0)),
        "broadcast" | "bitcast" | "shape_cast" | "type_cast" | "transpose" => function(Exactly(1)),
        "extract_strided_slice" | "scalable.extract" => function(Exactly(1)),
        "insert_strided_slice" | "scalable.insert" => function(Exactly(2)),
        "shuffle" | "interleave" | "multi_reduction" => function(Exactly(2)),
        "fma" | "contract" => function(Exactly(3)),
        "create_mask" | "from_elements" => function(ANY),
        "extract" | "reduction" | "load" => function(AtLeast(1)),
        "insert" | "outerproduct" | "transfer_read" => function(AtLeast(2)),
        "maskedload" | "expandload" => function(AtLeast(3)),
        "gather" => function(AtLeast(4)),
        "print" | "yield" => statement(ANY),
        "store" => statement(AtLeast(2)),
        "maskedstore" | "compressstore" => statement(AtLeast(3)),
        "transfer_write" => [AtLeast(2), ANY, Exactly(0)],
        "scatter" => [AtLeast(4), ANY, Exactly(0)],
        "to_elements" => [Exactly(1), ANY, Exactly(0)],
        "deinterleave" => [Exactly(1), Exactly(2), Exactly(0)],
        "scan" => [Exactly(2), Exactly(2), Exactly(0)],
        "mask" => [AtLeast(1), ANY, Exactly(1)],
        _ => return None,
    })
}

/// The `memref` and `bufferization` dialects. The latter's `dealloc` is another op, and unknown.
fn memory(name: &str) -> Option<[Count; 3]> {
    Some(match name.split_once('.')?.1 {
        "global" => statement(Exactly(0)),
        "dealloc" | "dealloc_tensor" => statement(Exactly(1)),
        "copy" => statement(Exactly(2)),
        "prefetch" => statement(AtLeast(1)),
        "store" => statement(AtLeast(2)),
        "alloca_scope.return" => statement(ANY),
        "get_global" => function(Exactly(0)),
        "cast" | "rank" | "transpose" | "collapse_shape" => function(Exactly(1)),
        "assume_alignment" | "extract_aligned_pointer_as_index" => function(Exactly(1)),
        "to_buffer" | "to_tensor" | "clone" => function(Exactly(1)),
        "dim" | "reshape" => function(Exactly(2)),
        "alloc" | "alloca" | "alloc_tensor" => function(ANY),
        "load" | "realloc" | "subview" | "reinterpret_cast" | "expand_shape" => {
            function(AtLeast(1))
        }
        "view" | "atomic_rmw" => function(AtLeast(2)),
        "extract_strided_metadata" => [Exactly(1), AtLeast(2), Exactly(0)],
        "materialize_in_destination" => [Exactly(2), ANY, Exactly(0)],
        "alloca_scope" => [Exactly(0), ANY, Exactly(1)],
        _ => return None,
    })
    .filter(|_| name != "bufferization.dealloc")
}
