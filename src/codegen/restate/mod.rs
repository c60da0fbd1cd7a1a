//! Restating a user's function in the fewer ops that the rest of the back end takes.
//!
//! A verified function goes in and is changed in place, and [`Restater`] keeps those that were split
//! off from it. Every loop becomes an `scf.for`, but for the outer axis of an `scf.parallel` that
//! threads can share. An `affine.if` becomes an `scf.if`, and no `linalg` op on memrefs is left.

mod affine;
mod linalg;

use std::mem;

use indexmap::IndexSet;
use itertools::{Itertools, izip};

use self::affine::{affine_for, affine_if, affine_parallel, subscripted};
use super::copies::{allocate, copy_as};
use super::loops::{legalize, nest};
use super::written::holds_tensors;
use crate::Result;
use crate::ir::{Block, Builder, Mixed, Op, Value, rename};

/// What restating the functions of a module leaves beside them.
#[derive(Default)]
pub(crate) struct Restater {
    /// The functions that were split off, and are still to be restated and compiled.
    pub(crate) outlined: Vec<Op>,
    outlined_count: usize,
    pub(crate) fallbacks: IndexSet<String>,
}

impl Restater {
    pub(crate) fn function(&mut self, function: &mut Op) -> Result<()> {
        self.regions(function, true)?;
        function.blocks_mut().try_for_each(legalize)
    }

    /// `outermost` tells that no parallel loop is around `op`.
    fn regions(&mut self, op: &mut Op, outermost: bool) -> Result<()> {
        let outermost = outermost && op.name != "scf.parallel";
        for block in op.blocks_mut() {
            let mut builder = Builder::default();
            for mut op in mem::take(&mut block.ops) {
                self.regions(&mut op, outermost)?;
                builder.position = op.position;
                self.op(op, outermost, &mut builder)?;
            }
            block.ops = builder.into_ops();
        }
        Ok(())
    }

    fn op(&mut self, mut op: Op, outermost: bool, b: &mut Builder) -> Result<()> {
        let on_memrefs = op.operands.iter().any(|value| value.ty().as_memref().is_some());
        match &*op.name.clone() {
            "affine.yield" | "memref.alloca_scope.return" => op.name = "scf.yield".into(),
            // An `alloca` that runs again takes the same memory, so it needs no scope.
            "memref.alloca_scope" => op.name = "scf.execute_region".into(),
            "memref.alloc" if op.memref_type(op.only_result()?)?.layout.is_some() => {
                op = strided_alloc(op, b)?
            }
            "affine.load" => op = subscripted(op, "memref.load", 1, b)?,
            "affine.store" => op = subscripted(op, "memref.store", 2, b)?,
            "affine.vector_load" => op = subscripted(op, "vector.load", 1, b)?,
            "affine.vector_store" => op = subscripted(op, "vector.store", 2, b)?,
            "affine.prefetch" => op = subscripted(op, "memref.prefetch", 1, b)?,
            "affine.for" => op = affine_for(op, b)?,
            "affine.if" => op = affine_if(op, b)?,
            "affine.parallel" => op = affine_parallel(op, b)?,
            "scf.parallel" => op = self.parallel(op, outermost, b)?,
            "vector.mask" if holds_tensors(&op) => op = masked_transfer(&op)?,
            "ub.poison"
                if op
                    .only_result()?
                    .ty()
                    .as_tensor()
                    .is_some_and(|it| !it.shape.contains(&None)) =>
            {
                op = defining(&op, Op::new("tensor.empty", [], []))
            }
            "bufferization.dealloc_tensor" => return Ok(()),
            "bufferization.alloc_tensor" => {
                let [sizes, copy, _] = op.segments()?;
                let (name, operands) =
                    if copy.is_empty() { ("tensor.empty", sizes) } else { ("tensor.cast", copy) };
                op = defining(&op, Op::new(name, operands.to_vec(), []));
            }
            "bufferization.materialize_in_destination" if !on_memrefs => {
                let [source, dest] = op.fixed_operands()?;
                for axis in 0..op.tensor_type(source)?.shape.len() {
                    let sizes = [source, dest].map(|tensor| b.size(tensor, axis));
                    b.assert_equal(sizes, "the sizes of the source and the destination differ");
                }
                op = defining(&op, Op::new("tensor.cast", [source.clone()], []));
            }
            "bufferization.clone" => {
                let copy = copy_as(b, &op.fixed_operands::<1>()?[0], op.only_result()?.ty())?;
                op = defining(&op, Op::new("memref.cast", [copy], []));
            }
            name if name.starts_with("linalg.") && on_memrefs => op = self.on_memrefs(&op, b)?,
            _ => {}
        }
        b.push(op);
        Ok(())
    }

