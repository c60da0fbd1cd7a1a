//! Primitives about constants and element types.

use super::table::{Filling, table};
use crate::interp;
use crate::ir::{Cast, ElementType, Plain, Scalar, ScalarOp};
use crate::term::{Facts, Known};

table! {
    is_constant(Facts) -> bool;
    depends_on_input(Facts) -> bool;
    is_splat(Facts) -> bool;
    is_zero(Facts) -> bool;
    is_one(Facts) -> bool;
    keeps_finite(ScalarOp, Facts) -> bool;
    equals(Facts, Facts) -> bool;
    has_normal_reciprocal(Facts) -> bool;
    has_close_reciprocal(Facts) -> bool;
    has_exact_reciprocal(Facts) -> bool;
    addition(Facts) -> ScalarOp;
    zero_extension(Facts) -> ScalarOp;
    like(Facts, Facts) -> Filling;
    zeros_like(Facts) -> Filling;
    fold_unary(ScalarOp, Facts) -> Filling;
    fold_binary(ScalarOp, Facts, Facts) -> Filling;
}

/// Whether no input's data reaches `x`.
fn is_constant(x: &Facts) -> bool {
    x.known > Known::AtRunTime
}

/// Whether some input's data reaches `x`.
fn depends_on_input(x: &Facts) -> bool {
    x.known == Known::AtRunTime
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

/// Whether `scale` is a splat by which `op` multiplies or divides without making an infinity of
/// every number. A sum of such infinities could be a NaN.
fn keeps_finite(op: &ScalarOp, scale: &Facts) -> bool {
    let one = Scalar::int(scale.ty.element, 1);
    let scaled = scale.splat.and_then(|scale| interp::apply(*op, &[one, scale]).ok());
    scaled.is_some_and(|value| value.to_f64().is_finite())
}

/// Whether both are splats of one value, bit for bit.
fn equals(a: &Facts, b: &Facts) -> bool {
    a.splat.is_some() && a.splat == b.splat
}

/// The relative error of the reciprocal of a splat, unless that overflows or loses digits to
/// underflow.
fn reciprocal_error(x: &Facts) -> Option<f64> {
    let (one, value) = (Scalar::int(x.ty.element, 1), x.splat?);
    let reciprocal = interp::apply(Plain::DivF.into(), &[one, value]).ok()?;
    let is_normal = interp::apply(Plain::IsNormal.into(), &[reciprocal]).ok()?;
    (is_normal == Scalar::bool(true))
        .then(|| libm::fma(value.to_f64(), reciprocal.to_f64(), -1.0).abs())
}

fn has_normal_reciprocal(x: &Facts) -> bool {
    reciprocal_error(x).is_some()
}

/// Whether a product with the reciprocal of `x` is the quotient wherever that needs no rounding.
/// No float is nearer to a neighbour than half an epsilon of itself, so a quarter is rounded away.
fn has_close_reciprocal(x: &Facts) -> bool {
    let one = Scalar::int(x.ty.element, 1);
    let epsilon = || Scalar::from_bits(x.ty.element, one.bits() + 1).to_f64() - 1.0;
    reciprocal_error(x).is_some_and(|error| error <= epsilon() / 4.0)
}

/// Whether `x` is plus or minus a power of two, with a normal reciprocal.
fn has_exact_reciprocal(x: &Facts) -> bool {
    reciprocal_error(x) == Some(0.0)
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

fn zeros_like(x: &Facts) -> Option<Filling> {
    Some(Filling(Scalar::zero(x.ty.element), x.ty.shape.clone()))
}

/// The result of `op` on a splat.
fn fold_unary(op: &ScalarOp, x: &Facts) -> Option<Filling> {
    Some(Filling(interp::apply(*op, &[x.splat?]).ok()?, x.ty.shape.clone()))
}

/// The result of `op` on two splats, unless it traps.
fn fold_binary(op: &ScalarOp, a: &Facts, b: &Facts) -> Option<Filling> {
    Some(Filling(interp::apply(*op, &[a.splat?, b.splat?]).ok()?, a.ty.shape.clone()))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::term::{Operator, TermType};

    /// The built-in rules go on to read the value, so only a user's rule rests on this alone.
    #[test]
    fn an_input_is_no_splat() {
        let input = Operator::Input(0, TermType::new(ElementType::F32, []));
        let splat = Operator::Splat(Scalar::zero(ElementType::F32), Vec::new());
        assert_eq!([input, splat].map(|it| is_splat(&Facts::of(&it, &[]).unwrap())), [false, true]);
    }
}
