//! `linalg` ops on memrefs, as loops or as calls of functions that compute on tensors.

use indexmap::IndexSet;
use itertools::{Itertools, izip};

use super::Restater;
use crate::codegen::loops::{loop_bounds, nest, read_counters, subscripts};
use crate::ir::{
    Attribute, Block, Builder, Function, IteratorType, Module, Op, Structured, Type, Value, rename,
    verify,
};
use crate::{Error, Result};

impl Restater {
    /// What takes the place of `op`. One that reduces does far more work than copying its operands
    /// takes, so it goes to a function of its own that computes on tensors. The others become loops.
    pub(super) fn on_memrefs(&mut self, op: &Op, b: &mut Builder) -> Result<Op> {
        let twin = on_tensors(op)?;
        let is_pure =
            |it: &Structured<'_>| it.body.ops.iter().dropping_back(1).all(|op| !op.has_effects());
        match Structured::of(&twin)? {
            Some(it) if !is_pure(&it) || !it.iterators.contains(&IteratorType::Reduction) => {
                self.fallbacks.insert(format!("a `{}` on memrefs runs as scalar loops", op.name));
                loops(&it, &op.operands, b)
            }
            _ => {
                let name = format!("{}.{}", op.name, self.outlined_count);
                let read: IndexSet<_> =
                    op.operands.iter().cloned().chain(Block::captures(op.blocks())).collect();
                let mut function = Function::build(&name, false, by_copying(op, twin, &read));
                function.position = op.position;
                verify(&Module { ops: vec![function.clone()], ..Default::default() })?;
                self.outlined.push(function);
                self.outlined_count += 1;
                Ok(Op::call(&name, read, []))
            }
        }
    }
}

/// `op` with a fresh tensor for each memref, and a result for each init.
fn on_tensors(op: &Op) -> Result<Op> {
    let tensor = |value: &Value| match value.ty().as_memref() {
        None => Ok(value.clone()),
        Some(memref) => {
            let message = || format!("cannot compile `{}` on a `{}`", op.name, value.ty());
            let element = memref
                .element
                .as_scalar()
                .ok_or_else(|| Error::unsupported(message()).at(op.position))?;
            Ok(Value::new(Type::tensor(memref.shape.clone(), element)))
        }
    };
    let operands: Vec<_> = op.operands.iter().map(tensor).collect::<Result<_>>()?;
    let inits = match op.segments() {
        Ok([_, inits]) => inits.len(),
        _ if op.name == "linalg.reduce" => operands.len() / 2,
        _ => 1,
    };
    let results = operands.iter().tail(inits).map(|init| Value::new(init.ty().clone())).collect();
    Ok(Op { operands, results, ..op.clone() })
}

/// The body of a function that takes what `op` reads, and runs its `twin` on copies.
fn by_copying(op: &Op, twin: Op, read: &IndexSet<Value>) -> Block {
    let mut b = Builder::at(op.position);
    for (memref, tensor) in izip!(&op.operands, &twin.operands).filter(|(old, new)| old != new) {
        let copy = Op::new("bufferization.to_tensor", [memref.clone()], []);
        b.push(Op { results: vec![tensor.clone()], ..copy });
    }
    let results = b.push(twin).to_vec();
    for (init, result) in izip!(op.operands.iter().tail(results.len()), results) {
        let write = Op::new("bufferization.materialize_in_destination", [result, init.clone()], []);
        b.push(write.with("writable", Attribute::Unit));
    }
    b.push(Op::new("func.return", [], []));
    let mut block = b.finish(read.iter().map(|value| Value::new(value.ty().clone())).collect());
    let names = izip!(read.iter().cloned(), block.arguments.iter().cloned()).collect();
    block.ops.iter_mut().for_each(|op| rename(op, &names));
    block
}

/// The loops of `structured`, on these `operands` instead of its own.
fn loops(structured: &Structured<'_>, operands: &[Value], outer: &mut Builder) -> Result<Op> {
    let bounds = loop_bounds(outer, structured, operands)?;
    let counters = bounds.iter().map(|_| Value::new(Type::INDEX)).collect_vec();
    let mut b = Builder::at(structured.op.position);
    let place = |b: &mut Builder, operand: usize| {
        [vec![operands[operand].clone()], subscripts(b, &structured.maps[operand], &counters)]
            .concat()
    };
    let Block { arguments, mut ops } = structured.body.clone().into_owned();
    let element = |(at, argument): (usize, Value)| match operands[at].ty() {
        Type::MemRef(_) => {
            let load = Op::new("memref.load", place(&mut b, at), [argument.ty().clone()]);
            (argument, b.value(load))
        }
        _ => (argument, operands[at].clone()),
    };
    let names = arguments.into_iter().enumerate().map(element).collect();
    ops.iter_mut().for_each(|op| rename(op, &names));
    let yielded = ops.pop().map_or(Vec::new(), |end| end.operands);
    for mut op in ops {
        read_counters(&mut op, &counters)?;
        b.push(op);
    }
    for (at, value) in (structured.inputs.len()..).zip(yielded) {
        let operands = [vec![value], place(&mut b, at)].concat();
        b.push(Op::new("memref.store", operands, []));
    }
    b.push(Op::new("scf.yield", [], []));
    Ok(nest(outer, bounds, &[], b.finish(counters.clone())))
}
