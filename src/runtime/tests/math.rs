//! The accuracy of the functions that are expanded inline.

use super::{kernel, targets};
use crate::ir::{ElementType, FpMode, Module, Plain, Tensor};
use crate::runtime::{Executable, Setup};

/// Random bit patterns, which span every exponent, and random numbers from the ranges that matter.
fn arguments() -> Vec<f32> {
    let edges = [0.0, 1e-45, f32::MIN_POSITIVE, 1.0, 3.92, 9.0, 10.0, 88.72283, 88.72284, 103.97];
    let edges = edges.into_iter().chain([127.99999, 128.0, 149.5, 150.0, f32::MAX, f32::INFINITY]);
    let mut arguments: Vec<_> = edges.flat_map(|size| [size, -size]).collect();
    let mut rng = fastrand::Rng::with_seed(2);
    for _ in 0..1 << 14 {
        arguments.push(f32::from_bits(rng.u32(..)));
        arguments.extend([2.0, 10.0, 160.0].map(|size| size * (2.0 * rng.f32() - 1.0)));
    }
    arguments
}

/// The error in units of the last place. It is infinite if a NaN, an infinity or a sign is wrong.
fn error(found: f64, exact: f64) -> f64 {
    let rounded = exact as f32;
    if rounded.is_nan() || found.is_nan() {
        return if rounded.is_nan() == found.is_nan() { 0.0 } else { f64::INFINITY };
    }
    if rounded.is_infinite() || found.is_sign_negative() != exact.is_sign_negative() {
        return if f64::from(rounded).total_cmp(&found).is_eq() { 0.0 } else { f64::INFINITY };
    }
    let size = rounded.abs().min(f32::MAX.next_down());
    (found - exact).abs() / f64::from(size.next_up() - size)
}

fn check(op: Plain, exact: fn(f64) -> f64, bound: f64) {
    let arguments = arguments();
    let input = [Tensor::from_f32(&[arguments.len()], &arguments).unwrap()];
    let ops = vec![kernel("f", op.into(), &[ElementType::F32], Some(16))];
    let module = Module { ops, ..Module::default() };
    for target in targets() {
        let executable =
            Executable::load(&module, &Setup::new(&target, FpMode::Relaxed, 1)).unwrap();
        assert!(executable.fallbacks().is_empty());
        let results = executable.call("f", &input).unwrap()[0].to_f64();
        let mut worst = 0.0_f64;
        for (&x, found) in arguments.iter().zip(results) {
            let (exact, cpu) = (exact(x.into()), &target.cpu);
            worst = worst.max(error(found, exact));
            assert!(
                error(found, exact) <= bound,
                "{op:?}({x:e}) on {cpu}: {found:e}, not {exact:e}"
            );
            // GELU relies on the limits being reached, and never passed.
            if matches!(op, Plain::Tanh | Plain::Erf) && !x.is_nan() {
                assert!(found.abs() <= 1.0 && (x.abs() < 10.0 || found.abs() == 1.0));
            }
        }
        println!("{op:?} on {}: {worst:.2} ULP", target.cpu);
    }
}

#[test]
fn exp_is_accurate() {
    check(Plain::Exp, f64::exp, 3.0);
}

#[test]
fn exp2_is_accurate() {
    check(Plain::Exp2, f64::exp2, 3.0);
}

#[test]
fn log_is_accurate() {
    check(Plain::Log, f64::ln, 2.0);
}

#[test]
fn tanh_is_accurate() {
    check(Plain::Tanh, f64::tanh, 4.0);
}

#[test]
fn erf_is_accurate() {
    check(Plain::Erf, libm::erf, 7.0);
}
