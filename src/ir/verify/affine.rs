//! The `affine` dialect. Any `index` may be a dimension or a symbol, which is more than upstream
//! allows.

use std::iter::once;

use super::access::check_contiguous;
use super::control::{check_then_and_else, types};
use super::shape::{expect_combinable, expect_indices, expect_type, expect_yield};
use crate::Result;
use crate::ir::{AffineMap, AtomicKind, Attribute, Op, Type, Value};

const YIELD: &str = "affine.yield";

pub(super) fn check(op: &Op) -> Result<()> {
    match &*op.name {
        "affine.apply" | "affine.min" | "affine.max" => {
            let count = applied(op, "map", &op.operands)?.results.len();
            if op.name == "affine.apply" || count == 0 {
                op.expect_count("results in its map", count, 1)?;
            }
            expect_indices(op, "results", &op.results, 1)
        }
        "affine.for" => check_for(op),
        "affine.parallel" => check_parallel(op),
        "affine.if" => {
            let set = &op.require("condition", Attribute::as_set)?.constraints;
            expect_indices(op, "operands", &op.operands, set.dims + set.symbols)?;
            check_then_and_else(op, YIELD)
        }
        YIELD => Ok(()),
        _ => check_access(op),
    }
}

/// The map in the property `name`, once it is checked that it takes `operands`.
fn applied<'a>(op: &'a Op, name: &str, operands: &[Value]) -> Result<&'a AffineMap> {
    let map = op.require(name, Attribute::as_map)?;
    expect_indices(op, "operands", operands, map.dims + map.symbols)?;
    Ok(map)
}

fn check_access(op: &Op) -> Result<()> {
    let (stored, rest) = op.operands.split_at(op.name.ends_with("store").into());
    let memref = op.memref_type(&rest[0])?;
    let subscripts = applied(op, "map", &rest[1..])?.results.len();
    op.expect_count("subscripts", subscripts, memref.shape.len())?;
    match stored.first().or(op.results.first()) {
        Some(vector) if op.name.contains("vector") => check_contiguous(op, &rest[0], vector),
        Some(value) => expect_type(op, "an element", value, &memref.element),
        None => Ok(()),
    }
}

fn check_for(op: &Op) -> Result<()> {
    let [lower, upper, inits] = op.segments()?;
    for (name, operands) in [("lowerBoundMap", lower), ("upperBoundMap", upper)] {
        let count = applied(op, name, operands)?.results.len();
        op.expect_count("results in its map", count, count.max(1))?;
    }
    op.require("step", |step| step.as_int().filter(|&step| step > 0))?;
    op.expect_types("results", &op.results, types(inits))?;
    let body = op.body(0)?;
    op.expect_types("block arguments", &body.arguments, once(&Type::INDEX).chain(types(inits)))?;
    expect_yield(op, body, YIELD, types(inits))
}

fn check_parallel(op: &Op) -> Result<()> {
    let positive = |list: &Attribute| list.as_ints().filter(|list| list.iter().all(|&n| n > 0));
    let loops = op.require("steps", positive)?.len();
    let lower = op.require("lowerBoundsMap", Attribute::as_map)?;
    let (lower, upper) = op.operands.split_at(op.operands.len().min(lower.dims + lower.symbols));
    for (side, operands) in [("lower", lower), ("upper", upper)] {
        let count = applied(op, &format!("{side}BoundsMap"), operands)?.results.len();
        let groups = op.require(&format!("{side}BoundsGroups"), positive)?;
        op.expect_count("bounds", groups.len(), loops)?;
        let total = groups.into_iter().fold(0, i64::saturating_add);
        op.expect_count("results in its map", count, total as usize)?;
    }
    let kinds: Vec<_> =
        op.require("reductions", |kinds| kinds.as_array()?.iter().map(AtomicKind::of).collect())?;
    op.expect_count("reductions", kinds.len(), op.results.len())?;
    for (kind, ty) in kinds.into_iter().zip(types(&op.results)) {
        expect_combinable(op, kind, ty)?;
    }
    let body = op.body(0)?;
    expect_indices(op, "block arguments", &body.arguments, loops)?;
    expect_yield(op, body, YIELD, types(&op.results))
}
