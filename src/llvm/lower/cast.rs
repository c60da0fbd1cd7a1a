//! Conversions between element types.

use super::half;
use super::types::lane;
use crate::ir::{Cast, ElementType};
use crate::llvm::Target;
use crate::llvm::text::{Builder, Lane, Operand, Ty};

pub(super) fn convert(
    b: &Builder,
    target: &Target,
    cast: Cast,
    from: ElementType,
    to: ElementType,
    value: Operand,
) -> Operand {
    let value = if cast == Cast::Bitcast { value } else { half::widen(b, target, from, value) };
    let to_half = to.is_float() && to.bits() == 16;
    match cast {
        Cast::Bitcast => b.cast("bitcast", value, lane(to)),
        Cast::ExtSI | Cast::TruncI | Cast::IndexCast => b.resize("sext", value, lane(to)),
        Cast::ExtUI | Cast::IndexCastUI => b.resize("zext", value, lane(to)),
        Cast::ExtF => b.cast("fpext", value, lane(to)),
        Cast::TruncF if to_half => half::narrow(b, target, to, value),
        Cast::TruncF => b.cast("fptrunc", value, lane(to)),
        Cast::SIToFP | Cast::UIToFP => {
            let name = cast.name().trim_start_matches("arith.");
            if !to_half {
                return b.cast(name, value, lane(to));
            }
            let exact =
                if from.bits() <= f32::MANTISSA_DIGITS { Lane::Float } else { Lane::Double };
            let value =
                if from.bits() > f64::MANTISSA_DIGITS { sticky(b, cast, value) } else { value };
            half::narrow(b, target, to, b.cast(name, value, exact))
        }
        Cast::FPToSI => saturate(b, value, lane(to), true),
        Cast::FPToUI => saturate(b, value, lane(to), false),
    }
}

/// Makes a wide integer exact as a `double` without changing how it rounds to 16 bits: the low
/// bits of a large one collapse into a single bit.
fn sticky(b: &Builder, cast: Cast, value: Operand) -> Operand {
    const LOW_BITS: i64 = (1 << (u64::BITS - f64::MANTISSA_DIGITS)) - 1;
    let ty = value.ty;
    let low = ty.int(LOW_BITS);
    let collapsed = b.and(b.or(value, b.add(b.and(value, low), low)), ty.int(!LOW_BITS));
    let size = match cast {
        Cast::SIToFP => b.intrinsic("abs", &[value, Ty::BOOL.zero()]),
        _ => value,
    };
    b.select(b.icmp("ugt", size, ty.int(u32::MAX.into())), collapsed, value)
}

/// Converts to an integer, giving the nearest one for a value out of range and zero for a NaN.
///
/// LLVM's saturating intrinsics mean the same, but x86 takes their vectors apart.
fn saturate(b: &Builder, value: Operand, to: Lane, signed: bool) -> Operand {
    let ty = value.ty.with(to);
    let digits = to.bits() - u32::from(signed);
    let limit = 2_f64.powi(digits as i32);
    let greatest = ((1_u128 << digits) - 1) as u64;
    let compare = |predicate, bound: f64| b.fcmp(predicate, value, value.ty.float(bound));
    let within = b.cast(if signed { "fptosi" } else { "fptoui" }, value, to);
    let capped = b.select(compare("oge", limit), ty.splat(greatest), within);
    if signed {
        let clamped = b.select(compare("ole", -limit), ty.splat(!greatest), capped);
        b.select(b.is_nan(value), ty.zero(), clamped)
    } else {
        b.select(compare("ogt", 0.0), capped, ty.zero())
    }
}
