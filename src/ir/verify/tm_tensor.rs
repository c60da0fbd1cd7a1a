//! torch-mlir's `tm_tensor` dialect.

use super::shape::{expect_tensor, expect_yield};
use crate::Result;
use crate::ir::{Attribute, ElementType, Op, Type, Value};

pub(super) fn check(op: &Op) -> Result<()> {
    match &*op.name {
        "tm_tensor.scan" => check_scan(op),
        "tm_tensor.scatter" => check_scatter(op),
        "tm_tensor.sort" => check_sort(op),
        _ => Ok(()),
    }
}

fn check_scan(op: &Op) -> Result<()> {
    let [input, output, accumulator] = op.fixed_operands()?;
    let input = op.tensor_type(input)?;
    op.require("inclusive", Attribute::as_int)?;
    expect_tensor(op, "an output", output, &input.shape, input.element)?;
    let mut lanes = input.shape.clone();
    lanes.remove(op.axis("dimension", input.shape.len())?);
    expect_tensor(op, "an accumulator", accumulator, &lanes, input.element)?;
    op.expect_types("results", &op.results, [output.ty(), accumulator.ty()])?;
    let (body, element) = (op.body(0)?, Type::from(input.element));
    op.expect_types("block arguments", &body.arguments, [&element, &element])?;
    expect_yield(op, body, "tm_tensor.yield", [&element])
}

fn check_scatter(op: &Op) -> Result<()> {
    let [updates, indices, original] = op.fixed_operands()?;
    let (target, slices) = (op.tensor_type(original)?, &op.tensor_type(updates)?.shape);
    let rank = target.shape.len();
    if !(1..=rank + 1).contains(&slices.len()) {
        let found = slices.len();
        return Err(op.invalid(format!("has updates of rank {found}, expected 1 to {}", rank + 1)));
    }
    expect_tensor(op, "updates", updates, slices, target.element)?;
    let depth = op.axes("dimension_map", rank)?.len() as u64;
    let kinds = [ElementType::I32, ElementType::I64, ElementType::Index];
    let found = op.tensor_type(indices)?.element;
    let integer = if kinds.contains(&found) { found } else { ElementType::I64 };
    expect_tensor(op, "indices", indices, &[slices[0], Some(depth)], integer)?;
    op.expect_types("results", &op.results, [original.ty()])?;
    let (body, element) = (op.body(0)?, Type::from(target.element));
    op.expect_types("block arguments", &body.arguments, [&element, &element])?;
    expect_yield(op, body, "tm_tensor.yield", [&element])
}

fn check_sort(op: &Op) -> Result<()> {
    let shape = &op.tensor_type(&op.operands[0])?.shape;
    op.axis("dimension", shape.len())?;
    let mut pairs = Vec::new();
    for operand in &op.operands {
        let element = op.tensor_type(operand)?.element;
        expect_tensor(op, "an operand", operand, shape, element)?;
        pairs.extend([element; 2].map(Type::from));
    }
    op.expect_types("results", &op.results, op.operands.iter().map(Value::ty))?;
    let body = op.body(0)?;
    op.expect_types("block arguments", &body.arguments, &pairs)?;
    expect_yield(op, body, "tm_tensor.yield", [&ElementType::BOOL.into()])
}
