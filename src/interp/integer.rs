//! Arithmetic on integers of 1 to 64 bits.

use crate::ir::{Plain, Scalar};

/// `op` on `a` and, if it takes two operands, `b`. `None` for a division by zero.
pub(super) fn compute(op: Plain, a: Scalar, b: Scalar) -> Option<Scalar> {
    let width = a.element().bits();
    // In 128 bits nothing below overflows, so the one truncation at the end is all the wrapping.
    let (sa, sb) = (i128::from(a.signed()), i128::from(b.signed()));
    let (ua, ub) = (i128::from(a.bits()), i128::from(b.bits()));
    let shift = ub.min(64);
    let floor_div = |n: i128| (n * sb.signum()).checked_div_euclid(sb.abs());
    let exact = match op {
        Plain::AddI => sa + sb,
        Plain::SubI => sa - sb,
        Plain::MulI => sa * sb,
        Plain::DivSI => sa.checked_div(sb)?,
        Plain::DivUI => ua.checked_div(ub)?,
        Plain::RemSI => sa.checked_rem(sb)?,
        Plain::RemUI => ua.checked_rem(ub)?,
        Plain::FloorDivSI => floor_div(sa)?,
        Plain::CeilDivSI => -floor_div(-sa)?,
        Plain::CeilDivUI => (ua + ub - 1).checked_div(ub)?,
        Plain::MaxSI => sa.max(sb),
        Plain::MaxUI => ua.max(ub),
        Plain::MinSI => sa.min(sb),
        Plain::MinUI => ua.min(ub),
        Plain::AndI => ua & ub,
        Plain::OrI => ua | ub,
        Plain::XOrI => ua ^ ub,
        Plain::ShLI => sa << shift,
        Plain::ShRSI => sa >> shift,
        Plain::ShRUI => ua >> shift,
        Plain::AbsI => sa.abs(),
        Plain::IPowI => power(a.signed(), b.signed()).into(),
        Plain::Ctlz => (a.bits().leading_zeros() - (64 - width)).into(),
        Plain::Cttz => a.bits().trailing_zeros().min(width).into(),
        Plain::CtPop => a.bits().count_ones().into(),
        _ => unreachable!("{op:?} does not take integers"),
    };
    Some(Scalar::from_bits(a.element(), exact as u64))
}

/// Wraps. A negative power truncates toward zero, and of zero it is zero.
fn power(base: i64, exponent: i64) -> i64 {
    if exponent < 0 && base.unsigned_abs() != 1 {
        return 0;
    }
    (0..64).rev().fold(1, |power: i64, bit| {
        let factor = if exponent.unsigned_abs() >> bit & 1 == 1 { base } else { 1 };
        power.wrapping_mul(power).wrapping_mul(factor)
    })
}

/// The two results of `arith.addui_extended`.
pub(super) fn add_with_carry(a: Scalar, b: Scalar) -> [Scalar; 2] {
    let sum = Scalar::from_bits(a.element(), a.bits().wrapping_add(b.bits()));
    [sum, Scalar::bool(sum.bits() < a.bits())]
}

/// The low and the high half of a signed product.
pub(super) fn signed_product(a: Scalar, b: Scalar) -> [Scalar; 2] {
    halves(a, (i128::from(a.signed()) * i128::from(b.signed())) as u128)
}

/// The low and the high half of an unsigned product.
pub(super) fn unsigned_product(a: Scalar, b: Scalar) -> [Scalar; 2] {
    halves(a, u128::from(a.bits()) * u128::from(b.bits()))
}

fn halves(like: Scalar, product: u128) -> [Scalar; 2] {
    let element = like.element();
    [product, product >> element.bits()].map(|half| Scalar::from_bits(element, half as u64))
}
