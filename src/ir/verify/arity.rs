//! The ops that the verifier knows, and how many parts each has.

use crate::Result;
use crate::ir::{Cast, Op, Plain, Structured};

#[derive(Clone, Copy)]
enum Count {
    Exactly(usize),
    AtLeast(usize),
}

use Count::{AtLeast, Exactly};

const ANY: Count = AtLeast(0);

/// The numbers of an op's operands, results and regions.
pub(super) struct Arity([Count; 3]);

impl Arity {
    /// `None` if the op is unknown.
    pub(super) fn of(op: &Op) -> Option<Self> {
        let function = |operands| [operands, Exactly(1), Exactly(0)];
        let statement = |operands| [operands, Exactly(0), Exactly(0)];
        Some(Self(match &*op.name {
            "arith.constant" | "ub.poison" | "linalg.index" => function(Exactly(0)),
            "tensor.cast" | "tensor.bitcast" | "tensor.rank" | "tensor.collapse_shape" => {
                function(Exactly(1))
            }
            "arith.cmpi" | "arith.cmpf" | "tensor.dim" | "tensor.reshape" => function(Exactly(2)),
            "linalg.winograd_filter_transform"
            | "linalg.winograd_input_transform"
            | "linalg.winograd_output_transform" => function(Exactly(2)),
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
            "tm_tensor.scan" => [Exactly(3), ANY, Exactly(1)],
            "linalg.softmax" => [Exactly(2), ANY, Exactly(0)],
            "linalg.pack" | "linalg.unpack" => [AtLeast(2), ANY, Exactly(0)],
            "linalg.generic" | "linalg.map" | "linalg.reduce" => [ANY, ANY, Exactly(1)],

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
