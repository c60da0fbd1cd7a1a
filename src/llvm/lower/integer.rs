//! Integer ops. Each has a result for all operands but a zero divisor, where LLVM's do not.

use crate::ir::Plain;
use crate::llvm::text::{Builder, Operand, Ty};

pub(super) fn apply(b: &Builder, op: Plain, operands: &[Operand]) -> Operand {
    use Plain::*;
    let (x, y) = (operands[0], operands[operands.len() - 1]);
    let is_bitwise = matches!(op, AndI | OrI | XOrI);
    if x.ty.scalable && x.ty.lane.bits() == 1 && !is_bitwise {
        // SVE's predicates have no arithmetic, and LLVM makes up for only some of it.
        return on_predicates(b, op, x, y);
    }
    let (ty, never_poison) = (x.ty, Ty::BOOL.zero());
    let last_bit = ty.int(i64::from(ty.lane.bits()) - 1);
    let unless_shifted_out = |shifted| b.select(b.icmp("ule", y, last_bit), shifted, ty.zero());
    match op {
        AddI => b.add(x, y),
        SubI => b.sub(x, y),
        MulI => b.mul(x, y),
        AndI => b.and(x, y),
        OrI => b.or(x, y),
        XOrI => b.xor(x, y),
        ShLI => unless_shifted_out(b.shl(x, y)),
        ShRUI => unless_shifted_out(b.lshr(x, y)),
        ShRSI => b.ashr(x, b.intrinsic("umin", &[y, last_bit])),
        DivUI => b.binary("udiv", x, y),
        RemUI => b.binary("urem", x, y),
        CeilDivUI => {
            let inexact = b.icmp("ne", b.binary("urem", x, y), ty.zero());
            b.add(b.binary("udiv", x, y), b.cast("zext", inexact, ty.lane))
        }
        DivSI => divide(b, x, y).0,
        RemSI => divide(b, x, y).1,
        CeilDivSI | FloorDivSI => {
            let (quotient, remainder) = divide(b, x, y);
            let (side, adjust) = if op == CeilDivSI { ("sge", "zext") } else { ("slt", "sext") };
            let inexact = b.icmp("ne", remainder, ty.zero());
            let wrong_way = b.and(inexact, b.icmp(side, b.xor(x, y), ty.zero()));
            b.add(quotient, b.cast(adjust, wrong_way, ty.lane))
        }
        MaxSI => b.intrinsic("smax", operands),
        MaxUI => b.intrinsic("umax", operands),
        MinSI => b.intrinsic("smin", operands),
        MinUI => b.intrinsic("umin", operands),
        AbsI => b.intrinsic("abs", &[x, never_poison]),
        Ctlz => b.intrinsic("ctlz", &[x, never_poison]),
        Cttz => b.intrinsic("cttz", &[x, never_poison]),
        CtPop => b.intrinsic("ctpop", operands),
        IPowI => power(b, x, y),
        _ => unreachable!("`{}` does not take integers", op.name()),
    }
}

/// `op` on `i1` lanes, in logic alone. No divisor is zero.
fn on_predicates(b: &Builder, op: Plain, x: Operand, y: Operand) -> Operand {
    use Plain::*;
    let not = |value: Operand| b.xor(value, value.ty.int(1));
    match op {
        AddI | SubI => b.xor(x, y),
        MulI | MaxSI | MinUI => b.and(x, y),
        MinSI | MaxUI => b.or(x, y),
        ShLI | ShRUI => b.and(x, not(y)),
        RemSI | RemUI => x.ty.zero(),
        Ctlz | Cttz => not(x),
        IPowI => b.or(x, not(y)),
        _ => x,
    }
}

/// The signed quotient and remainder. The least integer over -1 wraps.
fn divide(b: &Builder, x: Operand, y: Operand) -> (Operand, Operand) {
    let ty = x.ty;
    if ty.lane.bits() == 1 {
        return (x, ty.zero());
    }
    let negates = b.icmp("eq", y, ty.int(-1));
    let y = b.select(negates, ty.int(1), y);
    (b.select(negates, b.sub(ty.zero(), x), b.binary("sdiv", x, y)), b.binary("srem", x, y))
}

/// Squares and multiplies until every lane's exponent is used up.
fn power(b: &Builder, base: Operand, exponent: Operand) -> Operand {
    let ty = base.ty;
    let (zero, one) = (ty.zero(), ty.int(1));
    let (head, exit) = (b.block([ty; 3]), b.block([]));
    b.jump(head, &[one, base, exponent]);

    let state = b.enter(head);
    let (product, square, rest) = (state[0], state[1], state[2]);
    let product = b.select(b.icmp("ne", b.and(rest, one), zero), b.mul(product, square), product);
    let rest = if ty.lane.bits() == 1 { zero } else { b.lshr(rest, one) };
    let unfinished = b.icmp("ne", rest, zero);
    let unfinished = if ty.lanes.is_some() { b.reduce("or", unfinished) } else { unfinished };
    b.branch(unfinished, (head, &[product, b.mul(square, square), rest]), (exit, &[]));

    // A negative power is a fraction, and so zero, unless the base is 1 or -1.
    b.enter(exit);
    let is_unit = b.or(b.icmp("eq", base, one), b.icmp("eq", base, ty.int(-1)));
    b.select(b.or(is_unit, b.icmp("sge", exponent, zero)), product, zero)
}
