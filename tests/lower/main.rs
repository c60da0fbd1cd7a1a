//! Programs on vectors and memrefs, compiled and run as a user would.
//!
//! Each file in `programs/` has a `.out` beside it, with what it prints under upstream's
//! `mlir-runner`. Addresses and trailing blanks are left out.

#[path = "../support/mod.rs"]
mod support;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use itertools::Itertools;
use linsat::{Emit, ErrorKind, FpMode, Options, Program, Tensor};
use support::{agree, cases, check_each, upstream_accepts};

fn programs() -> Vec<PathBuf> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/lower/programs");
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths.filter(|path| path.extension().is_some_and(|end| end == "mlir")).collect()
}

/// Checks that `command` prints what `program` should.
fn check_output(command: &mut Command, program: &Path) {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    let normal = |line: &str| match line.split_once("base@ = ") {
        Some((head, tail)) => format!("{head}base@ = ADDRESS {}", tail.split_once(' ').unwrap().1),
        None => line.to_owned(),
    };
    let printed = String::from_utf8(output.stdout).unwrap();
    let printed: Vec<_> = printed.lines().map(|line| normal(line.trim_end())).collect();
    let expected = fs::read_to_string(program.with_extension("out")).unwrap();
    assert_eq!(printed, expected.lines().collect::<Vec<_>>(), "{command:?}");
}

#[test]
fn programs_print_what_upstream_prints() {
    for program in programs() {
        let mut run = Command::new(env!("CARGO_BIN_EXE_linsat"));
        check_output(run.arg("run").arg(&program), &program);
        let (text, _) =
            Program::open(&program).unwrap().emit(Emit::Vector, &Options::new()).unwrap();
        upstream_accepts(&String::from_utf8(text).unwrap()).unwrap();
    }
}

#[test]
fn trial_runs_print_nothing() {
    let program = programs().into_iter().find(|path| path.ends_with("tensors.mlir")).unwrap();
    let mut run = Command::new(env!("CARGO_BIN_EXE_linsat"));
    check_output(run.args(["run", "--verify"]).arg(&program), &program);
}

#[test]
fn objects_print_with_the_c_library_alone() {
    let folder = tempfile::tempdir().unwrap();
    let [object, caller, executable] = ["a.o", "main.c", "a"].map(|name| folder.path().join(name));
    fs::write(&caller, "void _mlir_ciface_main(void);\nint main(void) { _mlir_ciface_main(); }\n")
        .unwrap();
    for program in programs().iter().filter(|path| !path.ends_with("large.mlir")) {
        let options = Options::new().fp(FpMode::Strict);
        fs::write(&object, Program::open(program).unwrap().emit(Emit::Object, &options).unwrap().0)
            .unwrap();
        let mut cc = Command::new("cc");
        assert!(
            cc.args([&caller, &object])
                .args(["-lm", "-o"])
                .arg(&executable)
                .status()
                .unwrap()
                .success()
        );
        check_output(&mut Command::new(&executable), program);
    }
}

/// A case has `// FAILS: text`, and a line that ends in `// <- here`.
#[test]
fn errors_point_at_their_cause() {
    check_each(&cases("lower/errors"), |case| {
        let compiled = case.program().compile(&Options::new());
        let error = compiled
            .and_then(|it| it.call(&it.signature().sample(0, 3)?))
            .err()
            .ok_or("no error")?;
        let line = error.line_and_column().and_then(|(line, _)| case.text.lines().nth(line - 1));
        let fits = case.directives("FAILS").all(|text| error.message().contains(text))
            && line.is_some_and(|line| line.ends_with("// <- here"))
            && error.kind() != ErrorKind::Internal;
        if fits { Ok(()) } else { Err(error.to_string()) }
    });
}

#[test]
fn an_entry_takes_memrefs_and_vectors_as_copies() {
    let program: Program = "
        !columns = memref<?x3xf32, strided<[1, ?], offset: 2>>
        func.func @f(%m: !columns, %v: vector<1x3xf32>, %on: vector<3xi1>, %n: ui8)
            -> (!columns, vector<3xi1>, vector<f32>, ui8) {
          %c0 = arith.constant 0 : index
          %row = vector.extract %v[0] : vector<3xf32> from vector<1x3xf32>
          vector.transfer_write %row, %m[%c0, %c0], %on : vector<3xf32>, !columns
          %x = vector.extract %v[0, 1] : f32 from vector<1x3xf32>
          %lone = vector.broadcast %x : f32 to vector<f32>
          return %m, %on, %lone, %n : !columns, vector<3xi1>, vector<f32>, ui8
        }"
    .parse()
    .unwrap();
    let compiled = program.compile(&Options::new()).unwrap();
    let mut arguments = compiled.signature().sample(1, 2).unwrap();
    arguments[0] = Tensor::from_f32(&[2, 3], &[1., 2., 3., 4., 5., 6.]).unwrap();
    arguments[1] = Tensor::from_f32(&[1, 3], &[7., 8., 9.]).unwrap();
    arguments[2] = Tensor::from_bytes(arguments[2].element_type(), &[3], &[1, 0, 1]).unwrap();
    let expected = [
        Tensor::from_f32(&[2, 3], &[7., 2., 9., 4., 5., 6.]).unwrap(),
        arguments[2].clone(),
        Tensor::from_f32(&[], &[8.]).unwrap(),
        arguments[3].clone(),
    ];
    agree(&expected, &compiled.call(&arguments).unwrap(), FpMode::Strict).unwrap();
    assert_eq!(arguments[0].to_f64(), [1., 2., 3., 4., 5., 6.]);
}

