//! Primitives about the algebraic properties of scalar ops.

use super::table::table;
use crate::ir::{Cast, Plain, Scalar, ScalarOp};
use crate::term::{Facts, Reduction};

table! {
    commutes(ScalarOp) -> bool;
    cannot_trap(ScalarOp) -> bool;
    is_neutral_for(ScalarOp, Facts) -> bool;
    is_idempotent(ScalarOp) -> bool;
    undoes_widening(ScalarOp, ScalarOp, Facts) -> bool;
}

/// Whether swapping the operands keeps every bit of the result.
fn commutes(op: &ScalarOp) -> bool {
    use Plain::*;
    matches!(op, ScalarOp::Plain(AddF | MulF | AddI | MulI | AndI | OrI | XOrI))
}

fn cannot_trap(op: &ScalarOp) -> bool {
    !op.can_trap()
}

/// Whether `op` keeps every bit of its left operand when `right` is the other.
fn is_neutral_for(op: &ScalarOp, right: &Facts) -> bool {
    use Plain::*;
    let (ScalarOp::Plain(op) | ScalarOp::NoWrap(op, _)) = *op else { return false };
    let element = right.ty.element;
    let neutral = match op {
        AddF => Some(Scalar::float(element, -0.0)),
        SubF | SubI | ShLI | ShRSI | ShRUI => Some(Scalar::zero(element)),
        DivUI => Some(Scalar::int(element, 1)),
        // As a signed `i1`, one is minus one.
        DivSI => Some(Scalar::int(element, 1)).filter(|one| one.signed() == 1),
        _ => Reduction::start(op, element),
    };
    neutral.is_some() && neutral == right.splat
}

/// Whether `op` of a value and itself is that value.
fn is_idempotent(op: &ScalarOp) -> bool {
    use Plain::*;
    let floats = [MaximumF, MinimumF, MaxNumF, MinNumF];
    let integers = [AndI, OrI, MaxSI, MinSI, MaxUI, MinUI];
    matches!(op, ScalarOp::Plain(op) if floats.contains(op) || integers.contains(op))
}

/// Whether `inner` widens `x`, and `outer` narrows that to the type of `x`.
fn undoes_widening(outer: &ScalarOp, inner: &ScalarOp, x: &Facts) -> bool {
    let undone_by = |cast| *outer == ScalarOp::Cast(cast, x.ty.element);
    match inner {
        ScalarOp::Cast(Cast::ExtF, _) => undone_by(Cast::TruncF),
        ScalarOp::Cast(Cast::ExtSI | Cast::ExtUI, _) => undone_by(Cast::TruncI),
        _ => false,
    }
}
