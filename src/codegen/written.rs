//! The ops and functions that are compiled as the user wrote them: those on vectors and memrefs.
//!
//! Where one of them meets a tensor, it gets the memref that stands for that.

use std::mem;

use itertools::{Itertools, izip};

use super::block::lowered;
use super::copies::{as_memref, copy_as, retyped};
use super::program::Program;
use crate::ir::{
    Attribute, Builder, Function, IntPredicate, Module, Op, Plain, Scalar, ScalarOp, Type, Value,
};
use crate::{Error, Result};

/// As in the interpreter. Frames are small, since kernels have their own.
const MAX_CALL_DEPTH: i64 = 4096;

/// Whether `op`, or an op inside it, takes or gives a value whose type passes `test`.
fn holds(op: &Op, test: impl Fn(&Type) -> bool) -> bool {
    op.any(&|op| {
        let arguments = op.blocks().flat_map(|block| &block.arguments);
        arguments.chain(&op.operands).chain(&op.results).map(Value::ty).any(&test)
    })
}

pub(super) fn holds_tensors(op: &Op) -> bool {
    holds(op, |ty| as_memref(ty) != *ty)
}

/// Whether `function` does what terms cannot say: holds memory or vectors, prints or branches.
pub(crate) fn is_low_level(function: Function<'_>) -> bool {
    let prints_or_branches = |op: &Op| op.name.starts_with("vector.") || !op.successors.is_empty();
    function.op.any(&prints_or_branches)
        || holds(function.op, |ty| matches!(ty, Type::MemRef(_) | Type::Vector(_)))
}

/// Whether `function` has nothing for the e-graph.
pub(crate) fn stays_as_written(function: Function<'_>) -> bool {
    function.blocks().is_empty() || (is_low_level(function) && !holds_tensors(function.op))
}

/// Drops the ops of a generated `module` that print, and returns whether there were any.
pub(crate) fn remove_printing(module: &mut Module) -> bool {
    let declared = module.functions().filter(|it| it.blocks().is_empty() && it.results.is_empty());
    let printers = declared.map(|it| Attribute::Symbol(it.name.into())).collect_vec();
    let prints = |op: &Op| {
        op.name == "vector.print" || op.property("callee").is_some_and(|it| printers.contains(it))
    };
    let (mut pending, mut found) = (vec![&mut module.ops], false);
    while let Some(ops) = pending.pop() {
        found |= ops.extract_if(.., |op| prints(op)).count() > 0;
        let blocks = ops.iter_mut().flat_map(|op| &mut op.regions).flat_map(|it| &mut it.blocks);
        pending.extend(blocks.map(|block| &mut block.ops));
    }
    found
}

impl Program {
    /// `function` under `name`. Unless it is the entry, it takes the depth of calls last.
    pub(super) fn written_function(
        &self,
        function: Function<'_>,
        name: &str,
        is_entry: bool,
    ) -> Result<Op> {
        let types = |types: &[Type]| types.iter().map(as_memref).collect_vec();
        let (mut inputs, results) = (types(function.inputs), types(function.results));
        let mut op = Op {
            regions: function.op.regions.clone(),
            position: function.op.position,
            ..Op::new("func.func", [], [])
        };
        if let Some(first) = op.regions.first_mut().and_then(|region| region.blocks.first_mut()) {
            let mut prologue = Builder::default();
            let depth = if is_entry {
                prologue.constant(Scalar::index(1))
            } else {
                Value::new(Type::INDEX)
            };
            if !is_entry {
                first.arguments.push(depth.clone());
                inputs.push(Type::INDEX);
            }
            first.ops.splice(..0, prologue.into_ops());
            self.count_calls_inside(&mut op, &depth)?;
        }
        let op = op
            .with("sym_name", Attribute::String(name.into()))
            .with("function_type", Attribute::Signature(inputs, results));
        Ok(if is_entry {
            op
        } else {
            op.with("sym_visibility", Attribute::String("private".into()))
        })
    }

    fn count_calls_inside(&self, op: &mut Op, depth: &Value) -> Result<()> {
        for block in op.blocks_mut() {
            let mut b = Builder::default();
            mem::take(&mut block.ops)
                .into_iter()
                .try_for_each(|op| self.push_counted(&mut b, op, depth))?;
            block.ops = b.into_ops();
        }
        Ok(())
    }

    /// Appends `op`, in which a call fails, rather than overflow the stack, if it nests too deeply.
    pub(super) fn push_counted(&self, b: &mut Builder, mut op: Op, depth: &Value) -> Result<()> {
        self.count_calls_inside(&mut op, depth)?;
        if op.name == "func.call" && !self.calls_out(&op) {
            let callee = self.callee_name(op.require("callee", Attribute::as_str)?);
            let [one, limit] = [1, MAX_CALL_DEPTH].map(|number| b.constant(Scalar::index(number)));
            let within = b.apply(ScalarOp::CmpI(IntPredicate::Ult), &[depth.clone(), limit]);
            let message = format!("calls nest more than {MAX_CALL_DEPTH} deep");
            b.push(Op { position: op.position, ..Op::assert(within, &message) });
            op.operands.push(b.apply(Plain::AddI, &[depth.clone(), one]));
            op.properties.insert("callee".to_owned(), Attribute::Symbol(callee.into()));
        }
        b.push(op);
        Ok(())
    }

    /// Appends `op` on its lowered `operands`, and returns its lowered results. A tensor that it
    /// updates must be its own, and each that it gives is the caller's.
    pub(super) fn written_op(
        &self,
        b: &mut Builder,
        op: &Op,
        operands: Vec<Value>,
        depth: &Value,
    ) -> Result<Vec<Value>> {
        let typed =
            izip!(operands, &op.operands).map(|(new, old)| retyped(b, new, &as_memref(old.ty())));
        let operands = typed.collect_vec();
        let types = op.results.iter().map(|result| as_memref(result.ty())).collect_vec();
        let mut new =
            Op { operands, results: types.iter().cloned().map(Value::new).collect(), ..op.clone() };
        let is_unranked = |value: &Value| matches!(value.ty(), Type::Opaque(_));
        let results = match (&*op.name, &new.operands[..], &types[..]) {
            (
                "bufferization.to_buffer" | "bufferization.to_tensor" | "tensor.cast",
                [source],
                [ty],
            ) => {
                vec![copy_as(b, source, ty)?]
            }
            ("bufferization.materialize_in_destination", _, []) => {
                b.push(Op::new("memref.copy", new.operands, [])).to_vec()
            }
            (name @ ("tensor.dim" | "tensor.rank"), [source, ..], _) if is_unranked(source) => {
                b.push(Op { name: name.replacen("tensor", "memref", 1).into(), ..new }).to_vec()
            }
            (name @ ("vector.transfer_write" | "vector.scatter"), operands, [_]) => {
                let updated = operands[usize::from(name == "vector.transfer_write")].clone();
                new.results.clear();
                b.push(new);
                vec![updated]
            }
            (name, ..)
                if holds_tensors(op)
                    && !matches!(name, "vector.transfer_read" | "vector.gather" | "func.call") =>
            {
                return Err(Error::unsupported(format!("cannot compile `{name}`")).at(op.position));
            }
            _ => {
                let results = new.results.clone();
                self.push_counted(b, new, depth)?;
                results
            }
        };
        Ok(izip!(results, &op.results)
            .map(|(new, old)| retyped(b, new, &lowered(old.ty())))
            .collect())
    }
}
