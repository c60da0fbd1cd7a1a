//! The affine dialect's accesses, loops and conditions, as those of memref and scf.

use itertools::izip;

use super::defining;
use crate::Result;
use crate::codegen::loops::{nest, subscripts};
use crate::ir::{
    AffineExpr, AffineMap, AtomicKind, Attribute, Builder, IntPredicate, Op, Plain, Scalar,
    ScalarOp, Type, Value,
};
use crate::llvm::identity;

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

/// An affine access, whose subscripts follow `fixed` operands, as the op `name`.
pub(super) fn subscripted(
    mut op: Op,
    name: &'static str,
    fixed: usize,
    b: &mut Builder,
) -> Result<Op> {
    let inputs = op.operands.split_off(fixed.min(op.operands.len()));
    op.operands.extend(subscripts(b, op.require("map", Attribute::as_map)?, &inputs));
    op.properties.remove("map");
    Ok(Op { name: name.into(), ..op })
}

pub(super) fn affine_for(op: Op, b: &mut Builder) -> Result<Op> {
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

pub(super) fn affine_if(op: Op, b: &mut Builder) -> Result<Op> {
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

pub(super) fn affine_parallel(op: Op, b: &mut Builder) -> Result<Op> {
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
