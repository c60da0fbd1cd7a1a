//! Runs the cases in `tests/interp/`, whose README says how to write one.

use std::fs;
use std::path::Path;

use itertools::Itertools;

use super::{apply, call, call_within};
use crate::ir::{self, ElementType, Module, Plain, Scalar, Tensor, Type};
use crate::mlir::{self, Source};
use crate::{ErrorKind, Result};

/// One program of a file.
struct Case {
    file: String,
    /// After as many blank lines as come before it in the file, so that line numbers agree.
    text: String,
}

impl Case {
    fn all(folder: &str) -> Vec<Self> {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/interp").join(folder);
        let mut cases = Vec::new();
        for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).sorted() {
            let mut line = 0;
            for part in fs::read_to_string(&path).unwrap().split("// -----") {
                cases.push(Self {
                    file: path.display().to_string(),
                    text: "\n".repeat(line) + part,
                });
                line += part.matches('\n').count();
            }
        }
        assert!(!cases.is_empty());
        cases
    }

    /// The text after each comment that opens with `marker`, with the number of the next line.
    fn comments(&self, marker: &str) -> Vec<(usize, &str)> {
        let lines = (2..).zip(self.text.lines());
        lines.filter_map(|(next, line)| Some((next, line.trim().strip_prefix(marker)?))).collect()
    }

    /// Calls `then` on the verified program.
    fn with_module<T>(&self, then: impl FnOnce(&Module) -> Result<T>) -> Result<T> {
        let source = Source::new(&self.file, self.text.clone().into_bytes())?;
        let module = mlir::parse(&source)?;
        ir::verify(&module).and_then(|()| then(&module)).map_err(|error| source.explain(error))
    }

    /// What is wrong with `outcome`, unless it is the error that the case announces.
    fn unexpected<T>(&self, outcome: Result<T>) -> Option<String> {
        let [(line, cause)] = self.comments("// error: ")[..] else {
            panic!("{}: a case needs one `// error:`", self.file);
        };
        let found = match outcome {
            Ok(_) => "no error".to_owned(),
            Err(error) if !error.message().contains(cause) => error.to_string(),
            Err(error) if error.line_and_column().map(|at| at.0) != Some(line) => error.to_string(),
            Err(_) => return None,
        };
        Some(format!("{}:{line}: expected \"{cause}\", found {found}", self.file))
    }
}

/// Runs every case of `folder`, and reports all that `problem` finds fault with.
fn check_all(folder: &str, problem: impl Fn(&Case) -> Option<String>) {
    let problems = Case::all(folder).iter().filter_map(problem).join("\n\n");
    assert!(problems.is_empty(), "{problems}");
}

/// The elements, after the shape if `ty` does not give it.
fn show(tensor: &Tensor, ty: &Type) -> String {
    let elements = (0..tensor.len()).map(|at| tensor.get(at)).join(", ");
    match ty.as_tensor().filter(|ty| ty.static_shape().is_none()) {
        Some(_) => format!("{} [{elements}]", tensor.shape().iter().join("x")),
        None => format!("[{elements}]"),
    }
}

#[test]
fn programs_give_their_results() {
    check_all("results", |case| {
        let (lines, expected): (Vec<_>, Vec<_>) = case.comments("// result: ").into_iter().unzip();
        let found = case.with_module(|module| {
            let results = call(module, "main", &[])?;
            let types = module.function("main").unwrap().results;
            Ok(results.iter().zip(types).map(|(result, ty)| show(result, ty)).collect_vec())
        });
        match found {
            Ok(found) if found == expected => None,
            Ok(found) => Some(format!("{}:{}: found {found:?}", case.file, lines[0])),
            Err(error) => Some(error.to_string()),
        }
    });
}

#[test]
fn programs_stop_at_the_op_that_fails() {
    check_all("failures", |case| case.unexpected(case.with_module(|it| call(it, "main", &[]))));
}

#[test]
fn the_verifier_points_at_what_is_malformed() {
    check_all("invalid", |case| case.unexpected(case.with_module(|_| Ok(()))));
}

