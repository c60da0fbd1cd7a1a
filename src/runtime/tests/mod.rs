//! Programs run through the lowering, LLVM and the runtime together.

mod calls;
mod elementwise;
mod fixtures;
mod math;
mod standalone;
mod table;

use crate::ir::ElementType::{self, Int};
use crate::ir::{Builder, Cast, Function, Module, Op, Scalar, ScalarOp, Type, Value};
use crate::llvm::Target;
use crate::mlir::{self, Source};

/// The folder of the fixtures.
const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/lower");

pub(super) fn parse(text: &str) -> (Source, Module) {
    let source = Source::new("test.mlir", text.into()).unwrap();
    let module = mlir::parse(&source).unwrap_or_else(|error| panic!("{error}"));
    (source, module)
}

/// This machine, and those lesser ones that it can stand in for.
fn targets() -> Vec<Target> {
    let lesser = ["x86-64-v3", "x86-64"].into_iter().flat_map(|cpu| Target::new(None, Some(cpu)));
    let lesser = lesser.filter(|target| target.check_runs_here().is_ok());
    [Target::host().unwrap()].into_iter().chain(lesser).collect()
}

/// A function that applies `op` to arrays of `operands`, `lanes` at a time or else as scalars.
fn kernel(name: &str, op: ScalarOp, operands: &[ElementType], lanes: Option<u64>) -> Op {
    let stored = |element| if element == Int(1) { Int(8) } else { element };
    let array = |element| Type::memref([None], stored(element));
    let (load, store) = match lanes {
        Some(_) => ("vector.load", "vector.store"),
        None => ("memref.load", "memref.store"),
    };
    let inputs: Vec<_> = operands.iter().map(|&element| Value::new(array(element))).collect();
    let result = op.result(operands).unwrap();
    let mut outer = Builder::default();
    let [zero, step] = [0, lanes.unwrap_or(1)].map(|n| outer.constant(Scalar::index(n as i64)));
    let size = outer.value(Op::new("memref.dim", [inputs[0].clone(), zero.clone()], [Type::INDEX]));
    let output = outer.value(Op::segmented(
        "memref.alloc",
        &[std::slice::from_ref(&size), &[]],
        [array(result)],
    ));

    let (mut body, at) = (Builder::default(), Value::new(Type::INDEX));
    let mut values = Vec::new();
    for (input, &element) in inputs.iter().zip(operands) {
        let ty = lanes.map_or(stored(element).into(), |n| Type::vector([n], stored(element)));
        let value = body.value(Op::new(load, [input.clone(), at.clone()], [ty]));
        values.push(match element {
            Int(1) => body.apply(ScalarOp::Cast(Cast::TruncI, element), &[value]),
            _ => value,
        });
    }
    let mut value = body.apply(op, &values);
    if result == Int(1) {
        value = body.apply(ScalarOp::Cast(Cast::ExtUI, Int(8)), &[value]);
    }
    body.push(Op::new(store, [value, output.clone(), at.clone()], []));
    body.push(Op::new("scf.yield", [], []));
    outer.push(Op::new("scf.for", [zero, size, step], []).with_body(body.finish(vec![at])));
    outer.push(Op::new("func.return", [output], []));
    Function::build(name, true, outer.finish(inputs))
}
