//! The `arith`, `math` and `ub` ops, on scalars and on whole tensors and vectors.

use super::array::{expect_shape, from_static, tabulate, zeros};
use super::machine::{Datum, Machine, unsupported};
use super::{integer, scalar};
use crate::Result;
use crate::ir::{Attribute, Op, Plain, Scalar, ScalarOp, Value};

pub(super) fn run(machine: &Machine<'_>, op: &Op) -> Result<Vec<Datum>> {
    let extended = |compute: fn(Scalar, Scalar) -> [Scalar; 2]| {
        let half = |at| map(machine, op, &op.results[at], |[a, b, _]| Ok(compute(a, b)[at]));
        Ok(vec![half(0)?, half(1)?])
    };
    let result = match &*op.name {
        "arith.constant" => match op.property("value") {
            Some(Attribute::Scalar(value)) => (*value).into(),
            Some(Attribute::Elements(value)) => value.to_tensor()?.into(),
            _ => return Err(unsupported(op)),
        },
        "ub.poison" => {
            let ty = op.results[0].ty();
            let array = ty.as_array().filter(|array| !array.shape.contains(&None));
            let array = array.ok_or_else(|| unsupported(op))?;
            Datum::of_type(ty, zeros(array.element, &from_static(&array.shape))?)?
        }
        "math.sincos" => {
            let apply =
                |f: Plain| map(machine, op, &op.results[0], |x| scalar::compute(f.into(), x));
            return Ok(vec![apply(Plain::Sin)?, apply(Plain::Cos)?]);
        }
        "arith.addui_extended" => return extended(integer::add_with_carry),
        "arith.mulsi_extended" => return extended(integer::signed_product),
        "arith.mului_extended" => return extended(integer::unsigned_product),
        _ => {
            let scalar = ScalarOp::of(op).ok_or_else(|| unsupported(op))?;
            match machine.datum(&op.operands[0])? {
                // Whole tensors to select from need not have one shape.
                Datum::Scalar(condition) if op.name == "arith.select" => {
                    machine.datum(&op.operands[2 - condition.bits() as usize])?.clone()
                }
                _ => map(machine, op, &op.results[0], |x| scalar::compute(scalar, x))?,
            }
        }
    };
    Ok(vec![result])
}

/// The `result` of calling `compute` on each element of the op's one to three operands.
pub(super) fn map(
    machine: &Machine<'_>,
    op: &Op,
    result: &Value,
    compute: impl Fn([Scalar; 3]) -> Result<Scalar>,
) -> Result<Datum> {
    let [a, b, c] = [0, 1, 2].map(|at| op.operands.get(at).unwrap_or(&op.operands[0]));
    let Some(element) = result.ty().element().filter(|_| result.ty().as_scalar().is_none()) else {
        return Ok(compute([machine.scalar(a)?, machine.scalar(b)?, machine.scalar(c)?])?.into());
    };
    let operands = [machine.tensor(a)?, machine.tensor(b)?, machine.tensor(c)?];
    let shape = operands[0].shape();
    operands.iter().try_for_each(|operand| expect_shape(operand.shape(), shape))?;
    let flat = tabulate(element, &[operands[0].len()], |index| {
        compute(operands.each_ref().map(|operand| operand.get(index[0])))
    })?;
    Ok(flat.reinterpret(element, shape)?.into())
}
