//! The `affine` dialect.

use super::scf::{check_bounds, read_carried, read_counters};
use super::{push_terminated, yield_like};
use crate::ir::{
    AffineExpr, AffineMap, AtomicKind, Attribute, ElementType, Elements, Op, Region, Scalar,
    Tensor, Type, Value,
};
use crate::mlir::parser::{Parser, SsaInputs, element_of};
use crate::mlir::printer::Printer;
use crate::mlir::syntax::{Syntax, are_indices};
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
        Syntax::read_only("affine.if", read_if).plain("condition"),
        Syntax::read_only("affine.prefetch", read_prefetch)
            .plain("map isWrite localityHint isDataCache"),
        yield_like(YIELD),
    ]
}

/// `#map(%dims)[%symbols]`.
fn read_applied_map(p: &mut Parser<'_>) -> Result<(AffineMap, Vec<Value>)> {
    let start = p.position();
    let Attribute::Map(map) = p.attribute()? else {
        return Err(Error::invalid("expected an affine map").at(start));
    };
    let operands = read_inputs(p, &map).map_err(|error| error.at(start))?;
    Ok((map, operands))
}

/// The `(%dims)[%symbols]` that `map` takes.
fn read_inputs(p: &mut Parser<'_>, map: &AffineMap) -> Result<Vec<Value>> {
    let dims = p.indices("(", ")")?;
    let symbols = if p.sees("[") { p.indices("[", "]")? } else { Vec::new() };
    if (dims.len(), symbols.len()) != (map.dims, map.symbols) {
        let message = format!("this map takes {} dimensions and {} symbols", map.dims, map.symbols);
        return Err(Error::invalid(message));
    }
    Ok([dims, symbols].concat())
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
    let fits = symbols.len() == map.as_map()?.symbols && op.results.len() == 1;
    (fits && are_indices(&op.operands) && are_indices(&op.results)).then_some(())?;
    p.put(" ").attribute(map).put("(").values(dims).put(")");
    if !symbols.is_empty() {
        p.put("[").values(symbols).put("]");
    }
    p.attributes(" ", op, &["map"]);
    Some(())
}

/// `[%i + 1, symbol(%n)]`, which becomes the `map` of `op`. Returns the operands of that map.
fn read_subscripts(p: &mut Parser<'_>, op: &mut Op) -> Result<Vec<Value>> {
    let mut inputs = SsaInputs::default();
    let results = p.list("[", "]", |p| p.affine_expr_of_values(&mut inputs))?;
    let (map, operands) = inputs.into_map(results);
    op.properties.insert("map".into(), Attribute::Map(map));
    Ok(operands)
}

fn read_prefetch(p: &mut Parser<'_>, op: &mut Op) -> Result<()> {
    let memref = p.operand()?;
    let indices = read_subscripts(p, op)?;
    let mut set = |name: &str, value| op.properties.insert(name.into(), Attribute::Scalar(value));
    p.expect(",")?;
    set("isWrite", Scalar::bool(p.keyword(&["read", "write"])? == 1));
    [",", "locality", "<"].into_iter().try_for_each(|token| p.expect(token))?;
    set("localityHint", p.scalar(ElementType::I32)?);
    [">", ","].into_iter().try_for_each(|token| p.expect(token))?;
    set("isDataCache", Scalar::bool(p.keyword(&["instr", "data"])? == 1));
    p.attributes(op)?;
    op.operands.push(memref.of_type(&p.expect(":").and_then(|()| p.ty())?)?);
    op.operands.extend(indices);
    Ok(())
}

fn read_if(p: &mut Parser<'_>, op: &mut Op) -> Result<()> {
    let start = p.position();
    let Attribute::Set(set) = p.attribute()? else {
        return Err(Error::invalid("expected an affine set").at(start));
    };
    op.operands = read_inputs(p, &set.constraints).map_err(|error| error.at(start))?;
    op.properties.insert("condition".into(), Attribute::Set(set));
    op.results = p.arrow_types()?.into_iter().map(Value::new).collect();
    push_terminated(op, p.region(Vec::new())?, Op::new(YIELD, [], []));
    if p.eat("else") {
        push_terminated(op, p.region(Vec::new())?, Op::new(YIELD, [], []));
    } else {
        op.regions.push(Region::default());
    }
    p.attributes(op)
}

/// The loads and stores, of scalars or of vectors.
fn read_access(p: &mut Parser<'_>, op: &mut Op) -> Result<()> {
    let is_store = op.name.ends_with("store");
    let stored = is_store.then(|| p.operand()).transpose()?;
    if is_store {
        p.expect(",")?;
    }
    let memref = p.operand()?;
    let indices = read_subscripts(p, op)?;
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
    op.set_segments(segments.iter().map(Vec::len));
    op.operands = segments.concat();
    push_terminated(op, p.region(arguments)?, Op::new(YIELD, [], []));
    p.attributes(op)
}

fn read_parallel(p: &mut Parser<'_>, op: &mut Op) -> Result<()> {
    let counters = read_counters(p)?;
    for (lead, combiner, side) in [("=", "max", "lower"), ("to", "min", "upper")] {
        let mut inputs = SsaInputs::default();
        p.expect(lead)?;
        let groups = p.list("(", ")", |p| match p.eat(combiner) {
            true => p.list("(", ")", |p| p.affine_expr_of_values(&mut inputs)),
            false => Ok(vec![p.affine_expr_of_values(&mut inputs)?]),
        })?;
        check_bounds(op, counters.len(), groups.len())?;
        let size = |at: usize| Scalar::int(ElementType::I32, groups[at].len() as i64);
        let sizes = Tensor::generate(ElementType::I32, &[groups.len()], size)?;
        let sizes = Elements::of_type(sizes.ty(), sizes);
        let (map, operands) = inputs.into_map(groups.concat());
        op.properties.insert(format!("{side}BoundsMap"), Attribute::Map(map));
        op.properties.insert(format!("{side}BoundsGroups"), Attribute::Elements(sizes));
        op.operands.extend(operands);
    }
    let steps =
        if p.eat("step") { p.list("(", ")", Parser::integer)? } else { vec![1; counters.len()] };
    check_bounds(op, counters.len(), steps.len())?;
    let reductions = if p.eat("reduce") { p.list("(", ")", read_reduction)? } else { Vec::new() };
    op.results = p.arrow_types()?.into_iter().map(Value::new).collect();
    let steps = steps.into_iter().map(Attribute::int).collect();
    op.properties.insert("steps".into(), Attribute::Array(steps));
    op.properties.insert("reductions".into(), Attribute::Array(reductions));
    push_terminated(op, p.region(counters)?, Op::new(YIELD, [], []));
    p.attributes(op)
}

/// `"addf"`, as its number.
fn read_reduction(p: &mut Parser<'_>) -> Result<Attribute> {
    let start = p.position();
    let kind = AtomicKind::from_name(&p.string()?);
    let kind =
        kind.ok_or_else(|| Error::invalid("expected a reduction such as \"addf\"").at(start))?;
    Ok(Attribute::int(kind as i64))
}
