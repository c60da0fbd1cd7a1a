//! `exp`, `exp2`, `log`, `tanh` and `erf` on `float` lanes, without branches or tables.
//!
//! Each set of coefficients minimizes the greatest relative error on its interval. They come from
//! Lawson's reweighted least squares on 1,500 Chebyshev nodes, rounding one coefficient at a time
//! to `f32`, lowest first, and fitting the others again. All are listed from the constant term up.

use std::f32::consts::{FRAC_1_SQRT_2, LN_2, LOG2_E};

use crate::llvm::Target;
use crate::llvm::text::{Builder, Lane, Operand, Ty};

/// `exp(r)` for `|r| <= ln(2) / 2`, within 9.3e-8.
const EXP: [f32; 6] = [1.0, 0.9999997, 0.49999148, 0.16667649, 0.041898247, 0.0082896855];

/// `exp2(r)` for `|r| <= 1 / 2`, within 9.4e-8.
#[expect(clippy::approx_constant, reason = "the fit moves this term off ln(2)")]
const EXP2: [f32; 6] = [1.0, 0.693147, 0.24022247, 0.055507112, 0.009671294, 0.0013269406];

/// `expm1(-2 r) / r` for `|r| <= ln(2) / 4`, within 1.4e-8.
const EXPM1: [f32; 6] = [-2.0, 1.9999999, -1.3333237, 0.66667897, -0.2677207, 0.08877245];

/// `(log(1 + f) - f) / f²` for `1 + f` between `sqrt(1/2)` and `sqrt(2)`: the log within 3.1e-8.
const LOG: [f32; 8] = [
    -0.4999999,
    0.33333948,
    -0.25001782,
    0.19962151,
    -0.16570109,
    0.14916925,
    -0.1430936,
    0.087394305,
];

/// `erf(x) / x` as a ratio of polynomials in `x²`, for `|x|` up to [`ERF_LIMIT`], within 6e-8.
#[expect(clippy::approx_constant, reason = "the fit moves this term off 2 / sqrt(pi)")]
const ERF_ABOVE: [f32; 6] =
    [1.1283791, 0.20612936, 0.0545968, 0.004371221, 0.00028666045, 1.7778526e-6];
const ERF_BELOW: [f32; 6] = [1.0, 0.5160091, 0.1203964, 0.016198503, 0.001286856, 3.535475e-5];

/// From here on `erf` rounds to 1.
const ERF_LIMIT: f32 = 3.92;

/// From a little before here `tanh` rounds to 1.
const TANH_LIMIT: f32 = 10.0;

/// `ln(2)` in two parts. The first is so short that its product with an exponent is exact.
const LN_2_HIGH: f32 = 355.0 / 512.0;
const LN_2_LOW: f32 = (std::f64::consts::LN_2 - LN_2_HIGH as f64) as f32;

/// Adding this rounds a small number to an integer, and leaves that in the low bits of the sum.
const ROUNDER: f32 = (3 << 22) as f32;

const SCALEF_LANES: u32 = 16;

const FRACTION_BITS: i64 = 23;
const BIAS: f32 = 127.0;

/// The powers of two that round to zero and to infinity.
const UNDERFLOW: f32 = -151.0;
const OVERFLOW: f32 = 128.25;

/// Appends the functions for operands of one type.
#[derive(Clone, Copy)]
pub(super) struct Math<'a> {
    b: &'a Builder,
    ty: Ty,
    /// Whether AVX-512's `vscalefps` takes this type, whole or in halves.
    has_scalef: bool,
}

impl<'a> Math<'a> {
    pub(super) fn new(b: &'a Builder, target: &Target, ty: Ty) -> Self {
        let fills_registers = ty.count() >= SCALEF_LANES && ty.count().is_power_of_two();
        Self { b, ty, has_scalef: fills_registers && target.has_feature("avx512f") }
    }

    /// `exp(x) = 2^n exp(r)`, where `r = x - n ln(2)`.
    pub(super) fn exp(self, x: Operand) -> Operand {
        self.exponential(x, LOG2_E, |x, n| {
            let r = self.fma(n, self.float(-LN_2_HIGH), x);
            self.polynomial(&EXP, self.fma(n, self.float(-LN_2_LOW), r))
        })
    }

    pub(super) fn exp2(self, x: Operand) -> Operand {
        self.exponential(x, 1.0, |x, n| self.polynomial(&EXP2, self.b.fsub(x, n)))
    }

    /// `2^(x log2_base)`, as `2^n fraction(x, n)` for the integer `n` nearest to that exponent.
    ///
    /// An `x` far below the range, as a masked attention score is, gives zero without an underflow,
    /// for which Intel's cores would take a microcode assist of over a hundred cycles.
    fn exponential(
        self,
        x: Operand,
        log2_base: f32,
        fraction: impl FnOnce(Operand, Operand) -> Operand,
    ) -> Operand {
        let b = self.b;
        let (least, log2_base, greatest) =
            (UNDERFLOW / log2_base, self.float(log2_base), OVERFLOW / log2_base);
        let x = self.at_most(x, greatest);
        if self.has_scalef {
            let n = b.fsub(self.fma(x, log2_base, self.float(ROUNDER)), self.float(ROUNDER));
            return self.scalef([fraction(x, n), n, b.fcmp("ugt", x, self.float(least))]);
        }
        // No float spans every `2^n`, so a factor that depends on the sign is split off. At the
        // least `n`, what remains has a biased exponent of 0 and so is zero.
        let x = b.select(b.fcmp("olt", x, self.float(least)), self.float(least), x);
        let is_negative = b.icmp("slt", b.bits(x), self.int(0));
        let by_sign = |of: fn(f32) -> f32| {
            b.select(is_negative, self.float(of(UNDERFLOW + BIAS)), self.float(of(1.0)))
        };
        let rounder = by_sign(|split| ROUNDER + BIAS - split);
        let rounded = self.fma(x, log2_base, rounder);
        let scaled = b.fmul(fraction(x, b.fsub(rounded, rounder)), self.power_of_two(rounded));
        b.fmul(scaled, by_sign(f32::exp2))
    }

