//! Tests of encoding and decoding, with the interpreter as the judge.

mod fixtures;

use fastrand::Rng;

use crate::ir::{ElementType, Module, Scalar, Tensor, mlir_opt, verify};
use crate::mlir::{Source, parse, print_to_string};

/// Small numbers, whose sums round differently in different orders. Integers are positions 0 to 2.
fn random_tensor(rng: &mut Rng, element: ElementType, shape: &[usize]) -> Tensor {
    let number = |_| match element.is_float() {
        true => Scalar::float(element, rng.f64() * 4.0 - 2.0),
        false => Scalar::int(element, rng.i64(0..3)),
    };
    Tensor::generate(element, shape, number).unwrap()
}

/// Whether the tensors have the same bits, but for the payloads of NaNs.
fn identical(a: &Tensor, b: &Tensor) -> bool {
    let same = |x: Scalar, y: Scalar| x == y || x.to_f64().is_nan() && y.to_f64().is_nan();
    a.ty() == b.ty() && (0..a.len()).all(|at| same(a.get(at), b.get(at)))
}

fn read(name: &str, text: &str) -> Module {
    let source = Source::new(name, text.into()).unwrap();
    let module = parse(&source).unwrap_or_else(|error| panic!("{error}"));
    verify(&module).unwrap_or_else(|error| panic!("{}\n{text}", source.explain(error)));
    module
}

/// The text of a decoded module, checked to be valid.
fn print_checked(name: &str, module: &Module) -> String {
    let text = print_to_string(module);
    verify(module).unwrap_or_else(|error| panic!("{name}: {error}\n{text}"));
    text
}

/// Has `mlir-opt-22` verify each module, if it is installed.
fn check_upstream(modules: &[String]) {
    let flags = ["--split-input-file", "--allow-unregistered-dialect"];
    let Some(output) = mlir_opt(&flags, &modules.join("\n// -----\n")) else {
        return eprintln!("mlir-opt-22 is not installed, so only linsat verified the output");
    };
    assert!(output.succeeded, "{}", output.complaints);
}
