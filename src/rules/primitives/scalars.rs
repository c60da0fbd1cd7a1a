//! Primitives about scalar ops and constants.

use super::{Filling, table};
use crate::interp;
use crate::ir::{Cast, ElementType, Plain, Scalar, ScalarOp};
use crate::term::{Facts, Known};

table! {
    is_constant(Facts) -> bool;
    is_splat(Facts) -> bool;
    is_zero(Facts) -> bool;
    is_one(Facts) -> bool;
    equals(Facts, Facts) -> bool;
    commutes(ScalarOp) -> bool;
    cannot_trap(ScalarOp) -> bool;
    has_normal_reciprocal(Facts) -> bool;
    addition(Facts) -> ScalarOp;
    zero_extension(Facts) -> ScalarOp;
    like(Facts, Facts) -> Filling;
    one_like(Facts) -> Filling;
    fold_unary(ScalarOp, Facts) -> Filling;
    fold_binary(ScalarOp, Facts, Facts) -> Filling;
}

/// Whether no input's data reaches `x`.
fn is_constant(x: &Facts) -> bool {
    x.known > Known::AtRunTime
}

fn is_splat(x: &Facts) -> bool {
    x.splat.is_some()
}

/// Whether every element is zero, of either sign.
fn is_zero(x: &Facts) -> bool {
    x.splat.is_some_and(|value| value.to_f64() == 0.0)
}

fn is_one(x: &Facts) -> bool {
    x.splat == Some(Scalar::int(x.ty.element, 1))
}

/// Whether both are splats of one value, bit for bit.
fn equals(a: &Facts, b: &Facts) -> bool {
    a.splat.is_some() && a.splat == b.splat
}

/// Whether swapping the operands keeps every bit of the result.
fn commutes(op: &ScalarOp) -> bool {
    use Plain::*;
    matches!(op, ScalarOp::Plain(AddF | MulF | AddI | MulI | AndI | OrI | XOrI))
}

fn cannot_trap(op: &ScalarOp) -> bool {
    !op.can_trap()
}

/// Whether `x` is a splat whose reciprocal neither overflows nor loses digits to underflow.
fn has_normal_reciprocal(x: &Facts) -> bool {
    let check = |value| {
        let one = Scalar::int(x.ty.element, 1);
        let reciprocal = interp::apply(Plain::DivF.into(), &[one, value]).ok()?;
        interp::apply(Plain::IsNormal.into(), &[reciprocal]).ok()
    };
    x.splat.and_then(check) == Some(Scalar::bool(true))
}

/// `addf` or `addi`, as suits the elements of `x`.
fn addition(x: &Facts) -> Option<ScalarOp> {
    Some(Plain::addition(x.ty.element).into())
}

/// `extui` from a boolean to the elements of `x`, if they are wider integers.
fn zero_extension(x: &Facts) -> Option<ScalarOp> {
    let cast = ScalarOp::Cast(Cast::ExtUI, x.ty.element);
    cast.result(&[ElementType::BOOL]).map(|_| cast)
}

/// The value of `splat`, in the shape of `x`.
fn like(splat: &Facts, x: &Facts) -> Option<Filling> {
    Some(Filling(splat.splat?, x.ty.shape.clone()))
}

fn one_like(x: &Facts) -> Option<Filling> {
    Some(Filling(Scalar::int(x.ty.element, 1), x.ty.shape.clone()))
}

/// The result of `op` on a splat.
fn fold_unary(op: &ScalarOp, x: &Facts) -> Option<Filling> {
    Some(Filling(interp::apply(*op, &[x.splat?]).ok()?, x.ty.shape.clone()))
}

/// The result of `op` on two splats, unless it traps.
fn fold_binary(op: &ScalarOp, a: &Facts, b: &Facts) -> Option<Filling> {
    Some(Filling(interp::apply(*op, &[a.splat?, b.splat?]).ok()?, a.ty.shape.clone()))
}
