//! The `affine` dialect.

use super::scf::{check_bounds, read_carried, read_counters};
use super::{push_terminated, yield_like};
use crate::ir::{
    AffineExpr, AffineMap, Attribute, ElementType, Elements, ElementsData, Op, Scalar, Type, Value,
};
use crate::mlir::parser::{Parser, SsaInputs, element_of};
use crate::mlir::printer::Printer;
use crate::mlir::syntax::{Syntax, set_segments};
use crate::{Error, Result};

const YIELD: &str = "affine.yield";

pub(super) fn ops() -> Vec<Syntax> {
    vec![
        Syntax::custom("affine.apply affine.min affine.max", read_apply, write_apply).plain("map"),
        Syntax::read_only(
            "affine.load affine.store affine.vector_load affine.vector_store",
            read_access,
        )
        .plain("map"),
        Syntax::read_only("affine.for", read_for)
            .plain("lowerBoundMap upperBoundMap step")
            .segmented(),
        Syntax::read_only("affine.parallel", read_parallel).plain(
            "lowerBoundsMap lowerBoundsGroups upperBoundsMap upperBoundsGroups steps reductions",
        ),
        yield_like(YIELD),
    ]
}

/// `#map(%dims)[%symbols]`.
fn read_applied_map(p: &mut Parser<'_>) -> Result<(AffineMap, Vec<Value>)> {
    let start = p.position();
    let Attribute::Map(map) = p.attribute()? else {
        return Err(Error::invalid("expected an affine map").at(start));
    };
    let dims = p.indices("(", ")")?;
    let symbols = if p.sees("[") { p.indices("[", "]")? } else { Vec::new() };
    if (dims.len(), symbols.len()) != (map.dims, map.symbols) {
        let message = format!("this map takes {} dimensions and {} symbols", map.dims, map.symbols);
        return Err(Error::invalid(message).at(start));
    }
    Ok((map, [dims, symbols].concat()))
}

fn read_apply(p: &mut Parser<'_>, op: &mut Op) -> Result<()> {
    let (map, operands) = read_applied_map(p)?;
    op.properties.insert("map".into(), Attribute::Map(map));
    op.operands = operands;
    op.results.push(Value::new(Type::INDEX));
    p.attributes(op)
}

fn write_apply(p: &mut Printer, op: &Op) -> Option<()> {
    let map = op.property("map")?;
    let (dims, symbols) = op.operands.split_at_checked(map.as_map()?.dims)?;
    p.put(" ").attribute(map).put("(").values(dims).put(")");
    if !symbols.is_empty() {
        p.put("[").values(symbols).put("]");
    }
    p.attributes(" ", op, &["map"]);
    Some(())
}

/// Expressions over values between `open` and `close`, as a map and its operands.
fn read_subscripts(p: &mut Parser<'_>, open: &str, close: &str) -> Result<(AffineMap, Vec<Value>)> {
    let mut inputs = SsaInputs::default();
    let results = p.list(open, close, |p| {
        if p.sees("min") || p.sees("max") {
            return Err(p.unreadable(p.position(), "unknown syntax for an affine bound".into()));
        }
        p.affine_expr_of_values(&mut inputs)
    })?;
    Ok(inputs.into_map(results))
}

/// The loads and stores, of scalars or of vectors.
fn read_access(p: &mut Parser<'_>, op: &mut Op) -> Result<()> {
    let is_store = op.name.ends_with("store");
    let stored = is_store.then(|| p.operand()).transpose()?;
    if is_store {
        p.expect(",")?;
    }
    let memref = p.operand()?;
    let (map, indices) = read_subscripts(p, "[", "]")?;
    op.properties.insert("map".into(), Attribute::Map(map));
    p.attributes(op)?;
    let memref = memref.of_type(&p.expect(":").and_then(|()| p.ty())?)?;
    let ty = if op.name.contains("vector") {
        p.expect(",").and_then(|()| p.ty())?
    } else {
        element_of(memref.ty()).ok_or_else(|| op.invalid("needs a memref"))?
    };
    match stored {
        Some(stored) => op.operands.push(stored.of_type(&ty)?),
        None => op.results.push(Value::new(ty)),
    }
    op.operands.push(memref);
    op.operands.extend(indices);
    Ok(())
}

/// A number, a value, or a map after an optional `combiner` of its results.
fn read_bound(p: &mut Parser<'_>, combiner: &str) -> Result<(AffineMap, Vec<Value>)> {
    let (result, operands) = match p.peek() {
        b'%' => (AffineExpr::Symbol(0), vec![p.operand()?.of_type(&Type::INDEX)?]),
        b'-' | b'0'..=b'9' => (AffineExpr::Constant(p.integer()?), Vec::new()),
        _ => {
            p.eat(combiner);
            return read_applied_map(p);
        }
    };
    Ok((AffineMap { dims: 0, symbols: operands.len(), results: vec![result] }, operands))
}

fn read_for(p: &mut Parser<'_>, op: &mut Op) -> Result<()> {
    let counter = p.value_name()?.with_type(Type::INDEX);
    let mut segments = Vec::new();
    for (lead, combiner, name) in [("=", "max", "lowerBoundMap"), ("to", "min", "upperBoundMap")] {
        let (map, operands) = p.expect(lead).and_then(|()| read_bound(p, combiner))?;
        op.properties.insert(name.into(), Attribute::Map(map));
        segments.push(operands);
    }
    let step = if p.eat("step") { p.integer()? } else { 1 };
    op.properties.insert("step".into(), Attribute::Scalar(Scalar::index(step)));
    let (mut arguments, inits) = read_carried(p, op, "iter_args")?;
    arguments.insert(0, counter);
    segments.push(inits);
    set_segments(op, segments.iter().map(Vec::len));
    op.operands = segments.concat();
    push_terminated(op, p.region(arguments)?, Op::new(YIELD, [], []));
    p.attributes(op)
}

fn read_parallel(p: &mut Parser<'_>, op: &mut Op) -> Result<()> {
    let counters = read_counters(p)?;
    let ty = Type::tensor([Some(counters.len() as u64)], ElementType::I32);
    let ones = Elements { ty, data: ElementsData::Splat(Scalar::int(ElementType::I32, 1)) };
    for (lead, side) in [("=", "lower"), ("to", "upper")] {
        let (map, operands) = p.expect(lead).and_then(|()| read_subscripts(p, "(", ")"))?;
        check_bounds(op, counters.len(), map.results.len())?;
        op.properties.insert(format!("{side}BoundsMap"), Attribute::Map(map));
        op.properties.insert(format!("{side}BoundsGroups"), Attribute::Elements(ones.clone()));
        op.operands.extend(operands);
    }
    let steps =
        if p.eat("step") { p.list("(", ")", Parser::integer)? } else { vec![1; counters.len()] };
    check_bounds(op, counters.len(), steps.len())?;
    if p.sees("reduce") {
        return Err(p.unreadable(p.position(), "unknown syntax for an affine reduction".into()));
    }
    let steps = steps.into_iter().map(Attribute::int).collect();
    op.properties.insert("steps".into(), Attribute::Array(steps));
    op.properties.insert("reductions".into(), Attribute::Array(Vec::new()));
    push_terminated(op, p.region(counters)?, Op::new(YIELD, [], []));
    p.attributes(op)
}
