//! Objects built for AArch64, run under `qemu-aarch64`, against the interpreter.
//!
//! A case in this folder is a function `@f` from arrays of `f32` to one. `// SVE: yes` builds it for a
//! CPU with SVE, and runs it at two vector lengths. Without the tools nothing is run, unless
//! `$LINSAT_REQUIRE_TOOLS` is set.

#[path = "../support/mod.rs"]
mod support;

use std::fs;
use std::process::Command;

use itertools::Itertools;
use linsat::{ElementType, Emit, FpMode, Options, Program, Tensor};
use support::{Case, agree, cases, check_each};

const COMPILER: &str = "aarch64-linux-gnu-gcc";
const EMULATOR: &str = "qemu-aarch64";

fn uses_sve(case: &Case) -> bool {
    case.directives("SVE").next().is_some()
}

fn options(case: &Case) -> Options {
    let cpu = if uses_sve(case) { "neoverse-v1" } else { "cortex-a72" };
    Options::new().target("aarch64-unknown-linux-gnu").cpu(cpu)
}

fn has_tools() -> bool {
    let is_missing = |tool: &&str| Command::new(tool).arg("--version").output().is_err();
    let Some(missing) = [COMPILER, EMULATOR].into_iter().find(is_missing) else { return true };
    assert!(std::env::var_os("LINSAT_REQUIRE_TOOLS").is_none(), "{missing} is not installed");
    eprintln!("skipped: {missing} is not installed");
    false
}

/// A C program that calls `@f` on `arguments`, and writes the bytes of its `result`.
fn caller(arguments: &[Tensor], result: &Tensor) -> String {
    let mut text = "#include <stdio.h>\nvoid _mlir_ciface_f();\n".to_owned();
    let memref = |rank| format!("struct {{ float *base, *data; long offset, shape[2 * {rank}]; }}");
    for (at, argument) in arguments.iter().enumerate() {
        let (shape, numbers) = (argument.shape(), argument.to_f64());
        let strides = (1..=shape.len()).map(|axis| shape[axis..].iter().product::<usize>());
        let extents = shape.iter().copied().chain(strides).join(", ");
        text += &format!("float x{at}[] = {{{}}};\n", numbers.iter().join(", "));
        text += &format!("{} m{at} = {{x{at}, x{at}, 0, {{{extents}}}}};\n", memref(shape.len()));
    }
    let passed = (0..arguments.len()).map(|at| format!(", &m{at}")).join("");
    let (ty, bytes) = (memref(result.shape().len()), result.as_bytes().len());
    text + &format!(
        "int main(void) {{ {ty} y; _mlir_ciface_f(&y{passed}); fwrite(y.data, 1, {bytes}, stdout); }}"
    )
}

fn output(command: &mut Command) -> Result<Vec<u8>, String> {
    let output = command.output().unwrap();
    let problem = || format!("{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    if output.status.success() { Ok(output.stdout.clone()) } else { Err(problem()) }
}

/// What `program` writes when the C in `caller` calls it, on each of the emulator's `cpus`.
fn emulate(
    program: &Program,
    options: &Options,
    caller: &str,
    cpus: &[&str],
) -> Result<Vec<Vec<u8>>, String> {
    let folder = tempfile::tempdir().unwrap();
    let [object, source, executable] = ["f.o", "main.c", "f"].map(|name| folder.path().join(name));
    let (bytes, report) = program.emit(Emit::Object, options).map_err(|error| error.to_string())?;
    assert!(!report.fallbacks.iter().any(|it| it.contains("vscale")), "{:?}", report.fallbacks);
    fs::write(&object, bytes).and_then(|()| fs::write(&source, caller)).unwrap();
    let flags = ["-std=gnu11", "-static", "-lm", "-o"];
    output(Command::new(COMPILER).args([&source, &object]).args(flags).arg(&executable))?;
    cpus.iter()
        .map(|cpu| output(Command::new(EMULATOR).args(["-cpu", cpu]).arg(&executable)))
        .collect()
}

/// Vector lengths of 128 and 512 bits.
const SVE_CPUS: [&str; 2] =
    ["max,sve-default-vector-length=16", "max,sve-default-vector-length=64"];

#[test]
fn objects_give_the_results_of_the_interpreter() {
    if !has_tools() {
        return;
    }
    check_each(&cases("cross"), |case| {
        let program = case.program();
        let arguments = program.signature(&Options::new()).unwrap().sample(1, 1).unwrap();
        let expected = program.interpret(&arguments, &Options::new()).unwrap();
        let cpus = if uses_sve(case) { &SVE_CPUS[..] } else { &["cortex-a72"] };
        let runs = emulate(&program, &options(case), &caller(&arguments, &expected[0]), cpus)?;
        runs.iter().try_for_each(|bytes| {
            let found = Tensor::from_bytes(ElementType::F32, expected[0].shape(), bytes).unwrap();
            agree(&expected, &[found], FpMode::Relaxed)
        })
    });
}

#[test]
fn vscale_is_that_of_the_cpu() {
    if !has_tools() {
        return;
    }
    let program: Program = "
        func.func @f() {
          %step = vector.step : vector<[2]xindex>
          vector.print %step : vector<[2]xindex>
          return
        }"
    .parse()
    .unwrap();
    let options = Options::new().target("aarch64-unknown-linux-gnu").cpu("neoverse-v1");
    let caller = "void _mlir_ciface_f(void);\nint main(void) { _mlir_ciface_f(); }\n";
    let runs = emulate(&program, &options, caller, &SVE_CPUS).unwrap();
    assert_eq!(runs, [&b"( 0, 1 )\n"[..], b"( 0, 1, 2, 3, 4, 5, 6, 7 )\n"]);
}

/// Whether control comes back to `blocks[start]` of assembly within so many `steps`.
fn is_in_loop(blocks: &[&str], start: usize, steps: usize) -> bool {
    let leads = |from: usize, to: usize| {
        let label = blocks[to].split(':').next().unwrap_or_default();
        let ends = ["\tb\t", "\tret"].iter().any(|jump| blocks[from].contains(jump));
        blocks[from].split_whitespace().contains(&&*format!(".LBB{label}"))
            || (to == from + 1 && !ends)
    };
    let mut reached = vec![start];
    (0..steps).any(|_| {
        reached =
            (0..blocks.len()).filter(|&to| reached.iter().any(|&from| leads(from, to))).collect();
        reached.contains(&start)
    })
}

#[test]
fn inner_loops_use_vector_fma() {
    check_each(&cases("cross"), |case| {
        let text =
            String::from_utf8(case.program().emit(Emit::Asm, &options(case)).unwrap().0).unwrap();
        // SVE's `fmad` is the same operation, but overwrites a factor.
        let fmas: &[_] = if uses_sve(case) { &["fmla\tz", "fmad\tz"] } else { &["fmla\tv"] };
        let blocks = text.split("\n.LBB").collect_vec();
        // A generated inner loop is one block. A written one has checks, which split it.
        let longest = if case.text.contains("scf.for") { blocks.len() } else { 1 };
        let has_fma = |block: &&str| fmas.iter().any(|fma| block.contains(fma));
        if blocks.iter().positions(has_fma).any(|at| is_in_loop(&blocks, at, longest)) {
            Ok(())
        } else {
            Err(text)
        }
    });
}
