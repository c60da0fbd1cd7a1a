//! Restating in `scf.for` the ops that have no lowering of their own.

use std::mem;

use itertools::{Itertools, izip};

use crate::Result;
use crate::ir::{
    AffineMap, Attribute, Block, Builder, Forall, Op, Scalar, Structured, Type, Value,
};

/// Rewrites `block` into what the back end takes. Done before encoding, so that rules see through it.
///
/// An `scf.forall` runs in order, with its kernels on all threads. A pad loses `nofold`, which is
/// only about what is printed.
pub(super) fn legalize(block: &mut Block) -> Result<()> {
    let mut builder = Builder::default();
    for mut op in mem::take(&mut block.ops) {
        op.blocks_mut().try_for_each(legalize)?;
        builder.position = op.position;
        match &*op.name {
            "scf.forall" => op = of_forall(&op, &mut builder)?,
            "tensor.pad" => drop(op.properties.remove("nofold")),
            _ => {}
        }
        builder.push(op);
    }
    block.ops = builder.into_ops();
    Ok(())
}

/// The start, end and step of a loop.
type Bounds = [Value; 3];

/// Loops that carry `inits` through `body`, whose arguments are the counters and then the carried
/// values. There is always a loop, if only one that runs once.
pub(super) fn nest(
    builder: &mut Builder,
    mut bounds: Vec<Bounds>,
    inits: &[Value],
    mut body: Block,
) -> Op {
    if bounds.is_empty() {
        bounds.push([0, 1, 1].map(|number| builder.constant(Scalar::index(number))));
        body.arguments.insert(0, Value::new(Type::INDEX));
    }
    let types = || inits.iter().map(|init| init.ty().clone());
    let mut counters = body.arguments.drain(..bounds.len()).collect_vec();
    loop {
        body.arguments.splice(..0, counters.pop());
        let own = bounds.pop().into_iter().flatten();
        let carried =
            if bounds.is_empty() { inits.to_vec() } else { types().map(Value::new).collect() };
        let op = Op::new("scf.for", own.chain(carried.clone()), types()).with_body(body);
        let op = Op { position: builder.position, ..op };
        if bounds.is_empty() {
            return op;
        }
        let end = Op::new("scf.yield", op.results.clone(), []);
        body = Block { arguments: carried, ops: vec![op, end] };
    }
}

fn of_forall(op: &Op, builder: &mut Builder) -> Result<Op> {
    let forall = Forall::of(op)?;
    let mut value = |bound| builder.index(bound);
    let bounds = (0..forall.upper.len())
        .map(|axis| [&forall.lower[axis], &forall.upper[axis], &forall.steps[axis]].map(&mut value))
        .collect_vec();
    let mut body = forall.body.clone();
    body.ops.pop();
    let shared = body.arguments[bounds.len()..].to_vec();
    let mut current = shared.clone();
    for insert in forall.inserts {
        let at = shared.iter().position(|out| insert.operands.get(1) == Some(out));
        let at = at.ok_or_else(|| insert.invalid("must insert into one of the `shared_outs`"))?;
        let mut insert = Op { name: "tensor.insert_slice".into(), ..insert.clone() };
        insert.results = vec![Value::new(shared[at].ty().clone())];
        insert.operands[1] = mem::replace(&mut current[at], insert.results[0].clone());
        body.ops.push(insert);
    }
    body.ops.push(Op::new("scf.yield", current, []));
    Ok(Op { results: op.results.clone(), ..nest(builder, bounds, forall.inits, body) })
}

