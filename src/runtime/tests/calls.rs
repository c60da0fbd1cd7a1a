//! Loading and calling: what is taken, what is refused and what is kept.

use std::sync::Arc;

use super::parse;
use crate::ir::{Attribute, Bytes, ElementType, Elements, FpMode, Scalar, Tensor};
use crate::llvm::Target;
use crate::runtime::{Executable, Setup};
use crate::{ErrorKind, Result};

fn load(text: &str, fp: FpMode) -> Result<Executable> {
    let (source, module) = parse(text);
    Executable::load(&module, &Setup::new(&Target::host()?, fp, 2))
        .map_err(|error| source.explain(error))
}

const SCALE: &str = "
func.func @scale(%x: memref<?x2xf32>, %by: f32) -> memref<?x2xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %rows = memref.dim %x, %c0 : memref<?x2xf32>
  %y = memref.alloc(%rows) : memref<?x2xf32>
  scf.parallel (%i) = (%c0) to (%rows) step (%c1) {
    %row = vector.load %x[%i, %c0] : memref<?x2xf32>, vector<2xf32>
    %factor = vector.broadcast %by : f32 to vector<2xf32>
    %scaled = arith.mulf %row, %factor : vector<2xf32>
    vector.store %scaled, %y[%i, %c0] : memref<?x2xf32>, vector<2xf32>
    scf.reduce
  }
  return %y : memref<?x2xf32>
}
func.func @same(%x: memref<f32>) -> memref<f32> { return %x : memref<f32> }
func.func @lanes(%x: vector<4xf32>) { return }";

fn filled(shape: &[usize], value: f32) -> Tensor {
    Tensor::splat(Scalar::float(ElementType::F32, value.into()), shape).unwrap()
}

#[test]
fn threads_share_an_executable_and_results_outlive_it() {
    let executable = load(SCALE, FpMode::Relaxed).unwrap();
    let scale = |rows, by| executable.call("scale", &[filled(&[rows, 2], 2.0), filled(&[], by)]);
    std::thread::scope(|scope| {
        for by in [1.0, 2.0, 3.0, 4.0] {
            scope.spawn(move || {
                for rows in 0..100 {
                    assert_eq!(scale(rows, by).unwrap(), [filled(&[rows, 2], 2.0 * by)]);
                }
            });
        }
    });
    let results = scale(3, 5.0).unwrap();
    drop(executable);
    assert_eq!(results, [filled(&[3, 2], 10.0)]);
}

#[test]
fn a_call_that_does_not_fit_is_refused() {
    let executable = load(SCALE, FpMode::Relaxed).unwrap();
    let (number, index) = (filled(&[], 1.0), Tensor::splat(Scalar::index(1), &[]).unwrap());
    let cases = [
        ("absent", vec![], "no public function `@absent`"),
        ("scale", vec![], "takes 2 arguments, not 0"),
        ("scale", vec![filled(&[2], 1.0), number.clone()], "argument 0 of `@scale` must fit"),
        ("scale", vec![filled(&[2, 3], 1.0), number.clone()], "not tensor<2x3xf32>"),
        ("scale", vec![filled(&[3, 2], 1.0), index], "must fit f32, not tensor<index>"),
        ("same", vec![number], "must be a `memref.alloc` of its own"),
        ("lanes", vec![], "`vector<4xf32>` cannot be passed as a tensor"),
    ];
    for (function, arguments, expected) in cases {
        let error = executable.call(function, &arguments).unwrap_err();
        assert!(error.message().contains(expected), "{error}");
    }
}

#[test]
fn what_cannot_be_lowered_is_an_error_at_its_line() {
    let cases = [
        (r#""some.op"() : () -> ()"#, "`some.op` cannot be lowered"),
        ("%t = arith.constant dense<1> : tensor<2xi8>", "the type `tensor<2xi8>`"),
        ("%v = arith.constant dense<1> : vector<999x999xi8>", "may have 1 to 16384 lanes"),
        ("%a = memref.alloc() : memref<4xi8, strided<[2]>>", "with a layout"),
        ("func.call @outside() : () -> ()", "which has no body"),
    ];
    for (op, expected) in cases {
        let text = format!(
            "func.func private @outside()
            func.func @f(%n: index, %m: memref<?xi1>) {{
              {op}
              return
            }}"
        );
        let error = load(&text, FpMode::Relaxed).err().unwrap();
        assert!(error.message().contains(expected), "{error}");
        assert_eq!((error.kind(), error.line_and_column().unwrap().0), (ErrorKind::Unsupported, 3));
    }
}

#[test]
fn an_elided_resource_is_an_error() {
    let text = "memref.global constant @w : memref<2xf32> = dense_resource<__elided__>";
    assert!(load(text, FpMode::Relaxed).err().unwrap().message().contains("elided"));
}

#[test]
fn constants_that_only_the_initializer_reads_are_freed() {
    let (_, mut module) = parse(
        "memref.global constant @early : memref<1xi8> = dense<0>
        memref.global constant @late : memref<1xi8> = dense<0>
        func.func private @read() { %g = memref.get_global @late : memref<1xi8> return }
        func.func @main() { func.call @read() : () -> () return }
        func.func @start() attributes {linsat.initializer} {
          %g = memref.get_global @early : memref<1xi8>
          func.call @read() : () -> ()
          return
        }",
    );
    let storage = [0, 1].map(|at| {
        let bytes: Bytes = Arc::new(vec![true]);
        let tensor = Tensor::from_storage(ElementType::BOOL, &[1], bytes.clone()).unwrap();
        let value = Attribute::Elements(Elements::dense(tensor));
        module.ops[at].properties.insert("initial_value".into(), value);
        Arc::downgrade(&bytes)
    });
    let alive = || storage.each_ref().map(|bytes| bytes.strong_count() > 0);
    let executable =
        Executable::load(&module, &Setup::new(&Target::host().unwrap(), FpMode::Strict, 1))
            .unwrap();
    drop(module);
    assert_eq!(alive(), [false, true]);
    drop(executable);
    assert_eq!(alive(), [false, false]);
}

#[test]
fn rounding_that_matters_is_kept() {
    let text = "
    func.func @sum() -> f32 {
      %v = arith.constant dense<[1.0e8, 1.0, -1.0e8, 1.0]> : vector<4xf32>
      %sum = vector.reduction <add>, %v : vector<4xf32> into f32
      return %sum : f32
    }
    func.func @shifted(%x: f32, %scale: f32, %max: f32) -> f32 {
      %scaled = arith.mulf %x, %scale : f32
      %shifted = arith.subf %scaled, %max : f32
      %cos = math.cos %shifted : f32
      return %cos : f32
    }";
    let (strict, relaxed) =
        (load(text, FpMode::Strict).unwrap(), load(text, FpMode::Relaxed).unwrap());
    assert_eq!(strict.call("sum", &[]).unwrap(), [filled(&[], 1.0)]);
    assert_eq!(relaxed.call("sum", &[]).unwrap(), [filled(&[], 2.0)]);
    let arguments = [1e30, 0.3, 1e30 * 0.3].map(|value| filled(&[], value));
    assert_eq!(relaxed.call("shifted", &arguments).unwrap(), [filled(&[], 1.0)]);
    assert_eq!(relaxed.fallbacks(), ["`math.cos` calls the C library for each element"]);
}
