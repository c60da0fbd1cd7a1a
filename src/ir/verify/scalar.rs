//! The `arith`, `math` and `ub` dialects.

use itertools::Itertools;

use super::shape::compatible;
use crate::Result;
use crate::ir::{Attribute, ElementType, Op, Plain, ScalarOp, Type, Value};

pub(super) fn check(op: &Op) -> Result<()> {
    match &*op.name {
        "arith.constant" => match op.require("value", Some)? {
            Attribute::Scalar(value) => {
                op.expect_types("results", &op.results, [&value.element().into()])
            }
            Attribute::Elements(value) => op.expect_types("results", &op.results, [&value.ty]),
            Attribute::Opaque(_) | Attribute::Dialect { .. } => Ok(()),
            _ => op.require("value", |_| None),
        },
        "math.sincos" => {
            op.expect_types("results", &op.results, [op.operands[0].ty(); 2])?;
            result_element(op, Plain::Sin.into()).map(drop)
        }
        "arith.select" if op.results[0].ty().as_memref().is_some() => {
            let ty = op.results[0].ty();
            op.expect_types("operands", &op.operands, [&Type::BOOL, ty, ty])
        }
        "arith.addui_extended" | "arith.mulsi_extended" | "arith.mului_extended" => {
            let ty = op.operands[0].ty();
            let carries = op.name == "arith.addui_extended";
            let second = if carries { ty.with_element(ElementType::BOOL) } else { ty.clone() };
            op.expect_types("operands", &op.operands, [ty, ty])?;
            op.expect_types("results", &op.results, [ty, &second])?;
            result_element(op, Plain::AddI.into()).map(drop)
        }
        name => match ScalarOp::of(op) {
            Some(scalar) => check_elementwise(op, scalar),
            None if name.starts_with("arith.cmp") => op.require("predicate", |_| None),
            // `ub.poison` has any type, and a `truncf` with a rounding mode is carried unread.
            None => Ok(()),
        },
    }
}

fn result_element(op: &Op, scalar: ScalarOp) -> Result<ElementType> {
    let types = op.operands.iter().map(Value::ty);
    let numbers = types.clone().filter(|ty| ty.as_memref().is_none());
    let elements: Vec<_> = numbers.filter_map(Type::element).collect();
    scalar.result(&elements).ok_or_else(|| {
        let (operands, result) = (types.format(", "), op.results[0].ty());
        op.invalid(format!("cannot take ({operands}) to {result}"))
    })
}

fn check_elementwise(op: &Op, scalar: ScalarOp) -> Result<()> {
    let result = op.results[0].ty();
    op.expect_types("results", &op.results, [&result.with_element(result_element(op, scalar)?)])?;
    // One condition may select between whole tensors or vectors.
    let uniform = scalar == Plain::Select.into() && *op.operands[0].ty() == Type::BOOL;
    for operand in op.operands.iter().skip(uniform.into()).map(Value::ty) {
        let same_shape = match (operand, result) {
            (Type::Scalar(_), Type::Scalar(_)) => true,
            (Type::Tensor(a), Type::Tensor(b)) => compatible(&a.shape, &b.shape),
            (Type::Vector(a), Type::Vector(b)) => a.shape == b.shape && a.scalable == b.scalable,
            _ => false,
        };
        if !same_shape {
            let problem =
                format!("has an operand of type {operand}, expected the shape of {result}");
            return Err(op.invalid(problem));
        }
    }
    Ok(())
}