/// A block that returns the results of a structured op, computed one element at a time. Its
/// `arguments` are the values that the op reads.
pub(super) fn of_structured(structured: &Structured<'_>, arguments: Vec<Value>) -> Result<Block> {
    let mut outer = Builder::at(structured.op.position);
    let operands = structured.inputs.iter().chain(structured.inits).cloned().collect_vec();
    let bounds = loop_bounds(&mut outer, structured, &operands)?;
    let counters = bounds.iter().map(|_| Value::new(Type::INDEX)).collect_vec();
    let carried = structured.inits.iter().map(|init| Value::new(init.ty().clone())).collect_vec();
    let mut inner = Builder::at(structured.op.position);
    let tensors = structured.inputs.iter().chain(&carried);
    for (tensor, map, argument) in izip!(tensors, &structured.maps, &structured.body.arguments) {
        let tensor = match tensor.ty() {
            Type::Scalar(element) => {
                inner.value(Op::new("tensor.splat", [tensor.clone()], [Type::tensor([], *element)]))
            }
            _ => tensor.clone(),
        };
        let operands = [vec![tensor], subscripts(&mut inner, map, &counters)].concat();
        inner.push(Op {
            results: vec![argument.clone()],
            ..Op::new("tensor.extract", operands, [])
        });
    }
    let Some((end, ops)) = structured.body.ops.split_last() else {
        return Err(structured.op.invalid("has an empty body"));
    };
    for op in ops {
        let mut op = op.clone();
        read_counters(&mut op, &counters)?;
        inner.push(op);
    }
    let updated = izip!(&end.operands, &carried, &structured.maps[structured.inputs.len()..]).map(
        |(value, tensor, map)| {
            let operands =
                [vec![value.clone(), tensor.clone()], subscripts(&mut inner, map, &counters)]
                    .concat();
            inner.value(Op::new("tensor.insert", operands, [tensor.ty().clone()]))
        },
    );
    let end = Op::new("scf.yield", updated.collect_vec(), []);
    inner.push(end);

    let loops =
        nest(&mut outer, bounds, structured.inits, inner.finish([counters, carried].concat()));
    let results = outer.push(loops).to_vec();
    outer.push(Op::new("func.return", results, []));
    Ok(outer.finish(arguments))
}

/// The loops of `structured` on these `operands`, whose sizes are checked to agree.
pub(super) fn loop_bounds(
    b: &mut Builder,
    structured: &Structured<'_>,
    operands: &[Value],
) -> Result<Vec<Bounds>> {
    let sources = structured.extent_sources()?.into_iter();
    let extents = sources.map(|(operand, axis)| b.size(&operands[operand], axis)).collect_vec();
    for (operand, map) in izip!(operands, &structured.maps) {
        for (axis, expr) in map.results.iter().enumerate() {
            if let Some(at) = expr.as_dim() {
                let size = b.size(operand, axis);
                b.assert_equal([size, extents[at].clone()], "the sizes of the operands differ");
            }
        }
    }
    let [zero, one] = [0, 1].map(|number| b.constant(Scalar::index(number)));
    Ok(extents.into_iter().map(|extent| [zero.clone(), extent, one.clone()]).collect())
}

/// The value of each result of `map`.
pub(super) fn subscripts(b: &mut Builder, map: &AffineMap, inputs: &[Value]) -> Vec<Value> {
    let apply = |result| {
        let map = Attribute::Map(AffineMap { results: vec![result], ..*map });
        b.value(Op::new("affine.apply", inputs.to_vec(), [Type::INDEX]).with("map", map))
    };
    map.results.iter().cloned().map(apply).collect()
}

/// Turns each `linalg.index` in `op` into a copy of its loop's counter.
pub(super) fn read_counters(op: &mut Op, counters: &[Value]) -> Result<()> {
    if op.name == "linalg.index" {
        let counter =
            op.require("dim", |dim| counters.get(usize::try_from(dim.as_int()?).ok()?))?;
        let copy = Op::new("affine.apply", [counter.clone()], [])
            .with("map", Attribute::Map(AffineMap::identity(1)));
        *op = Op { results: op.results.clone(), ..copy };
    } else if !op.name.starts_with("linalg.") {
        op.blocks_mut()
            .flat_map(|block| &mut block.ops)
            .try_for_each(|op| read_counters(op, counters))?;
    }
    Ok(())
}
