//! `arith` and `math` ops on scalars and, lane by lane, on vectors: the dispatch, and floats.

use super::math::Math;
use super::rows::Spill;
use super::{Lowering, cast, half, integer, malformed, unsupported};
use crate::Result;
use crate::ir::{ElementType, FpMode, Op, Plain, ScalarOp};
use crate::llvm::text::{Lane, Operand, Ty};

/// The largest constant exponent that becomes multiplications. Their error grows with it.
const MAX_EXPANDED_POWER: u64 = 64;

/// A longer vector calls the C library in a loop.
const MAX_UNROLLED_CALLS: u32 = 16;

impl Lowering<'_> {
    pub(super) fn elementwise(&self, op: &Op, scalar: ScalarOp) -> Result<Vec<Operand>> {
        let elements: Vec<_> = op.operands.iter().filter_map(|it| it.ty().element()).collect();
        if scalar.result(&elements).is_none() {
            return Err(malformed(op));
        }
        self.row_by_row(op, |operands| {
            if scalar.can_trap() {
                self.check(op, (operands[1], "ne", operands[1].ty.zero()), "divides by zero");
            }
            Ok([self.apply(scalar, &elements, operands)])
        })
    }

    /// The ops that have two results.
    pub(super) fn paired(&self, op: &Op) -> Result<Vec<Operand>> {
        let b = &self.b;
        let element = op.operands.first().and_then(|it| it.ty().element());
        let element = element.ok_or_else(|| malformed(op))?;
        self.row_by_row(op, |operands| match (&*op.name, operands, element.is_float()) {
            ("math.sincos", [_], true) => {
                Ok([Plain::Sin, Plain::Cos].map(|op| self.apply(op.into(), &[element], operands)))
            }
            ("arith.addui_extended", &[x, y], false) => {
                let sum = b.add(x, y);
                Ok([sum, b.icmp("ult", sum, x)])
            }
            (name, &[x, y], false) => {
                let wide = Lane::Int(16 * x.ty.lane.bytes());
                if x.ty.scalable && wide.bits() > u64::BITS {
                    return Err(unsupported(op, " on scalable vectors of 64-bit lanes"));
                }
                let extension = if name == "arith.mulsi_extended" { "sext" } else { "zext" };
                let product = b.mul(b.cast(extension, x, wide), b.cast(extension, y, wide));
                let high = b.lshr(product, product.ty.int(element.bits().into()));
                Ok([product, high].map(|part| b.cast("trunc", part, x.ty.lane)))
            }
            _ => Err(malformed(op)),
        })
    }

    /// The pieces of the `N` results of `op`, whose operands and results all have one shape.
    fn row_by_row<const N: usize>(
        &self,
        op: &Op,
        compute: impl Fn(&[Operand]) -> Result<[Operand; N]>,
    ) -> Result<Vec<Operand>> {
        let operands: Vec<_> =
            op.operands.iter().map(|it| self.vector(it)).collect::<Result<_>>()?;
        let first = operands.first().ok_or_else(|| malformed(op))?;
        if operands.iter().any(|it| it.shape.axes != first.shape.axes) {
            return Err(malformed(op));
        }
        let mut results = [const { Vec::new() }; N];
        for at in 0..first.rows.len() {
            let rows = compute(&operands.iter().map(|it| it.rows[at]).collect::<Vec<_>>())?;
            results.iter_mut().zip(rows).for_each(|(result, row)| result.push(row));
            self.b.release_scratch();
        }
        Ok(results.concat())
    }

    /// `op` on `operands`, which hold `elements` of types that it takes. Not for `arith.select`.
    pub(super) fn apply(
        &self,
        op: ScalarOp,
        elements: &[ElementType],
        operands: &[Operand],
    ) -> Operand {
        let (b, target, element) = (&self.b, self.environment.target, elements[0]);
        let widened = || -> Vec<_> {
            let widen = |(&value, &element)| half::widen(b, target, element, value);
            operands.iter().zip(elements).map(widen).collect()
        };
        match op {
            ScalarOp::CmpI(predicate) => b.icmp(predicate.name(), operands[0], operands[1]),
            ScalarOp::CmpF(predicate) => {
                let operands = widened();
                b.fcmp(predicate.name(), operands[0], operands[1])
            }
            ScalarOp::Cast(kind, to) => cast::convert(b, target, kind, element, to, operands[0]),
            // Overflow flags are dropped: poison could get past the checks that guard memory.
            ScalarOp::Plain(op) | ScalarOp::NoWrap(op, _) if !element.is_float() => {
                integer::apply(b, op, operands)
            }
            ScalarOp::Plain(op) | ScalarOp::NoWrap(op, _) => match op {
                Plain::IsNaN | Plain::IsInf | Plain::IsFinite | Plain::IsNormal => {
                    self.classify(op, element, operands[0])
                }
                _ if element.bits() > 16 => self.float(op, self.environment.fp, operands),
                // Twice the precision is enough to round one operation right, but not a fused one.
                Plain::Fma => half::narrow(b, target, element, half::fma(b, &widened())),
                _ => half::narrow(b, target, element, self.float(op, FpMode::Strict, &widened())),
            },
        }
    }

    fn classify(&self, op: Plain, element: ElementType, value: Operand) -> Operand {
        let b = &self.b;
        let size = b.intrinsic("fabs", &[half::widen(b, self.environment.target, element, value)]);
        let compare = |predicate, bound: f64| b.fcmp(predicate, size, size.ty.float(bound));
        let least_normal = match element {
            ElementType::F16 => ::half::f16::MIN_POSITIVE.into(),
            ElementType::F64 => f64::MIN_POSITIVE,
            _ => f32::MIN_POSITIVE.into(),
        };
        match op {
            Plain::IsNaN => b.is_nan(size),
            Plain::IsInf => compare("oeq", f64::INFINITY),
            Plain::IsFinite => compare("olt", f64::INFINITY),
            _ => b.and(compare("olt", f64::INFINITY), compare("oge", least_normal)),
        }
    }

    /// An op whose result has the `float` or `double` lanes of its first operand.
    fn float(&self, op: Plain, fp: FpMode, operands: &[Operand]) -> Operand {
        use Plain::*;
        let (b, x) = (&self.b, operands[0]);
        let flags = match fp {
            FpMode::Strict => "",
            _ if self.by_user() => " contract",
            _ => " contract nsz",
        };
        let arithmetic = |name| b.binary(&format!("{name}{flags}"), x, operands[1]);
        // On one number the C library is as fast, and gives the digits that MLIR's runner prints.
        let inline = x.ty.lane == Lane::Float && (x.ty.lanes.is_some() || !self.by_user());
        let math = inline.then(|| Math::new(b, self.environment.target, x.ty));
        match (op, math) {
            (AddF, _) => arithmetic("fadd"),
            // Never fused: softmax needs `x * scale - max` to be zero for the greatest `x`, and not
            // the rounding error of the product, whose exponential may overflow.
            (SubF, _) => b.fsub(x, operands[1]),
            (MulF, _) => arithmetic("fmul"),
            // The sign of a zero divisor is the sign of an infinity, so `nsz` would be too much.
            (DivF, _) => b.fdiv(x, operands[1]),
            (NegF, _) => b.value(x.ty, format_args!("fneg {x}")),
            (MaximumF | MinimumF | MaxNumF | MinNumF, _) => self.extremum(op, fp, x, operands[1]),
            (ClampF, _) => {
                let capped = self.extremum(MinimumF, fp, x, operands[2]);
                self.extremum(MaximumF, fp, capped, operands[1])
            }
            (Fma, _) => b.intrinsic(if fp == FpMode::Strict { "fma" } else { "fmuladd" }, operands),
            (AbsF, _) => b.intrinsic("fabs", operands),
            (CopySign | Ceil | Floor | Round | RoundEven | Trunc | Sqrt, _) => {
                b.intrinsic(op.name().trim_start_matches("math."), operands)
            }
            (Rsqrt, _) => b.fdiv(x.ty.float(1), b.intrinsic("sqrt", operands)),
            (FPowI, _) => self.power(x, operands[1]),
            (Exp, Some(math)) => math.exp(x),
            (Exp2, Some(math)) => math.exp2(x),
            (Log, Some(math)) => math.log(x),
            (Tanh, Some(math)) => math.tanh(x),
            (Erf, Some(math)) => math.erf(x),
            (RemF, _) => self.libm(op, "fmod", operands),
            (PowF, _) => self.libm(op, "pow", operands),
            _ => self.libm(op, op.name().trim_start_matches("math."), operands),
        }
    }

    fn extremum(&self, op: Plain, fp: FpMode, left: Operand, right: Operand) -> Operand {
        let b = &self.b;
        let greatest = matches!(op, Plain::MaximumF | Plain::MaxNumF);
        let skips_nan = matches!(op, Plain::MaxNumF | Plain::MinNumF);
        // Exact about zeros, which takes NEON one instruction and x86 half a dozen.
        if fp == FpMode::Strict || self.by_user() || self.environment.target.has_feature("neon") {
            let or = |value, other| match skips_nan {
                true => b.select(b.is_nan(value), other, value),
                false => value,
            };
            let name = if greatest { "maximum" } else { "minimum" };
            return b.intrinsic(name, &[or(left, right), or(right, left)]);
        }
        // x86's own instruction gives its second operand if either is a NaN. One more test puts
        // that right, and folds away when it is of a constant.
        let (tested, other) = if left.is_register() { (right, left) } else { (left, right) };
        let (first, second) = if skips_nan { (other, tested) } else { (tested, other) };
        let wins = b.fcmp(if greatest { "ogt" } else { "olt" }, first, second);
        b.select(b.is_nan(tested), first, b.select(wins, first, second))
    }

    fn power(&self, base: Operand, exponent: Operand) -> Operand {
        let b = &self.b;
        let Some(exponent) = exponent.as_int().filter(|it| it.unsigned_abs() <= MAX_EXPANDED_POWER)
        else {
            // The sign comes from the integer, whose last bit a `double` may have no room for.
            let sign = b.select(b.cast("trunc", exponent, Lane::Int(1)), base, base.ty.float(1));
            let wide = [("fpext", b.intrinsic("fabs", &[base])), ("sitofp", exponent)];
            let wide = wide.map(|(cast, value)| b.cast(cast, value, Lane::Double));
            let size = b.cast("fptrunc", self.libm(Plain::FPowI, "pow", &wide), base.ty.lane);
            return b.intrinsic("copysign", &[size, sign]);
        };
        let (one, count) = (base.ty.float(1), exponent.unsigned_abs());
        let Some(top) = count.checked_ilog2() else { return one };
        // Inverting first keeps a result that is subnormal from overflowing on the way.
        let base = if exponent < 0 { b.fdiv(one, base) } else { base };
        (0..top).rev().fold(base, |power, bit| {
            let square = b.fmul(power, power);
            if count >> bit & 1 == 1 { b.fmul(square, base) } else { square }
        })
    }

    /// Calls the C function `name`, in its variant for the lanes' type, on each lane.
    fn libm(&self, op: Plain, name: &str, operands: &[Operand]) -> Operand {
        let (b, ty) = (&self.b, operands[0].ty);
        if ty.lanes.is_some() || !self.by_user() {
            self.fallbacks
                .borrow_mut()
                .insert(format!("`{}` calls the C library for each element", op.name()));
        }
        let name = if ty.lane == Lane::Float { format!("{name}f") } else { name.to_owned() };
        let call = |arguments: &[Operand]| b.call(Ty::scalar(ty.lane), &name, arguments);
        let Some(lanes) = ty.lanes else { return call(operands) };
        if ty.scalable || lanes > MAX_UNROLLED_CALLS {
            let spills: Vec<_> = operands.iter().map(|&row| Spill::of(b, &[row])).collect();
            b.each(b.lane_count(ty), |at| {
                let arguments: Vec<_> = spills.iter().map(|spill| spill.lane(b, at)).collect();
                spills[0].set_lane(b, at, call(&arguments));
            });
            return spills[0].row(b, Ty::I64.zero());
        }
        let results = (0..lanes).map(|at| {
            let lane = |&vector| b.extract(vector, Ty::I64.int(at.into()));
            call(&operands.iter().map(lane).collect::<Vec<_>>())
        });
        b.vector(ty, &results.collect::<Vec<_>>())
    }
}
