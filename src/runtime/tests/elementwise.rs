//! Every scalar op on every type, against the interpreter.

use itertools::Itertools;

use super::{kernel, targets};
use crate::interp;
use crate::ir::ElementType::{self, BF16, F16, F32, F64, Index, Int};
use crate::ir::{
    Cast, FloatPredicate, FpMode, IntPredicate, Module, Plain, Scalar, ScalarOp, Tensor,
};
use crate::llvm::Target;
use crate::runtime::{Executable, Setup};

const TYPES: [ElementType; 10] =
    [Int(1), Int(8), Int(16), Int(32), Int(64), Index, F16, BF16, F32, F64];

/// Each op, with each list of types that it takes.
fn cases() -> Vec<(ScalarOp, Vec<ElementType>)> {
    let plain = Plain::ALL.iter().map(|&op| op.into());
    let integer = IntPredicate::ALL.iter().map(|&predicate| ScalarOp::CmpI(predicate));
    let float = FloatPredicate::ALL.iter().map(|&predicate| ScalarOp::CmpF(predicate));
    let casts = Cast::ALL.iter().flat_map(|&cast| TYPES.map(|to| ScalarOp::Cast(cast, to)));
    let lists = |ty| [vec![ty], vec![ty; 2], vec![ty; 3], vec![Int(1), ty, ty], vec![ty, Int(32)]];
    (plain.chain(integer).chain(float).chain(casts))
        .cartesian_product(TYPES.into_iter().flat_map(lists).unique().collect_vec())
        .filter(|(op, operands)| op.result(operands).is_some())
        .collect()
}

/// Values at which some op or some conversion changes its behavior.
fn edges(element: ElementType) -> Vec<Scalar> {
    if !element.is_float() {
        let (width, least) = (i64::from(element.bits()), i64::MIN >> (64 - element.bits()));
        let above_a_tie = (1 << 60) + (1 << 52) + 1;
        let values = [0, 1, -1, 2, -2, 7, -7, width - 1, width, least, !least, above_a_tie];
        return values.map(|value| Scalar::int(element, value)).into();
    }
    let powers = [-149, -126, -25, -24, -14, 7, 8, 31, 32, 63, 64].map(|n| 2_f64.powi(n));
    let above_a_tie = 1.0 + 2_f64.powi(-11) + 2_f64.powi(-40);
    let others = [0.0, 0.5, 1.0, 2.5, 65519.0, 65520.0, above_a_tie, f64::INFINITY, f64::NAN];
    let sizes = powers.into_iter().chain(others);
    sizes.flat_map(|size| [size, -size]).map(|value| Scalar::float(element, value)).collect()
}

/// Rows of operands, each with its result: edges against edges, and then random ones.
fn rows(op: ScalarOp, operands: &[ElementType]) -> Vec<(Vec<Scalar>, Scalar)> {
    let mut rng = fastrand::Rng::with_seed(1);
    let mut random = |&element: &ElementType| match rng.bool() {
        true => Scalar::from_bits(element, rng.u64(..)),
        false => Scalar::float(element, rng.f64() * 20.0 - 10.0),
    };
    let pairs = operands.iter().take(2).map(|&element| edges(element)).multi_cartesian_product();
    let mut rows: Vec<Vec<_>> = pairs.collect();
    rows.resize(rows.len() + 200, Vec::new());
    rows.iter_mut().for_each(|row| row.extend(operands[row.len()..].iter().map(&mut random)));
    let rows = rows.into_iter().filter_map(|row| interp::apply(op, &row).ok().map(|it| (row, it)));
    let mut rows = rows.collect_vec();
    rows.truncate(rows.len() / 16 * 16);
    rows
}

/// How many representable numbers lie between the results of the interpreter and of compiled code.
fn tolerance(op: ScalarOp, element: ElementType) -> u64 {
    use Plain::*;
    match op {
        ScalarOp::Plain(op) if (Rsqrt..=Atanh).contains(&op) && element.bits() == 16 => 1,
        ScalarOp::Plain(op) if (Rsqrt..=Atanh).contains(&op) => 8,
        _ => 0,
    }
}

fn check(target: &Target, fp: FpMode, lanes: Option<u64>) {
    let cases = cases();
    let kernels = cases.iter().enumerate();
    let ops = kernels.map(|(at, (op, types))| kernel(&at.to_string(), *op, types, lanes)).collect();
    let executable =
        Executable::load(&Module { ops, ..Module::default() }, &Setup::new(target, fp, 1)).unwrap();
    let mut mismatches = Vec::new();
    for (at, (op, types)) in cases.iter().enumerate() {
        let rows = rows(*op, types);
        let column =
            |(at, &ty)| Tensor::generate(ty, &[rows.len()], |row| rows[row].0[at]).unwrap();
        let inputs = types.iter().enumerate().map(column).collect_vec();
        let output = executable.call(&at.to_string(), &inputs).unwrap().remove(0);
        mismatches.extend(rows.iter().enumerate().find_map(|(at, (row, expected))| {
            let (found, element) = (output.get(at), expected.element());
            let both = |test: fn(f64) -> bool| test(found.to_f64()) && test(expected.to_f64());
            let agree = found.bits().abs_diff(expected.bits()) <= tolerance(*op, element)
                || both(f64::is_nan)
                || (fp != FpMode::Strict && both(|value| value == 0.0));
            let row = row.iter().format(", ");
            (!agree).then(|| format!("{op:?} {types:?} ({row}) is {found}, not {expected}"))
        }));
    }
    assert!(mismatches.is_empty(), "{}", mismatches.join("\n"));
}

#[test]
fn scalars_agree_with_the_interpreter() {
    check(&targets()[0], FpMode::Strict, None);
}

#[test]
fn vectors_agree_with_the_interpreter() {
    let target = &targets()[0];
    // Without the instruction, a relaxed `fma` rounds twice.
    let fuses = target.has_feature("fma") || target.has_feature("neon");
    check(target, if fuses { FpMode::Relaxed } else { FpMode::Strict }, Some(16));
}

#[test]
fn vectors_agree_with_the_interpreter_on_the_least_cpu() {
    check(&targets().pop().unwrap(), FpMode::Strict, Some(2));
}
