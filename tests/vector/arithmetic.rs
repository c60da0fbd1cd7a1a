//! Steps that apply an `arith` or a `math` op lane by lane.

use crate::generator::{Generator, Step};
use crate::types::Element::{self, BF16, F16, Index, Int};
use crate::types::{BOOL, Type};

pub(crate) const STEPS: &[Step] = &[
    (on_integers, 4),
    (on_floats, 4),
    (compare, 2),
    (convert, 3),
    (extended, 1),
    (approximate, 3),
];

const SEVERAL_ROWS: &str = "has no lowering for this `math` or extended op on several rows";

/// LLVM does not fuse in these types, or does so in `f32` and rounds again.
pub(crate) const UNFUSED: &str = "rounds a fused multiply-add twice in 16 bits";

/// For `f16`, LLVM can give `+0.0` as the minimum of the two zeros, against `minimumf`'s definition.
pub(crate) fn exclude_extremes(g: &Generator, name: &str, element: Element) {
    g.exclude(
        name.ends_with("mumf") && element == F16,
        "loses the sign of a zero in the `minimumf` and `maximumf` of `f16`",
    );
}

fn any_rank(g: &Generator, element: Element) -> Type {
    if g.one_in(8) { Type::scalar(element) } else { g.ty(0..=3, element) }
}

fn on_integers(g: &Generator) {
    let op = g.word(
        "arith.addi arith.subi arith.muli arith.andi arith.ori arith.xori arith.minsi arith.minui
         arith.maxsi arith.maxui arith.shli arith.shrsi arith.shrui arith.divsi arith.divui
         arith.remsi arith.remui arith.ceildivsi arith.ceildivui arith.floordivsi
         math.absi math.ctlz math.cttz math.ctpop math.ipowi",
    );
    // In one bit, the only divisor is -1, and dividing by that can overflow.
    let divides = op.contains("div") || op.contains("rem") || op == "math.ipowi";
    let ty = &any_rank(g, g.element(|it| !(it.is_float() || (divides && it == BOOL))));
    let a = g.value(ty);
    let b = match op {
        "math.ipowi" => {
            g.exclude(ty.element == Index, "has no lowering for a power of an index");
            g.drawn(ty, || g.int(0..=9) as f64)
        }
        _ if op.starts_with("math.") => {
            g.exclude(op != "math.ctpop" && ty.rank() > 1, SEVERAL_ROWS);
            return g.show(&g.apply(op, &[&a]));
        }
        _ if op.contains(".sh") => {
            g.drawn(ty, || g.int(0..=i64::from(ty.element.bits()) - 1) as f64)
        }
        _ if divides => g.drawn(ty, || g.pick(&[1., 2., 3., 7., 100., -2., -5., -128.])),
        _ => g.value(ty),
    };
    g.show(&g.apply(op, &[&a, &b]));
}

fn on_floats(g: &Generator) {
    let ty = &any_rank(g, g.element(Element::is_float));
    let a = g.value(ty);
    g.show(&match g.size(0..=19) {
        0..=6 => {
            let op = "arith.negf math.absf math.ceil math.floor math.round math.roundeven math.trunc math.sqrt";
            g.apply(g.word(op), &[&a])
        }
        7..=13 => {
            let op = "arith.addf arith.subf arith.mulf arith.divf arith.remf arith.minimumf arith.maximumf math.copysign";
            let op = g.word(op);
            exclude_extremes(g, op, ty.element);
            g.apply(op, &[&a, &g.settled(&g.value(ty))])
        }
        14 | 15 => g.unsigned_zeros(&g.apply(g.word("arith.minnumf arith.maxnumf"), &[&a, &g.value(ty)])),
        16 => {
            let [low, high] = [-1, 1].map(|sign| g.drawn(ty, || (sign * g.int(1..=5)) as f64));
            g.exclude(true, "expands `clampf` with its bounds the wrong way round");
            g.op(ty, format!("math.clampf {a} to [{low}, {high}] : {ty}"))
        }
        _ => {
            let op = if ty.is_vector && !g.one_in(4) { "vector.fma" } else { "math.fma" };
            g.exclude(ty.element.bits() == 16, UNFUSED);
            g.apply(op, &[&a, &g.value(ty), &g.value(ty)])
        }
    });
}