    fn parallel(&mut self, op: Op, outermost: bool, b: &mut Builder) -> Result<Op> {
        let ([lower, upper, steps, inits], mut body) = (op.segments()?, op.body(0)?.clone());
        let mut bounds =
            izip!(lower, upper, steps).map(|it| [it.0, it.1, it.2].map(Value::clone)).collect_vec();
        let end = body.ops.pop().ok_or_else(|| op.invalid("has an empty body"))?;
        op.expect_count("reductions", end.regions.len(), inits.len())?;
        let carried = inits.iter().map(|init| Value::new(init.ty().clone())).collect_vec();
        let mut yielded = Vec::new();
        for (at, (sum, term)) in izip!(&carried, &end.operands).enumerate() {
            let Block { arguments, mut ops } = end.body(at)?.clone();
            let names = izip!(arguments, [sum.clone(), term.clone()]).collect();
            ops.iter_mut().for_each(|op| rename(op, &names));
            yielded.extend(ops.pop().into_iter().flat_map(|last| last.operands));
            body.ops.extend(ops);
        }
        body.ops.push(Op::new("scf.yield", yielded, []));
        body.arguments.extend(carried);

        let is_serial =
            |op: &Op| ["func.call", "vector.print", "memref.atomic_rmw"].contains(&&*op.name);
        let is_ordered =
            !inits.is_empty() || bounds.is_empty() || holds_tensors(&op) || op.any(&is_serial);
        if is_ordered && outermost {
            let reason =
                "an `scf.parallel` that reduces, calls, prints or holds tensors runs on one thread";
            self.fallbacks.insert(reason.to_owned());
        }
        if is_ordered || !outermost {
            return Ok(defining(&op, nest(b, bounds, inits, body)));
        }
        let ([start, end, step], counter) = (bounds.remove(0), body.arguments.remove(0));
        let mut inner = Builder::at(op.position);
        if bounds.is_empty() {
            body.ops.into_iter().dropping_back(1).for_each(|op| _ = inner.push(op));
        } else {
            let loops = nest(&mut inner, bounds, &[], body);
            inner.push(loops);
        }
        inner.push(Op::new("scf.reduce", [], []));
        let threaded = Op::segmented("scf.parallel", &[&[start], &[end], &[step], &[]], []);
        Ok(threaded.with_body(inner.finish(vec![counter])))
    }
}

/// `new`, with the results of `old`.
fn defining(old: &Op, new: Op) -> Op {
    Op { results: old.results.clone(), ..new }
}

/// An allocation with a layout as a view of a flat one. It stays as it is if it reaches backwards.
fn strided_alloc(op: Op, b: &mut Builder) -> Result<Op> {
    let (ty, [dynamic, _]) = (op.memref_type(op.only_result()?)?, op.segments()?);
    let mut dynamic = dynamic.iter().cloned().map(Mixed::Dynamic);
    let size =
        |size: &Option<u64>| size.map(|it| Mixed::Static(it as i64)).or_else(|| dynamic.next());
    let sizes = ty.shape.iter().filter_map(size).collect_vec();
    let Some(view) = allocate(b, ty, &sizes) else { return Ok(op) };
    Ok(defining(&op, Op::new("memref.cast", [view], [])))
}

/// The op inside a `vector.mask` on tensors, with the mask as an operand of its own.
fn masked_transfer(op: &Op) -> Result<Op> {
    let ([inner, _], [mask]) = (&op.body(0)?.ops[..], &op.operands[..]) else {
        return Ok(op.clone());
    };
    if !inner.name.starts_with("vector.transfer_") {
        return Ok(op.clone());
    }
    let [first, second, third, _] = inner.segments()?;
    let mut masked =
        Op::segmented(inner.name.clone(), &[first, second, third, std::slice::from_ref(mask)], []);
    masked.properties = inner.properties.clone().into_iter().chain(masked.properties).collect();
    Ok(defining(op, masked))
}
