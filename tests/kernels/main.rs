//! Compiled code against the interpreter, with and without saturation, on each kind of CPU that
//! this machine can stand in for.
//!
//! A case in this folder is one program. `// SIZES: 1 17` lists the values to try for its dynamic
//! sizes, `// FP: strict` sets the mode, `// FAILS: text` expects that error at run time, and
//! `// KERNEL: text` expects that text in the vector dialect, for one core of `// CPU: name` if given.

#[path = "../support/mod.rs"]
mod support;

use std::num::NonZero;

use linsat::{Emit, FpMode, Options, Program};
use support::{Case, agree, cases, check_each, upstream_accepts};

/// The host on three threads, which split nothing evenly, and then AVX2 alone on one.
fn targets() -> Vec<Options> {
    let threads = |count| Options::new().threads(NonZero::new(count).unwrap());
    let mut targets = vec![threads(3), threads(1).saturate(false)];
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx2") {
        targets[1] = targets[1].clone().cpu("x86-64-v3");
    }
    targets
}

fn check(
    program: &Program,
    fp: FpMode,
    sizes: &[usize],
    failure: Option<&str>,
) -> Result<(), String> {
    let compile =
        |options: Options| program.compile(&options.fp(fp)).map_err(|error| error.to_string());
    let compiled = targets().into_iter().map(compile).collect::<Result<Vec<_>, _>>()?;
    for &size in sizes {
        let arguments = compiled[0].signature().sample(size as u64, size).unwrap();
        let expected = program.interpret(&arguments, &Options::new());
        for (target, function) in compiled.iter().enumerate() {
            let outcome = match (&expected, function.call(&arguments), failure) {
                (Ok(expected), Ok(actual), None) => agree(expected, &actual, fp),
                (Err(_), Err(error), Some(cause)) if error.to_string().contains(cause) => Ok(()),
                (expected, actual, _) => Err(format!("expected {expected:?}, got {actual:?}")),
            };
            outcome.map_err(|problem| format!("target {target}, size {size}: {problem}"))?;
        }
    }
    Ok(())
}

fn one_core(options: Options, cpu: &str) -> Options {
    options.target("x86_64-unknown-linux-gnu").cpu(cpu).threads(NonZero::<usize>::MIN)
}

fn check_case(case: &Case) -> Result<(), String> {
    let program = case.program();
    let options = case.directives("CPU").fold(Options::new().fp(case.fp()), one_core);
    let (vector, _) = program.emit(Emit::Vector, &options).map_err(|e| e.to_string())?;
    let vector = String::from_utf8(vector).unwrap();
    upstream_accepts(&vector)?;
    if let Some(missing) = case.directives("KERNEL").find(|text| !vector.contains(text)) {
        let functions: Vec<_> = vector.lines().filter(|line| line.contains("func.func")).collect();
        return Err(format!("KERNEL: {missing}, among {functions:#?}"));
    }
    let sizes =
        case.directives("SIZES").next().unwrap_or("1").split(' ').map(|size| size.parse().unwrap());
    check(&program, case.fp(), &sizes.collect::<Vec<_>>(), case.directives("FAILS").next())
}

#[test]
fn each_case_runs_as_the_interpreter_does() {
    check_each(&cases("kernels"), check_case);
}

/// AVX2 has few registers, and LLVM spills sums if it cannot simplify a loop's addresses, or if it
/// has none left for the constants of an activation.
#[test]
fn sums_stay_in_registers() {
    let options = one_core(Options::new(), "x86-64-v3");
    for (rows, columns, activation) in [("?", 64, "arith.negf"), ("128", 2048, "math.erf")] {
        let text = format!(
            "!x = tensor<{rows}x512xf32> !w = tensor<512x{columns}xf32> !y = tensor<{rows}x{columns}xf32>
            func.func @main(%x: !x, %w: !w, %c: !y) -> !y {{
              %y = linalg.matmul ins(%x, %w : !x, !w) outs(%c : !y) -> !y
              %z = {activation} %y : !y
              return %z : !y
            }}"
        );
        let (code, _) = text.parse::<Program>().unwrap().emit(Emit::Asm, &options).unwrap();
        let code = String::from_utf8(code).unwrap();
        let blocks = code.split("\n.LBB").filter_map(|block| block.split("\tj").next());
        let sums: Vec<_> =
            blocks.filter(|block| block.matches("vfmadd231ps").count() >= 18).collect();
        assert!(!sums.is_empty() && sums.iter().all(|block| !block.contains("%rsp")), "{sums:#?}");
    }
}