#[test]
fn upstream_agrees_on_what_is_malformed() {
    let upstream = |folder| {
        let text = Case::all(folder).iter().map(|case| case.text.trim()).join("\n// -----\n");
        ir::mlir_opt(&["--allow-unregistered-dialect", "--split-input-file"], &text)
    };
    for valid in ["results", "failures"].into_iter().filter_map(upstream) {
        assert_eq!(valid.complaints, "");
    }
    if let Some(invalid) = upstream("invalid") {
        assert!(!invalid.printed.contains("func.func"), "accepted: {}", invalid.printed);
    }
}

#[test]
fn arguments_are_checked_against_the_signature() {
    let text =
        "func.func @f(%x: tensor<?x2xf32>) -> tensor<?x2xf32> { return %x : tensor<?x2xf32> }";
    let case = Case { file: "f.mlir".into(), text: text.into() };
    let run = |name, arguments: &[Tensor]| {
        case.with_module(|module| call(module, name, arguments)).map_err(|error| error.to_string())
    };
    let [row, column] =
        [[1, 2], [2, 1]].map(|shape| [Tensor::from_f32(&shape, &[1., 2.]).unwrap()]);
    assert_eq!(run("f", &row).unwrap(), row);
    assert_eq!(run("g", &row).unwrap_err(), "there is no function `@g`");
    assert_eq!(run("f", &[]).unwrap_err(), "`@f` takes 1 argument, not 0");
    assert_eq!(
        run("f", &column).unwrap_err(),
        "argument 0 of `@f`: expected tensor<?x2xf32>, found tensor<2x1xf32>"
    );
}

#[test]
fn memrefs_and_vectors_come_and_go_as_arrays() {
    let text = "!rows = memref<?xvector<3xf32>, strided<[2], offset: 1>>
        func.func @f(%m: !rows, %v: vector<3xf32>) -> (!rows, vector<3xf32>) {
          %old = affine.load %m[1] : !rows
          affine.store %v, %m[1] : !rows
          return %m, %old : !rows, vector<3xf32>
        }";
    let case = Case { file: "f.mlir".into(), text: text.into() };
    let arrays = |rows: [f32; 6], vector: [f32; 3]| {
        [Tensor::from_f32(&[2, 3], &rows).unwrap(), Tensor::from_f32(&[3], &vector).unwrap()]
    };
    let arguments = arrays([1., 2., 3., 4., 5., 6.], [7., 8., 9.]);
    let results = case.with_module(|module| call(module, "f", &arguments)).unwrap();
    assert_eq!(results, arrays([1., 2., 3., 7., 8., 9.], [4., 5., 6.]));
}

#[test]
fn a_vector_of_too_many_lanes_is_refused() {
    let text = "// error: more lanes than the limit\n%v = ub.poison : vector<8192x8192xf32>";
    let case = Case { file: "f.mlir".into(), text: text.into() };
    assert_eq!(case.unexpected(case.with_module(|_| Ok(()))), None);
}

#[test]
fn every_scalar_op_takes_either_floats_or_integers() {
    for &op in Plain::ALL.iter().filter(|op| !matches!(op, Plain::Select | Plain::FPowI)) {
        let outcomes = [ElementType::F32, ElementType::I32]
            .map(|element| apply(op.into(), &vec![Scalar::int(element, 1); op.arity()]));
        let refusals = outcomes.into_iter().filter_map(|it| Some(it.err()?.kind())).collect_vec();
        assert_eq!(refusals, [ErrorKind::Invalid], "{op:?}");
    }
}

#[test]
fn work_bounds_loops_and_is_the_same_each_time() {
    let text = "func.func @main(%again: i1) {
      scf.while : () -> () { scf.condition(%again) } do { scf.yield }
      return
    }";
    let source = Source::new("loop", text.into()).unwrap();
    let module = mlir::parse(&source).unwrap();
    for (again, left) in [(false, 97), (true, 0)] {
        let again = Tensor::splat(Scalar::bool(again), &[]).unwrap();
        let mut work = 100;
        let outcome = call_within(&module, "main", &[again], &mut work);
        assert_eq!((outcome.is_ok(), work), (left > 0, left));
    }
}
