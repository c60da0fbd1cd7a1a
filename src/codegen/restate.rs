//! Restating a user's function in the fewer ops that the rest of the back end takes.
//!
//! Every loop becomes an `scf.for`, but for the outer axis of an `scf.parallel` that threads can
//! share. An `affine.if` becomes an `scf.if`.

use std::mem;

use indexmap::IndexSet;
use itertools::{Itertools, izip};

use super::copies::{allocate, copy_as};
use super::loops::{legalize, nest};
use super::written::holds_tensors;
use crate::Result;
use crate::ir::{
    AffineExpr, AffineMap, AtomicKind, Attribute, Block, Builder, IntPredicate, Mixed, Op, Plain,
    Scalar, ScalarOp, Type, Value, rename,
};
use crate::llvm::identity;

/// What restating the functions of a module leaves beside them.
#[derive(Default)]
pub(crate) struct Restater {
    /// The functions that were split off, and are still to be restated and compiled.
    pub(crate) outlined: Vec<Op>,
    pub(super) outlined_count: usize,
    pub(crate) fallbacks: IndexSet<String>,
}

impl Restater {
    pub(crate) fn function(&mut self, function: &mut Op) -> Result<()> {
        self.regions(function, true)?;
        function.regions.iter_mut().flat_map(|region| &mut region.blocks).try_for_each(legalize)
    }

    /// `outermost` tells that no parallel loop is around `op`.
    fn regions(&mut self, op: &mut Op, outermost: bool) -> Result<()> {
        let outermost = outermost && op.name != "scf.parallel";
        for block in op.regions.iter_mut().flat_map(|region| &mut region.blocks) {
            let mut builder = Builder::default();
            for mut op in mem::take(&mut block.ops) {
                self.regions(&mut op, outermost)?;
                builder.position = op.position;
                self.op(op, outermost, &mut builder)?;
            }
            block.ops = builder.finish(Vec::new()).ops;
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
            "bufferization.dealloc_tensor" => return Ok(()),
            "bufferization.alloc_tensor" => {
                let [sizes, copy, _] = op.segments()?;
                let (name, operands) =
                    if copy.is_empty() { ("tensor.empty", sizes) } else { ("tensor.cast", copy) };
                op = defining(&op, Op::new(name, operands.to_vec(), []));
            }
            "bufferization.materialize_in_destination" if !on_memrefs => {
                op = defining(
                    &op,
                    Op::new("tensor.cast", op.leading_operands::<1>()?.0.clone(), []),
                );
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

        let mut is_ordered = !inits.is_empty() || bounds.is_empty() || holds_tensors(&op);
        op.walk(&mut |op| {
            is_ordered |= ["func.call", "vector.print", "memref.atomic_rmw"].contains(&&*op.name)
        });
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

/// The op `name`, one of those that compute an index, on some of the `results` of `map`.
fn evaluate(
    b: &mut Builder,
    name: &'static str,
    map: &AffineMap,
    results: &[AffineExpr],
    inputs: &[Value],
) -> Value {
    let map = AffineMap { results: results.to_vec(), ..map.clone() };
    let name = if results.len() == 1 { "affine.apply" } else { name };
    b.value(Op::new(name, inputs.to_vec(), [Type::INDEX]).with("map", Attribute::Map(map)))
}

/// The value of each result of `map`.
pub(super) fn subscripts(b: &mut Builder, map: &AffineMap, inputs: &[Value]) -> Vec<Value> {
    map.results.chunks(1).map(|result| evaluate(b, "affine.apply", map, result, inputs)).collect()
}

/// An affine access, whose subscripts follow `fixed` operands, as the op `name`.
fn subscripted(mut op: Op, name: &'static str, fixed: usize, b: &mut Builder) -> Result<Op> {
    let inputs = op.operands.split_off(fixed.min(op.operands.len()));
    op.operands.extend(subscripts(b, op.require("map", Attribute::as_map)?, &inputs));
    op.properties.remove("map");
    Ok(Op { name: name.into(), ..op })
}

fn affine_for(op: Op, b: &mut Builder) -> Result<Op> {
    let [lower, upper, inits] = op.segments()?;
    let mut bound = |property, name, inputs| {
        op.require(property, Attribute::as_map)
            .map(|map| evaluate(b, name, map, &map.results, inputs))
    };
    let (start, end) = (
        bound("lowerBoundMap", "affine.max", lower)?,
        bound("upperBoundMap", "affine.min", upper)?,
    );
    let step = b.constant(Scalar::index(op.require("step", Attribute::as_int)?));
    let operands = [start, end, step].into_iter().chain(inits.iter().cloned());
    Ok(Op {
        results: op.results.clone(),
        regions: op.regions.clone(),
        ..Op::new("scf.for", operands, [])
    })
}

fn affine_if(op: Op, b: &mut Builder) -> Result<Op> {
    let set = op.require("condition", Attribute::as_set)?;
    let (zero, mut holds) = (b.constant(Scalar::index(0)), b.constant(Scalar::bool(true)));
    for (value, &is_equality) in
        izip!(subscripts(b, &set.constraints, &op.operands), &set.equalities)
    {
        let predicate = if is_equality { IntPredicate::Eq } else { IntPredicate::Sge };
        let one = b.apply(ScalarOp::CmpI(predicate), &[value, zero.clone()]);
        holds = b.apply(Plain::AndI, &[holds, one]);
    }
    Ok(Op { results: op.results, regions: op.regions, ..Op::new("scf.if", [holds], []) })
}

fn affine_parallel(op: Op, b: &mut Builder) -> Result<Op> {
    let mut inputs = &op.operands[..];
    let mut side = |side: &str, name| -> Result<Vec<Value>> {
        let map = op.require(&format!("{side}BoundsMap"), Attribute::as_map)?;
        let own = inputs.split_off(..map.dims + map.symbols).unwrap_or_default();
        op.require(&format!("{side}BoundsGroups"), |groups| {
            let mut results = &map.results[..];
            let bound =
                |count| Some(evaluate(b, name, map, results.split_off(..count as usize)?, own));
            groups.as_ints()?.into_iter().map(bound).collect()
        })
    };
    let (lower, upper) = (side("lower", "affine.max")?, side("upper", "affine.min")?);
    let steps = op.require("steps", Attribute::as_ints)?;
    let bounds = izip!(lower, upper, steps)
        .map(|(start, end, step)| [start, end, b.constant(Scalar::index(step))]);
    let (bounds, mut body) = (bounds.collect(), op.body(0)?.clone());
    let kinds: Vec<_> = op.require("reductions", |kinds| {
        kinds.as_array()?.iter().map(|it| AtomicKind::of(it)?.op()).collect()
    })?;
    let terms = body.ops.pop().map_or(Vec::new(), |end| end.operands);
    let (mut inits, mut sums) = (Vec::new(), Vec::new());
    for (kind, term) in izip!(kinds, terms) {
        let element =
            term.ty().as_scalar().filter(|&it| ScalarOp::from(kind).result(&[it; 2]).is_some());
        let element = element.ok_or_else(|| {
            op.invalid(format!("cannot reduce {} by `{}`", term.ty(), kind.name()))
        })?;
        inits.push(b.constant(identity(kind, element)));
        body.arguments.push(Value::new(term.ty().clone()));
        let sum =
            ScalarOp::from(kind).build(&[body.arguments[body.arguments.len() - 1].clone(), term]);
        sums.extend(sum.results.clone());
        body.ops.push(sum);
    }
    body.ops.push(Op::new("scf.yield", sums, []));
    Ok(defining(&op, nest(b, bounds, &inits, body)))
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
