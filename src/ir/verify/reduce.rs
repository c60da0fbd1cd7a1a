//! The ops of the `vector` dialect that combine lanes, and `vector.mask`.

use super::control::types;
use super::shape::expect_type;
use crate::Result;
use crate::ir::{
    Access, Attribute, Axis, CombiningKind, ElementType, Op, TransferMap, Type, Value,
};

/// The vector with these axes, or a number if there are none.
fn vector_or_number(axes: Vec<Axis>, element: ElementType) -> Type {
    if axes.is_empty() { element.into() } else { Type::of_axes(axes, element) }
}

pub(super) fn check(op: &Op) -> Result<()> {
    let source = op.vector_type(&op.operands[0])?;
    let (mut axes, mut element) = (source.axes(), source.element);
    // The type of the last result, and how many operands come before the one of that type.
    let (total, inputs) = match &*op.name {
        "vector.reduction" => {
            op.expect_count("axes", axes.len(), axes.len().min(1))?;
            (element.into(), 1)
        }
        "vector.multi_reduction" => {
            let reduced = op.axes("reduction_dims", axes.len())?;
            let kept = (0..axes.len()).filter(|axis| !reduced.contains(axis));
            (vector_or_number(kept.map(|axis| axes[axis]).collect(), element), 1)
        }
        "vector.scan" => {
            op.require("inclusive", Attribute::as_int)?;
            expect_type(op, "a result", &op.results[0], op.operands[0].ty())?;
            axes.remove(op.axis("reduction_dim", axes.len())?);
            (Type::of_axes(axes, element), 1)
        }
        "vector.outerproduct" => {
            op.expect_count("axes", axes.len(), 1)?;
            let row = op.operands[1].ty().as_vector().and_then(|rhs| rhs.axes().pop());
            let rhs = vector_or_number(row.into_iter().collect(), element);
            expect_type(op, "an operand", &op.operands[1], &rhs)?;
            (Type::of_axes(axes.into_iter().chain(row), element), 2)
        }
        _ => {
            element = op.results[0].ty().element().unwrap_or(element);
            (contracted_type(op, element)?, 2)
        }
    };
    expect_type(op, "a result", &op.results[op.results.len() - 1], &total)?;
    let accumulators = &op.operands[inputs..];
    op.expect_types("accumulators", accumulators, accumulators.first().and(Some(&total)))?;
    let kind = CombiningKind::of(op)?;
    match kind.op(element) {
        Some(_) => Ok(()),
        None => Err(op.invalid(format!("cannot combine {element} by `{}`", kind.name()))),
    }
}

/// The extent of each loop of a `vector.contract`, on which its two factors must agree.
fn loop_extents(op: &Op) -> Result<Vec<Axis>> {
    let (maps, count) = op.contraction_loops()?;
    let mut extents = vec![None; count];
    for (loops, factor) in maps.iter().zip(&op.operands[..2]) {
        let vector = op.vector_type(factor)?;
        op.expect_count("results in a map", loops.len(), vector.shape.len())?;
        let axes =
            loops.iter().zip(vector.axes()).map(|(&at, axis)| *extents[at].get_or_insert(axis));
        expect_type(op, "an operand", factor, &Type::of_axes(axes, vector.element))?;
    }
    op.require("indexing_maps", |_| extents.into_iter().collect())
}

fn contracted_type(op: &Op, element: ElementType) -> Result<Type> {
    let (extents, ([.., kept], _)) = (loop_extents(op)?, op.contraction_loops()?);
    op.require("iterator_types", |kinds| {
        let expected = |at| if kept.contains(&at) { "parallel" } else { "reduction" };
        let mut kinds = kinds.as_array()?.iter().enumerate();
        kinds.all(|(at, kind)| kind.as_str() == Some(expected(at))).then_some(())
    })?;
    for factor in types(&op.operands[..2]).filter_map(Type::element) {
        let widens = factor.is_float() == element.is_float() && factor.bits() < element.bits();
        if factor != element && !widens {
            return Err(op.invalid(format!("cannot widen {factor} to {element}")));
        }
    }
    Ok(vector_or_number(kept.iter().map(|&at| extents[at]).collect(), element))
}

pub(super) fn check_mask(op: &Op) -> Result<()> {
    let body = op.body(0)?;
    op.expect_types("block arguments", &body.arguments, [])?;
    let yielded = &op.terminator(body, "vector.yield")?.operands;
    op.expect_types("results", &op.results, types(yielded))?;
    let (mask, passthru) = (&op.operands[0], &op.operands[1..]);
    op.expect_types("a pass-through", passthru, passthru.first().and(types(&op.results).next()))?;
    let masked = match &body.ops[..] {
        [_] => mask.ty().clone(),
        [masked, _] if masked.results == *yielded => lanes_to_mask(masked)?,
        _ => return Err(op.invalid("must hold one op, and yield its results")),
    };
    op.vector_type(mask)?;
    expect_type(op, "a mask", mask, &masked.with_element(ElementType::BOOL))?;
    let lanes = |value: &Value| value.ty().with_element(ElementType::BOOL);
    passthru.first().map_or(Ok(()), |passthru| expect_type(op, "a mask", mask, &lanes(passthru)))
}

/// A vector with a lane for each step of `op` that a mask can turn off.
fn lanes_to_mask(op: &Op) -> Result<Type> {
    let name = op.name.strip_prefix("vector.").unwrap_or_default();
    let is_transfer = name.starts_with("transfer_");
    if !is_transfer
        && !["reduction", "multi_reduction", "outerproduct", "contract", "gather"].contains(&name)
    {
        return Err(op.invalid("cannot be masked"));
    }
    // The op has not had its own turn yet.
    super::Arity::of(op).map_or(Ok(()), |arity| arity.check(op))?;
    super::vector::check(op)?;
    Ok(match (name, Access::of(op)?) {
        (_, Some(access)) if is_transfer => {
            TransferMap::of(op)?.mask_type(op.vector_type(access.vector)?)
        }
        ("contract", _) => Type::of_axes(loop_extents(op)?, ElementType::BOOL),
        ("outerproduct" | "gather", _) => op.results[0].ty().clone(),
        _ => op.operands[0].ty().clone(),
    })
}
