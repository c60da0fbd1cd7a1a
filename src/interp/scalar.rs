//! What each `arith` and `math` op makes of single numbers.

use std::cmp::Ordering::{Equal, Greater, Less};

use itertools::Itertools;

use super::{float, integer};
use crate::ir::{Cast, ElementType, FloatPredicate, IntPredicate, Plain, Scalar, ScalarOp};
use crate::{Error, Result};

/// Applies `op`. Arithmetic is correctly rounded, and `math` functions are computed in `f64`.
///
/// An integer division by zero is an error. Results that MLIR calls poison are not: overflow wraps
/// whatever the flags say, a shift past the width shifts every bit out, and a float outside an
/// integer type's range saturates, with NaN as 0.
pub(crate) fn apply(op: ScalarOp, operands: &[Scalar]) -> Result<Scalar> {
    let elements: Vec<_> = operands.iter().map(|operand| operand.element()).collect();
    if op.result(&elements).is_none() {
        let (name, types) = (op.name(), elements.iter().format(", "));
        return Err(Error::invalid(format!("`{name}` cannot take ({types})")));
    }
    compute(op, [0, 1, 2].map(|at| *operands.get(at).unwrap_or(&operands[0])))
}

/// [`apply`] on operands of the right types, of which those past the op's arity are ignored.
#[inline]
pub(super) fn compute(op: ScalarOp, [a, b, c]: [Scalar; 3]) -> Result<Scalar> {
    Ok(match op {
        ScalarOp::Plain(op) | ScalarOp::NoWrap(op, _) => match op {
            Plain::Select if a.bits() == 1 => b,
            Plain::Select => c,
            _ if a.element().is_float() => float::compute(op, a, b, c),
            _ => integer::compute(op, a, b).ok_or_else(|| Error::runtime("division by zero"))?,
        },
        ScalarOp::CmpI(predicate) => Scalar::bool(compare_integers(predicate, a, b)),
        ScalarOp::CmpF(predicate) => Scalar::bool(compare_floats(predicate, a, b)),
        ScalarOp::Cast(cast, to) => convert(cast, a, to),
    })
}

fn compare_integers(predicate: IntPredicate, a: Scalar, b: Scalar) -> bool {
    match predicate {
        IntPredicate::Eq => a == b,
        IntPredicate::Ne => a != b,
        IntPredicate::Slt => a.signed() < b.signed(),
        IntPredicate::Sle => a.signed() <= b.signed(),
        IntPredicate::Sgt => a.signed() > b.signed(),
        IntPredicate::Sge => a.signed() >= b.signed(),
        IntPredicate::Ult => a.bits() < b.bits(),
        IntPredicate::Ule => a.bits() <= b.bits(),
        IntPredicate::Ugt => a.bits() > b.bits(),
        IntPredicate::Uge => a.bits() >= b.bits(),
    }
}

fn compare_floats(predicate: FloatPredicate, a: Scalar, b: Scalar) -> bool {
    use FloatPredicate::*;
    let Some(order) = a.to_f64().partial_cmp(&b.to_f64()) else {
        return matches!(predicate, Ueq | Ugt | Uge | Ult | Ule | Une | Uno | True);
    };
    match predicate {
        False | Uno => false,
        True | Ord => true,
        Oeq | Ueq => order == Equal,
        One | Une => order != Equal,
        Ogt | Ugt => order == Greater,
        Oge | Uge => order != Less,
        Olt | Ult => order == Less,
        Ole | Ule => order != Greater,
    }
}

fn convert(cast: Cast, value: Scalar, to: ElementType) -> Scalar {
    let unused_bits = 64 - to.bits();
    match cast {
        Cast::ExtF | Cast::TruncF => Scalar::float(to, value.to_f64()),
        Cast::ExtSI | Cast::TruncI | Cast::IndexCast => Scalar::int(to, value.signed()),
        Cast::ExtUI | Cast::IndexCastUI | Cast::Bitcast => Scalar::from_bits(to, value.bits()),
        Cast::SIToFP => float::from_integer(value.signed().into(), to),
        Cast::UIToFP => float::from_integer(value.bits().into(), to),
        Cast::FPToSI => {
            let (min, max) = (i64::MIN >> unused_bits, i64::MAX >> unused_bits);
            Scalar::int(to, (value.to_f64() as i64).clamp(min, max))
        }
        Cast::FPToUI => Scalar::from_bits(to, (value.to_f64() as u64).min(u64::MAX >> unused_bits)),
    }
}
