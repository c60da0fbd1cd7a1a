//! Between the bits of `f16` and `bf16` and the `float`s in which they are computed.
//!
//! Left to LLVM, these conversions become calls into compiler-rt on many CPUs, and neither this
//! process nor a C program is sure to have it.

use crate::ir::ElementType;
use crate::llvm::Target;
use crate::llvm::text::{Builder, Lane, Operand};

const SIGN: i64 = 0x8000;
const F16_INFINITY: i64 = 0x7c00;
const F16_NAN: i64 = 0x7e00;
const BF16_NAN: i64 = 0x7fc0;
/// How many more bits of fraction a `float` has than an `f16`.
const EXTRA_BITS: i64 = 13;
/// What turns the biased exponent of an `f16` into that of a `float`, in the `float`'s position.
const REBIAS: i64 = (127 - 15) << 23;

fn converts_f16(target: &Target) -> bool {
    target.has_feature("f16c") || target.has_feature("neon")
}

/// `value` as a `float` if `element` is a 16-bit float, and otherwise as it is.
pub(super) fn widen(b: &Builder, target: &Target, element: ElementType, value: Operand) -> Operand {
    let int = |number| value.ty.with(Lane::Int(32)).int(number);
    let extended = || b.cast("zext", value, Lane::Int(32));
    let bits = match element {
        ElementType::BF16 => b.shl(extended(), int(16)),
        ElementType::F16 if converts_f16(target) => {
            return b.cast("fpext", b.cast("bitcast", value, Lane::Half), Lane::Float);
        }
        ElementType::F16 => {
            let bits = extended();
            let size = b.and(bits, int(SIGN - 1));
            let is_finite = b.icmp("slt", size, int(F16_INFINITY));
            let rebias = b.select(is_finite, int(REBIAS), int(2 * REBIAS));
            let normal = b.add(b.shl(size, int(EXTRA_BITS)), rebias);
            let steps = b.cast("sitofp", size, Lane::Float);
            let subnormal = b.fmul(steps, steps.ty.float(half::f16::MIN_POSITIVE_SUBNORMAL));
            let size = b.select(b.icmp("slt", size, int(1 << 10)), b.bits(subnormal), normal);
            b.or(size, b.shl(b.and(bits, int(SIGN)), int(16)))
        }
        _ => return value,
    };
    b.cast("bitcast", bits, Lane::Float)
}

/// The bits of the `f16` or `bf16` nearest to a `float` or a `double`, with ties to even.
pub(super) fn narrow(b: &Builder, target: &Target, to: ElementType, value: Operand) -> Operand {
    let value = if value.ty.lane == Lane::Double { round_to_odd(b, value) } else { value };
    if to == ElementType::F16 && converts_f16(target) {
        return b.bits(b.cast("fptrunc", value, Lane::Half));
    }
    let int = |number| value.ty.with(Lane::Int(32)).int(number);
    let round_off = |bits, count: i64| {
        let odd = b.and(b.lshr(bits, int(count)), int(1));
        b.lshr(b.add(b.add(bits, int((1 << (count - 1)) - 1)), odd), int(count))
    };
    let size = b.intrinsic("fabs", &[value]);
    let (number, nan) = if to == ElementType::BF16 {
        (round_off(b.bits(size), 16), BF16_NAN)
    } else {
        let normal = round_off(b.sub(b.bits(size), int(REBIAS)), EXTRA_BITS);
        let normal = b.intrinsic("umin", &[normal, int(F16_INFINITY)]);
        // The last place of 0.5 is the step between subnormals, so the addition does the rounding.
        let shift = value.ty.float(0.5);
        let subnormal = b.sub(b.bits(b.fadd(size, shift)), b.bits(shift));
        let is_subnormal = b.fcmp("olt", size, value.ty.float(half::f16::MIN_POSITIVE));
        (b.select(is_subnormal, subnormal, normal), F16_NAN)
    };
    let sign = b.and(b.lshr(b.bits(value), int(16)), int(SIGN));
    b.cast("trunc", b.or(b.select(b.is_nan(value), int(nan), number), sign), Lane::Int(16))
}

/// `x y + z` on widened operands, as a `double` with a sticky last bit.
pub(super) fn fma(b: &Builder, operands: &[Operand]) -> Operand {
    let [x, y, z] = [0, 1, 2].map(|at| b.cast("fpext", operands[at], Lane::Double));
    // The product is exact, and Knuth's two-sum finds what the sum loses.
    let product = b.fmul(x, y);
    let sum = b.fadd(product, z);
    let share_of_z = b.fsub(sum, product);
    let lost = b.fadd(b.fsub(product, b.fsub(sum, share_of_z)), b.fsub(z, share_of_z));
    let outward = b.fmul(lost, b.intrinsic("copysign", &[sum.ty.float(1), sum]));
    with_sticky_bit(b, sum, outward)
}

/// Narrows a `double` to a `float` with a sticky last bit, so that rounding again rounds only once.
fn round_to_odd(b: &Builder, value: Operand) -> Operand {
    let nearest = b.cast("fptrunc", value, Lane::Float);
    let size = |value| b.intrinsic("fabs", &[value]);
    with_sticky_bit(b, nearest, b.fsub(size(value), size(b.cast("fpext", nearest, Lane::Double))))
}

/// Of the two floats around an exact value, the one whose last bit is set. The value lies further
/// from zero than `nearest` if `outward` is positive, and is `nearest` if that is zero or a NaN.
fn with_sticky_bit(b: &Builder, nearest: Operand, outward: Operand) -> Operand {
    let bits = b.bits(nearest);
    let flag =
        |predicate| b.cast("zext", b.fcmp(predicate, outward, outward.ty.zero()), bits.ty.lane);
    b.bitcast(b.or(b.sub(bits, flag("olt")), flag("one")), nearest.ty)
}