fn compare(g: &Generator) {
    let ty = &any_rank(g, g.element(|_| true));
    let (a, b, flags) = (g.value(ty), g.value(ty), ty.of(BOOL));
    let test = match ty.element.is_float() {
        true if g.one_in(3) => {
            g.exclude(ty.rank() > 1, SEVERAL_ROWS);
            let op = g.word("math.isnan math.isinf math.isfinite math.isnormal");
            g.exclude(
                op.ends_with("normal") || op.ends_with("inf"),
                "has no lowering for `isinf` or `isnormal`",
            );
            format!("{op} {a}")
        }
        true => {
            let predicates = "false oeq ogt oge olt ole one ord ueq ugt uge ult ule une uno true";
            format!("arith.cmpf {}, {a}, {b}", g.word(predicates))
        }
        false => {
            format!("arith.cmpi {}, {a}, {b}", g.word("eq ne slt sle sgt sge ult ule ugt uge"))
        }
    };
    let mut condition = g.op(&flags, format!("{test} : {ty}"));
    g.show(&condition);
    if g.one_in(4) {
        condition = g.value(&Type::scalar(BOOL));
    }
    g.show(&g.op(ty, format!("arith.select {condition}, {a}, {b} : {}, {ty}", condition.ty)));
}

fn convert(g: &Generator) {
    let from = g.element(|_| true);
    let is_possible = |to: Element| match (from, to) {
        (Index, other) | (other, Index) => matches!(other, Int(_)),
        _ => from != to,
    };
    let (ty, to) = (any_rank(g, from), g.element(is_possible));
    let op = match (from.is_float(), to.is_float()) {
        _ if from == Index || to == Index => g.word("index_cast index_castui"),
        (a, b) if from.bits() == to.bits() && (a == b || g.one_in(2)) => "bitcast",
        (true, true) if from.bits() < to.bits() => "extf",
        (true, true) => "truncf",
        (false, false) if from.bits() < to.bits() => g.word("extsi extui"),
        (false, false) => "trunci",
        (true, false) => g.word("fptosi fptoui"),
        (false, true) => g.word("sitofp uitofp"),
    };
    // A float outside the range of the integer gives poison.
    let limit = 2f64.powi(to.bits() as i32 - 2).min(if from == F16 { 6e4 } else { f64::MAX });
    let source = match op {
        "fptosi" => g.drawn(&ty, || limit * g.int(-999..=999) as f64 / 1000.0),
        "fptoui" => g.drawn(&ty, || {
            (3.0 * limit).min(if from == F16 { limit } else { f64::MAX }) * g.int(0..=999) as f64
                / 1000.0
        }),
        _ => g.settled(&g.value(&ty)),
    };
    g.show(&g.cast(&format!("arith.{op}"), &source, &ty.of(to)));
}

fn extended(g: &Generator) {
    let ty = any_rank(g, g.element(|it| matches!(it, Int(_))));
    let operands = format!("{}, {} : {ty}", g.value(&ty), g.value(&ty));
    g.exclude(ty.rank() > 1, SEVERAL_ROWS);
    let results = match g.word("arith.addui_extended arith.mulsi_extended arith.mului_extended") {
        op @ "arith.addui_extended" => {
            g.exclude(ty.is_vector && ty.rank() == 0, "has no lowering for a carry without axes");
            g.ops(&[ty.clone(), ty.of(BOOL)], format!("{op} {operands}, {}", ty.of(BOOL)))
        }
        op => g.ops(&[ty.clone(), ty], format!("{op} {operands}")),
    };
    results.iter().for_each(|result| g.show(result));
}

/// Functions whose last bits differ between libraries. A line that opens with `~` and a relative
/// tolerance is compared as numbers: six printed digits, or two units in the last place.
fn approximate(g: &Generator) {
    let ty = &any_rank(g, g.element(Element::is_float));
    let edges = [0.0, -0.0, 1.0, -1.0, f64::INFINITY, f64::NEG_INFINITY, f64::NAN];
    let argument = || {
        g.drawn(ty, || if g.one_in(6) { g.pick(&edges) } else { g.int(-200..=400) as f64 / 101.0 })
    };
    let result = match g.word(
        "rsqrt cbrt exp exp2 expm1 log log2 log10 log1p erf erfc sin cos tan asin acos atan sinh cosh
         tanh asinh acosh atanh atan2 powf fpowi sincos",
    ) {
        "sincos" => {
g.exclude(ty.rank() > 1, SEVERAL_ROWS);
g.pick(&g.ops(&[ty.clone(), ty.clone()], format!("math.sincos {} : {ty}", argument())))
}
        "fpowi" => {
            let (base, power) = (argument(), g.drawn(&ty.of(Int(32)), || g.int(-2..=2) as f64));
            g.op(ty, format!("math.fpowi {base}, {power} : {ty}, {}", power.ty))
        }
        "expm1" => {
g.exclude(ty.element != Element::F64, "loses the digits of `expm1` to a subtraction");
g.apply("math.expm1", &[&argument()])
}
op @ ("atan2" | "powf") => g.apply(&format!("math.{op}"), &[&argument(), &argument()]),
        op => g.apply(&format!("math.{op}"), &[&argument()]),
    };
    let tolerance = match ty.element {
        BF16 => 1.0 / 64.0,
        F16 => 1.0 / 512.0,
        _ => 1.1e-5,
    };
    g.line(format!("vector.print str \"~{tolerance} \""));
    g.print(&g.settled(&result));
}