    /// `x 2^n` in the lanes of `mask`, and zero in the others.
    fn scalef(self, operands @ [x, n, mask]: [Operand; 3]) -> Operand {
        const CURRENT_ROUNDING: i64 = 4;
        let (b, lanes) = (self.b, i64::from(x.ty.count()));
        if x.ty.count() > SCALEF_LANES {
            let [low, high] = [0..lanes / 2, lanes / 2..lanes].map(|half| {
                self.scalef(operands.map(|whole| b.shuffle(whole, whole, half.clone())))
            });
            return b.shuffle(low, high, 0..lanes);
        }
        let mask = b.bitcast(mask, Ty::scalar(Lane::Int(16)));
        let arguments = [x, n, x.ty.zero(), mask, Ty::I32.int(CURRENT_ROUNDING)];
        b.call(x.ty, "llvm.x86.avx512.mask.scalef.ps.512", &arguments)
    }

    /// `tanh(|x|) = -e / (2 + e)`, where `e = expm1(-2 |x|)` keeps its precision near zero.
    pub(super) fn tanh(self, x: Operand) -> Operand {
        let b = self.b;
        let size = self.at_most(b.intrinsic("fabs", &[x]), TANH_LIMIT);
        let rounder = self.float(ROUNDER + BIAS);
        let rounded = self.fma(size, self.float(-2.0 * LOG2_E), rounder);
        let r = self.fma(b.fsub(rounded, rounder), self.float(LN_2 / 2.0), size);
        let scale = self.power_of_two(rounded);
        let (slope, offset) = (self.polynomial(&EXPM1, r), b.fsub(scale, self.float(1.0)));
        let e = self.fma(b.fmul(r, scale), slope, offset);
        b.intrinsic("copysign", &[b.fdiv(e, b.fadd(e, self.float(2.0))), x])
    }

    pub(super) fn erf(self, x: Operand) -> Operand {
        let b = self.b;
        let (size, square) = (b.intrinsic("fabs", &[x]), b.fmul(x, x));
        let above = b.fmul(size, self.polynomial(&ERF_ABOVE, square));
        let ratio = self.at_most(b.fdiv(above, self.polynomial(&ERF_BELOW, square)), 1.0);
        let saturated = b.fcmp("oge", size, self.float(ERF_LIMIT));
        b.intrinsic("copysign", &[b.select(saturated, self.float(1.0), ratio), x])
    }

    /// `log(x) = n ln(2) + log(1 + f)`, where `1 + f = x / 2^n` is as near to 1 as it can be.
    pub(super) fn log(self, x: Operand) -> Operand {
        let b = self.b;
        let compare = |predicate, bound| b.fcmp(predicate, x, self.float(bound));
        let is_subnormal = compare("olt", f32::MIN_POSITIVE);
        let normal = b.select(is_subnormal, b.fmul(x, self.float((1 << FRACTION_BITS) as f32)), x);
        let (bits, shift) = (b.bits(normal), self.int(FRACTION_BITS));
        let n = b.ashr(b.sub(bits, b.bits(self.float(FRAC_1_SQRT_2))), shift);
        let f = b.fsub(b.bitcast(b.sub(bits, b.shl(n, shift)), self.ty), self.float(1.0));
        let n = b.cast("sitofp", b.select(is_subnormal, b.sub(n, shift), n), Lane::Float);

        let near_one = self.fma(b.fmul(f, f), self.polynomial(&LOG, f), f);
        let log = self.fma(n, self.float(LN_2), near_one);
        let log = b.select(compare("olt", f32::INFINITY), log, x);
        let outside =
            b.select(compare("oeq", 0.0), self.float(-f32::INFINITY), self.float(f32::NAN));
        b.select(compare("ole", 0.0), outside, log)
    }

    fn float(self, value: f32) -> Operand {
        self.ty.float(value)
    }

    fn int(self, value: i64) -> Operand {
        self.ty.with(Lane::Int(32)).int(value)
    }

    /// `x y + z`, fused where the CPU can.
    fn fma(self, x: Operand, y: Operand, z: Operand) -> Operand {
        self.b.intrinsic("fmuladd", &[x, y, z])
    }

    /// Keeps a NaN, and is one instruction on x86.
    fn at_most(self, x: Operand, limit: f32) -> Operand {
        self.b.select(self.b.fcmp("ogt", x, self.float(limit)), self.float(limit), x)
    }

    /// The power of two whose biased exponent is in the low bits of a sum with [`ROUNDER`].
    fn power_of_two(self, rounded: Operand) -> Operand {
        self.b.bitcast(self.b.shl(self.b.bits(rounded), self.int(FRACTION_BITS)), self.ty)
    }

    fn polynomial(self, coefficients: &[f32], x: Operand) -> Operand {
        let terms = coefficients.iter().rev().map(|&coefficient| self.float(coefficient));
        terms.reduce(|sum, term| self.fma(sum, x, term)).unwrap_or(self.ty.zero())
    }
}
