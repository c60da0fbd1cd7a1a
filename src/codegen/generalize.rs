//! Restating as a `linalg.generic` the other tensor ops that have no terms, so that they too can
//! run as scalar loops.

use itertools::{Itertools, chain, izip};

use crate::Result;
use crate::ir::{
    AffineMap, Attribute, Block, Builder, IntPredicate, IteratorType, Mixed, Op, Pad, Plain,
    Region, Scalar, ScalarOp, Type, Value,
};

/// A block that returns the results of `op`, if that computes each element of its tensors by
/// itself. Its `arguments` are the values that the op reads.
pub(super) fn generalized(op: &Op, arguments: Vec<Value>) -> Result<Option<Block>> {
    if op.results.first().is_none_or(|result| result.ty().as_tensor().is_none()) {
        return Ok(None);
    }
    let (mut outer, mut inner) = (Builder::at(op.position), Builder::at(op.position));
    let (mut inputs, mut elements) = (&[][..], Vec::new());
    let (dynamic, yielded) = match op.name.split_once('.') {
        Some(("tensor", "generate")) => {
            let body = op.body(0)?;
            count_loops(&mut inner, &body.arguments);
            (op.operands.clone(), splice(&mut inner, body))
        }
        Some(("tensor", "pad")) => padded(op, &mut outer, &mut inner)?,
        Some(("arith" | "math", _)) if !op.operands.is_empty() => {
            inputs = &op.operands;
            elements = inputs.iter().map(element_of).collect();
            let results = op.results.iter().map(element_of).collect();
            let sizes = Mixed::split(&outer.sizes(&inputs[0])).1;
            (sizes, inner.push(Op { operands: elements.clone(), results, ..op.clone() }).to_vec())
        }
        _ => return Ok(None),
    };
    inner.push(Op::new("linalg.yield", yielded, []));
    let empty =
        |it: &Value| outer.value(Op::new("tensor.empty", dynamic.clone(), [it.ty().clone()]));
    let inits = op.results.iter().map(empty).collect_vec();
    let body = inner.finish(chain(elements, inits.iter().map(element_of)).collect());
    let rank = op.tensor_type(&op.results[0])?.shape.len();
    let maps = vec![AffineMap::identity(rank); inputs.len() + inits.len()];
    let generic = Op::generic(inputs, &inits, maps, &vec![IteratorType::Parallel; rank], body);
    let results = outer.push(generic).to_vec();
    outer.push(Op::new("func.return", results, []));
    Ok(Some(outer.finish(arguments)))
}

/// A new value for one element of `tensor`.
fn element_of(tensor: &Value) -> Value {
    Value::new(tensor.ty().element().map_or_else(|| tensor.ty().clone(), Type::Scalar))
}

/// Defines each of the `counters` as the index of its loop.
fn count_loops(b: &mut Builder, counters: &[Value]) {
    for (dim, counter) in (0..).zip(counters) {
        let index = Op::new("linalg.index", [], []).with("dim", Attribute::int(dim));
        b.push(Op { results: vec![counter.clone()], ..index });
    }
}

/// Appends the ops of `body`, and returns what it yields.
fn splice(b: &mut Builder, body: &Block) -> Vec<Value> {
    let mut ops = body.ops.clone();
    let end = ops.pop();
    ops.into_iter().for_each(|op| _ = b.push(op));
    end.map_or(Vec::new(), |end| end.operands)
}

/// The dynamic sizes of a pad's result, and its element. The pad's body runs on the border alone.
fn padded(op: &Op, outer: &mut Builder, inner: &mut Builder) -> Result<(Vec<Value>, Vec<Value>)> {
    let (Pad { source, low, high, body }, result) = (Pad::of(op)?, op.only_result()?);
    count_loops(inner, &body.arguments);
    let (mut dynamic, mut indices) = (Vec::new(), Vec::new());
    let mut is_inside = outer.constant(Scalar::bool(true));
    let axes = izip!(&low, outer.sizes(source), &high, &op.tensor_type(result)?.shape);
    for ((low, size, high, declared), counter) in axes.zip(&body.arguments) {
        let [low, size, high] = [low, &size, high].map(|it| outer.index(it));
        if declared.is_none() {
            let end = outer.apply(Plain::AddI, &[low.clone(), size.clone()]);
            dynamic.push(outer.apply(Plain::AddI, &[end, high]));
        }
        let index = inner.apply(Plain::SubI, &[counter.clone(), low]);
        let is_within = inner.apply(ScalarOp::CmpI(IntPredicate::Ult), &[index.clone(), size]);
        is_inside = inner.apply(Plain::AndI, &[is_inside, is_within]);
        indices.push(index);
    }
    let element = element_of(result).ty().clone();
    let arm = |fill: &dyn Fn(&mut Builder) -> Vec<Value>| {
        let mut b = Builder::at(op.position);
        let yielded = fill(&mut b);
        b.push(Op::new("scf.yield", yielded, []));
        Region { blocks: vec![b.finish(Vec::new())] }
    };
    let read = Op::new("tensor.extract", chain([source.clone()], indices), [element.clone()]);
    let regions = vec![arm(&|b| b.push(read.clone()).to_vec()), arm(&|b| splice(b, body))];
    let choice = Op { regions, ..Op::new("scf.if", [is_inside], [element]) };
    Ok((dynamic, inner.push(choice).to_vec()))
}
