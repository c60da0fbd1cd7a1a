//! The `math` dialect.

use super::arith::{BINARY, UNARY, with_fastmath};
use crate::mlir::syntax::Syntax;

pub(super) fn ops() -> Vec<Syntax> {
    let on_floats = [
        Syntax::new(
            "math.absf math.ceil math.floor math.round math.roundeven math.trunc
             math.sqrt math.rsqrt math.cbrt math.exp math.exp2 math.expm1
             math.log math.log2 math.log10 math.log1p math.erf math.erfc
             math.sin math.cos math.tan math.asin math.acos math.atan
             math.sinh math.cosh math.tanh math.asinh math.acosh math.atanh",
            UNARY,
            " %operand{ fastmath#fastmath}&attrs : !result",
        ),
        Syntax::new(
            "math.atan2 math.copysign math.powf",
            BINARY,
            " %lhs, %rhs{ fastmath#fastmath}&attrs : !result",
        ),
        Syntax::new(
            "math.fma",
            "a: result, b: result, c: result -> result",
            " %a, %b, %c{ fastmath#fastmath}&attrs : !result",
        ),
        Syntax::new(
            "math.clampf",
            "value: result, min: result, max: result -> result",
            " %value to [%min, %max]{ fastmath#fastmath}&attrs : !result",
        ),
        Syntax::new(
            "math.fpowi",
            "base, power -> result: base",
            " %base, %power{ fastmath#fastmath}&attrs : !base, !power",
        ),
        Syntax::new(
            "math.sincos",
            "operand -> sin: operand, cos: operand",
            " %operand{ fastmath#fastmath}&attrs : !operand",
        ),
        Syntax::new(
            "math.isnan math.isinf math.isfinite math.isnormal",
            "operand -> result: bool(operand)",
            " %operand&attrs : !operand",
        ),
    ];
    let on_integers = [
        Syntax::new("math.absi math.ctlz math.cttz math.ctpop", UNARY, " %operand&attrs : !result"),
        Syntax::new("math.ipowi", BINARY, " %lhs, %rhs&attrs : !result"),
    ];
    on_floats.into_iter().map(with_fastmath).chain(on_integers).collect()
}