/// As a tree, the twos would overflow and the halves vanish.
#[test]
fn the_lanes_of_a_product_keep_their_order() {
    let program: Program = "
        func.func @f(%x: vector<512xf32>) -> (f32, f32) {
          %one = arith.constant 1.0 : f32
          %a = vector.reduction <mul>, %x : vector<512xf32> into f32
          %b = vector.multi_reduction <mul>, %x, %one [0] : vector<512xf32> to f32
          return %a, %b : f32, f32
        }"
    .parse()
    .unwrap();
    let factors = Tensor::from_f32(&[512], &[2.0, 0.5].repeat(256)).unwrap();
    let products = program.compile(&Options::new()).unwrap().call(&[factors]).unwrap();
    assert_eq!(products.iter().flat_map(Tensor::to_f64).collect_vec(), [1.0, 1.0]);
}

#[test]
fn a_row_major_contraction_is_vector_fmas() {
    let program: Program = r#"
        func.func @f(%a: vector<4x2xf32>, %b: vector<2x8xf32>, %c: vector<4x8xf32>) -> vector<4x8xf32> {
          %d = vector.contract {
            indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (k, j)>,
                             affine_map<(i, j, k) -> (i, j)>],
            iterator_types = ["parallel", "parallel", "reduction"]
          } %a, %b, %c : vector<4x2xf32>, vector<2x8xf32> into vector<4x8xf32>
          return %d : vector<4x8xf32>
        }"#
    .parse()
    .unwrap();
    let options = Options::new().target("x86_64-linux-gnu").cpu("haswell");
    let text = String::from_utf8(program.emit(Emit::Asm, &options).unwrap().0).unwrap();
    let fmas = text.lines().filter(|line| line.contains("vfmadd") && line.contains("%ymm"));
    assert_eq!(fmas.count(), 4 * 2, "{text}");
}

#[test]
fn freed_memory_stays_mapped_until_the_call_ends() {
    // More blocks than are kept between calls, of which the first is large enough to be unmapped.
    let program: Program = "
        func.func @f(%x: f32) -> f32 {
          %c1 = arith.constant 1 : index
          %count = arith.constant 300 : index
          %m = memref.alloc() : memref<1000000xf32>
          memref.dealloc %m : memref<1000000xf32>
          memref.dealloc %m : memref<1000000xf32>
          func.call @churn(%count) : (index) -> ()
          memref.store %x, %m[%c1] : memref<1000000xf32>
          %y = memref.load %m[%c1] : memref<1000000xf32>
          return %y : f32
        }
        func.func private @churn(%count: index) {
          %c0 = arith.constant 0 : index
          %c1 = arith.constant 1 : index
          %m = memref.alloc() : memref<4xf32>
          %more = arith.cmpi ne, %count, %c0 : index
          scf.if %more {
            %rest = arith.subi %count, %c1 : index
            func.call @churn(%rest) : (index) -> ()
          }
          memref.dealloc %m : memref<4xf32>
          return
        }"
    .parse()
    .unwrap();
    let arguments = [Tensor::from_f32(&[], &[7.]).unwrap()];
    assert_eq!(program.compile(&Options::new()).unwrap().call(&arguments).unwrap(), arguments);
}

#[test]
fn code_grows_in_proportion_to_the_results() {
    // Each argument comes back, in the opposite order and through a call.
    let program = |count: usize| -> Program {
        let ty = |at: usize| ["tensor<?xf32>", "i1", "vector<3xi1>", "f16", "i8"][at % 5];
        let all = || 0..count;
        let parameters = all().map(|at| format!("%a{at}: {}", ty(at))).join(", ");
        let (inputs, results) = (all().map(ty).join(", "), all().rev().map(ty).join(", "));
        let forward = all().map(|at| format!("%a{at}")).join(", ");
        let backward = all().rev().map(|at| format!("%a{at}")).join(", ");
        let returned = all().map(|at| format!("%r#{at}")).join(", ");
        let text = format!(
            "func.func private @turn({parameters}) -> ({results}) {{ return {backward} : {results} }}
            func.func @f({parameters}) -> ({results}) {{
              %r:{count} = func.call @turn({forward}) : ({inputs}) -> ({results})
              return {returned} : {results}
            }}"
        );
        text.parse().unwrap()
    };
    let compiled = program(70).compile(&Options::new()).unwrap();
    let mut arguments = compiled.signature().sample(1, 3).unwrap();
    let results = compiled.call(&arguments).unwrap();
    arguments.reverse();
    assert_eq!(results, arguments);

    let bytes = |count| program(count).emit(Emit::Llvm, &Options::new()).unwrap().0.len();
    assert!(bytes(700) < 12 * bytes(70));
}

#[test]
fn an_allocation_may_have_a_layout() {
    let program: Program = "
        !gaps = memref<?x2xf32, strided<[1, 5], offset: 3>>
        func.func @f(%m: memref<?x2xf32>) -> !gaps {
          %c0 = arith.constant 0 : index
          %rows = memref.dim %m, %c0 : memref<?x2xf32>
          %copy = memref.alloc(%rows) : !gaps
          memref.copy %m, %copy : memref<?x2xf32> to !gaps
          return %copy : !gaps
        }"
    .parse()
    .unwrap();
    let arguments = [Tensor::from_f32(&[3, 2], &[1., 2., 3., 4., 5., 6.]).unwrap()];
    assert_eq!(program.compile(&Options::new()).unwrap().call(&arguments).unwrap(), arguments);
}
