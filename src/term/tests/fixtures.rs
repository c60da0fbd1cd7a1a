//! The cases in `tests/roundtrip`, whose README describes their directives.

use std::fs;
use std::path::Path;

use fastrand::Rng;
use itertools::Itertools;

use super::{check_upstream, identical, print_checked, random_tensor, read};
use crate::interp;
use crate::ir::{Function, Module, Scalar, Tensor, Type};
use crate::term::{Body, Step, decode, encode};

/// The terms and the steps of a body and of those inside it, one on each line.
fn describe(body: &Body) -> String {
    let step = |step: &Step| match step {
        Step::Assert { message, implied: true, .. } => format!("implied {message}\n"),
        Step::Assert { message, .. } => format!("assert {message}\n"),
        Step::Bind(_) => "bind\n".to_owned(),
        Step::Op { op, bodies, .. } => {
            format!("keep {}\n{}", op.name, bodies.iter().map(describe).join(""))
        }
    };
    format!("{:?}{}", body.dag, body.steps.iter().map(step).join(""))
}

/// `module` with each function encoded and decoded, and what the encoder made and said.
fn round_trip(module: &Module) -> (Module, String) {
    let (mut result, mut terms) = (module.clone(), String::new());
    for op in result.ops.iter_mut().filter(|op| Function::of(op).is_some()) {
        for block in op.blocks_mut() {
            let encoded = encode(block).unwrap();
            terms += &describe(&encoded.body);
            terms.extend(encoded.opaque_ops.iter().map(|name| format!("opaque {name}\n")));
            terms.extend(encoded.warnings.iter().map(|warning| format!("warning {warning}\n")));
            *block = decode(&encoded.body).unwrap();
        }
    }
    (result, terms)
}

/// Arguments whose dynamic sizes, and `index` scalars, are `sizes` in turn.
fn arguments(types: &[Type], sizes: &[usize]) -> Vec<Tensor> {
    let (mut rng, mut sizes) = (Rng::with_seed(0), sizes.iter().copied().cycle());
    let argument = |ty: &Type| {
        if *ty == Type::INDEX {
            return Tensor::splat(Scalar::index(sizes.next().unwrap() as i64), &[]).unwrap();
        }
        let shape = ty.as_tensor().into_iter().flat_map(|tensor| &tensor.shape);
        let shape = shape.map(|size| size.map(|n| n as usize).or_else(|| sizes.next()).unwrap());
        random_tensor(&mut rng, ty.element().unwrap(), &shape.collect_vec())
    };
    types.iter().map(argument).collect()
}

/// Checks one case, and returns what it decodes to.
fn check(file: &str, text: &str) -> String {
    let original = read(file, text);
    let function = original.functions().next().unwrap();
    let name = format!("{file}: @{}", function.name);
    let (decoded, terms) = round_trip(&original);
    let printed = print_checked(&name, &decoded);
    let context = format!("{name}\n{terms}{printed}");
    let run = |module, sizes: &str| {
        let sizes = sizes.split(' ').map(|size| size.parse().unwrap()).collect_vec();
        interp::call(module, function.name, &arguments(function.inputs, &sizes))
    };

    let directives = text.lines().filter_map(|line| line.strip_prefix("//! ")?.split_once(": "));
    let mut directives = directives.collect_vec();
    if !directives.iter().any(|(key, _)| *key == "sizes") {
        directives.push(("sizes", "3"));
    }
    for (key, value) in directives {
        match key.split_once(' ').unwrap_or((key, "")) {
            ("sizes", _) if value == "none" => {}
            ("sizes", _) => {
                let [a, b] = [&original, &decoded].map(|module| {
                    run(module, value).unwrap_or_else(|error| panic!("{error} in {context}"))
                });
                let equal = a.iter().zip_eq(&b).all(|(a, b)| identical(a, b));
                assert!(equal, "results differ at sizes {value} in {context}");
            }
            ("fails", sizes) => {
                let error = run(&decoded, sizes).expect_err(&context);
                assert!(error.message().contains(value), "{error} in {context}");
            }
            (place @ ("terms" | "prints"), count) => {
                let found = if place == "terms" { &terms } else { &printed }.matches(value).count();
                assert_eq!(found.to_string(), count, "`{value}` in the {place} of {context}");
            }
            _ => panic!("{name}: unknown directive `{key}`"),
        }
    }
    printed
}

#[test]
fn fixtures_keep_their_meaning_and_take_the_expected_form() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/roundtrip");
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).sorted();
    let mut printed = Vec::new();
    for path in paths.filter(|path| path.extension().is_some_and(|it| it == "mlir")) {
        let (file, text) = (path.display().to_string(), fs::read_to_string(&path).unwrap());
        printed.extend(text.split("// -----").map(|case| check(&file, case)));
    }
    assert!(!printed.is_empty());
    check_upstream(&printed);
}

#[test]
fn a_deep_program_overflows_no_stack() {
    const DEPTH: usize = 10_000;
    let mut text =
        "func.func @deep(%x0: tensor<4xf32>, %n0: index) -> tensor<?xf32> {\n".to_owned();
    for (at, next) in (0..DEPTH).zip(1..) {
        text += &format!("%x{next} = math.sin %x{at} : tensor<4xf32>\n");
        text += &format!("%n{next} = arith.muli %n{at}, %n{at} : index\n");
    }
    text += &format!(
        "%y = tensor.extract_slice %x{DEPTH}[0] [%n{DEPTH}] [1] : tensor<4xf32> to tensor<?xf32>
         return %y : tensor<?xf32> }}"
    );
    let (decoded, _) = round_trip(&read("deep", &text));
    assert_eq!(print_checked("deep", &decoded).matches("math.sin").count(), DEPTH);
}
