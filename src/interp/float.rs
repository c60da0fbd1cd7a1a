//! Arithmetic on floats, done in `f64` and rounded to the operands' type.
//!
//! Rounding twice is harmless for sums, products, quotients and square roots, since `f64` has more
//! than twice the digits of each narrower type. Where it is not, the first rounding is to odd.

use crate::ir::{ElementType, Plain, Scalar};

/// `op` on as many of `a`, `b` and `c` as it takes.
#[inline]
pub(super) fn compute(op: Plain, a: Scalar, b: Scalar, c: Scalar) -> Scalar {
    let (element, x, y) = (a.element(), a.to_f64(), b.to_f64());
    let value = match op {
        Plain::AddF => x + y,
        Plain::SubF => x - y,
        Plain::MulF => x * y,
        Plain::DivF => x / y,
        Plain::RemF => libm::fmod(x, y),
        Plain::NegF => -x,
        Plain::MaximumF => maximum(x, y),
        Plain::MinimumF => minimum(x, y),
        Plain::MaxNumF | Plain::MinNumF if x.is_nan() => y,
        Plain::MaxNumF | Plain::MinNumF if y.is_nan() => x,
        Plain::MaxNumF => maximum(x, y),
        Plain::MinNumF => minimum(x, y),
        Plain::ClampF => maximum(minimum(x, c.to_f64()), y),
        Plain::AbsF => x.abs(),
        Plain::CopySign => x.copysign(y),
        Plain::Fma if element == ElementType::F64 => libm::fma(x, y, c.to_f64()),
        Plain::Fma => sum_rounded_to_odd(x * y, c.to_f64()),
        Plain::Ceil => libm::ceil(x),
        Plain::Floor => libm::floor(x),
        Plain::Round => libm::round(x),
        Plain::RoundEven => libm::roundeven(x),
        Plain::Trunc => libm::trunc(x),
        Plain::Sqrt => libm::sqrt(x),
        Plain::Rsqrt => 1.0 / libm::sqrt(x),
        Plain::Cbrt => libm::cbrt(x),
        Plain::Exp => libm::exp(x),
        Plain::Exp2 => libm::exp2(x),
        Plain::ExpM1 => libm::expm1(x),
        Plain::Log => libm::log(x),
        Plain::Log2 => libm::log2(x),
        Plain::Log10 => libm::log10(x),
        Plain::Log1p => libm::log1p(x),
        Plain::PowF => libm::pow(x, y),
        // The sign comes from the integer, whose last bit an `f64` may have no room for.
        Plain::FPowI => {
            let sign = if b.bits() % 2 == 1 { x } else { 1.0 };
            libm::pow(x.abs(), b.signed() as f64).copysign(sign)
        }
        Plain::Erf => libm::erf(x),
        Plain::Erfc => libm::erfc(x),
        Plain::Sin => libm::sin(x),
        Plain::Cos => libm::cos(x),
        Plain::Tan => libm::tan(x),
        Plain::Asin => libm::asin(x),
        Plain::Acos => libm::acos(x),
        Plain::Atan => libm::atan(x),
        Plain::Atan2 => libm::atan2(x, y),
        Plain::Sinh => libm::sinh(x),
        Plain::Cosh => libm::cosh(x),
        Plain::Tanh => libm::tanh(x),
        Plain::Asinh => libm::asinh(x),
        // Far below -1, rounding can lead libm to a finite result.
        Plain::Acosh if x < 1.0 => f64::NAN,
        Plain::Acosh => libm::acosh(x),
        Plain::Atanh => libm::atanh(x),
        Plain::IsNaN => return Scalar::bool(x.is_nan()),
        Plain::IsInf => return Scalar::bool(x.is_infinite()),
        Plain::IsFinite => return Scalar::bool(x.is_finite()),
        Plain::IsNormal => return Scalar::bool(x.is_finite() && x.abs() >= least_normal(element)),
        _ => unreachable!("{op:?} does not take floats"),
    };
    Scalar::float(element, value)
}

/// The float of type `to` that is nearest to an integer of at most 64 bits.
pub(super) fn from_integer(value: i128, to: ElementType) -> Scalar {
    if to == ElementType::F64 {
        return Scalar::float(to, value as f64);
    }
    let low = value % (1 << 32);
    Scalar::float(to, sum_rounded_to_odd((value - low) as f64, low as f64))
}

/// `a + b` with a last bit that is set if anything was lost, by Knuth's two-sum.
fn sum_rounded_to_odd(a: f64, b: f64) -> f64 {
    let sum = a + b;
    let share_of_b = sum - a;
    let lost = (a - (sum - share_of_b)) + (b - share_of_b);
    match sum.to_bits() % 2 {
        0 if lost > 0.0 => sum.next_up(),
        0 if lost < 0.0 => sum.next_down(),
        _ => sum,
    }
}

/// NaN if either is, and `+0.0` is above `-0.0`.
fn maximum(x: f64, y: f64) -> f64 {
    if x.is_nan() || (!y.is_nan() && x.total_cmp(&y).is_ge()) { x } else { y }
}

fn minimum(x: f64, y: f64) -> f64 {
    -maximum(-x, -y)
}

fn least_normal(element: ElementType) -> f64 {
    match element {
        ElementType::F16 => half::f16::MIN_POSITIVE.into(),
        ElementType::F64 => f64::MIN_POSITIVE,
        _ => f32::MIN_POSITIVE.into(),
    }
}
