//! torch-mlir's `tm_tensor` ops, expanded to upstream's.
//!
//! A verified block goes in, and one that computes the same values with `scf.for` comes out.

mod scan;
mod scatter;
mod sort;

use std::borrow::Cow;

use itertools::izip;

use crate::Result;
use crate::ir::{Block, Builder, Mixed, Op, Scalar, Value, rename};

/// Emits all that stands for an op but the last op, which it returns with the same results.
type Expansion = fn(&Op, &mut Builder) -> Result<Op>;

fn expansion(op: &Op) -> Option<Expansion> {
    match &*op.name {
        "tm_tensor.scan" => Some(scan::expand),
        "tm_tensor.scatter" => Some(scatter::expand),
        "tm_tensor.sort" => Some(sort::expand),
        _ => None,
    }
}

/// `block`, with each such op directly inside it expanded. Every value that it defines stays.
pub(super) fn expand_all(block: &Block) -> Result<Cow<'_, Block>> {
    if !block.ops.iter().any(|op| expansion(op).is_some()) {
        return Ok(Cow::Borrowed(block));
    }
    let mut builder = Builder::default();
    for op in &block.ops {
        builder.position = op.position;
        let last = match expansion(op) {
            Some(expand) => {
                let (results, location) = (op.results.clone(), op.location.clone());
                Op { results, location, ..expand(op, &mut builder)? }
            }
            None => op.clone(),
        };
        builder.push(last);
    }
    Ok(Cow::Owned(builder.finish(block.arguments.clone())))
}

/// What a nest of loops runs: from the counters and the carried values to the next of those.
type Visit<'a> = &'a mut dyn FnMut(&mut Builder, &[Value], &[Value]) -> Vec<Value>;

/// One loop from zero for each of `extents`, which are not none, inside those of `counters`.
fn nest(
    builder: &mut Builder,
    extents: &[Mixed],
    counters: &[Value],
    inits: &[Value],
    visit: Visit<'_>,
) -> Op {
    let [zero, one] = [0, 1].map(|number| builder.constant(Scalar::index(number)));
    let (end, position) = (builder.index(&extents[0]), builder.position);
    Op::for_loop([&zero, &end, &one], inits, |builder, counter, carried| {
        builder.position = position;
        let counters = [counters, std::slice::from_ref(counter)].concat();
        if extents.len() == 1 {
            return visit(builder, &counters, carried);
        }
        let inner = nest(builder, &extents[1..], &counters, carried, visit);
        builder.push(inner).to_vec()
    })
}

fn extract(builder: &mut Builder, tensor: &Value, index: &[Value]) -> Value {
    let element = tensor.ty().element().expect("the verifier has seen a tensor");
    let operands = [std::slice::from_ref(tensor), index].concat();
    builder.value(Op::new("tensor.extract", operands, [element.into()]))
}

fn insert(builder: &mut Builder, value: Value, tensor: &Value, index: &[Value]) -> Value {
    let operands = [&[value, tensor.clone()], index].concat();
    builder.value(Op::new("tensor.insert", operands, [tensor.ty().clone()]))
}

/// Emits the ops of `body` on `arguments`, and returns the one value that it yields.
fn inline(builder: &mut Builder, body: &Block, arguments: &[Value]) -> Value {
    let names = izip!(body.arguments.iter().cloned(), arguments.iter().cloned()).collect();
    let mut ops = body.ops.clone();
    ops.iter_mut().for_each(|op| rename(op, &names));
    let mut end = ops.pop().expect("the verifier has seen a terminator");
    ops.into_iter().for_each(|op| _ = builder.push(op));
    end.operands.remove(0)
}
