//! Emitted files: that C can use them, and that their inner loops are tight.

use std::process::Command;

use itertools::Itertools;

use super::{FOLDER, kernel, parse};
use crate::ir::{ElementType, FpMode, Module, Plain};
use crate::llvm::{Emit, Exports, Target, emit};

pub(super) fn emitted(module: &Module, target: &Target, what: Emit) -> Vec<u8> {
    let exports = Exports { threads: 2, ..Exports::default() };
    emit(module, &exports, target, FpMode::Relaxed, what).unwrap().0
}

fn scale() -> Module {
    parse(&std::fs::read_to_string(format!("{FOLDER}/standalone/scale.mlir")).unwrap()).1
}

#[test]
fn c_programs_link_with_objects_and_libraries() {
    let folder = tempfile::tempdir().unwrap();
    for (what, name) in [(Emit::Object, "scale.o"), (Emit::Shared, "scale.so")] {
        let (file, program) = (folder.path().join(name), folder.path().join("program"));
        let bytes = emitted(&scale(), &Target::host().unwrap(), what);
        std::fs::write(&file, bytes).unwrap();
        let mut cc = Command::new("cc");
        cc.arg(format!("{FOLDER}/standalone/scale.c")).arg(&file).args(["-lm", "-o"]).arg(&program);
        assert!(cc.status().unwrap().success());
        let run = Command::new(&program).current_dir(&folder).output().unwrap();
        assert_eq!(String::from_utf8_lossy(&run.stdout), "2 of 2: 4 7, initialized 1 time\n");
        assert_eq!(String::from_utf8_lossy(&run.stderr), "the input is empty\n");
        assert!(!run.status.success());
    }
}

#[test]
fn the_runtime_is_generated_from_its_source() {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/src/llvm/standalone");
    let is_missing = |tool| Command::new(tool).arg("--version").output().is_err();
    if ["clang-22", "opt-22"].into_iter().any(is_missing) {
        assert!(std::env::var_os("LINSAT_REQUIRE_TOOLS").is_none(), "clang-22 is not installed");
        return eprintln!("skipped: clang-22 is not installed");
    }
    let generated = Command::new(format!("{folder}/generate.sh")).output().unwrap().stdout;
    let kept = std::fs::read(format!("{folder}/runtime.ll")).unwrap();
    assert!(generated == kept, "run generate.sh > runtime.ll in {folder}");
}

#[test]
fn text_holds_its_constants() {
    let text = emitted(&scale(), &Target::host().unwrap(), Emit::Llvm);
    let text = String::from_utf8(text).unwrap();
    assert!(text.contains("@global.weights = internal constant [80000 x i8] c"));
}

/// The instructions of the loop around the first fused multiply-add.
fn inner_loop(module: &Module, cpu: &str) -> Vec<String> {
    let target = Target::new(Some("x86_64-linux-gnu"), Some(cpu)).unwrap();
    let text = String::from_utf8(emitted(module, &target, Emit::Asm)).unwrap();
    let block = text.split("\n.LBB").find(|block| block.contains("vfmadd")).unwrap();
    let lines = block.lines().skip(1).map(|line| line.trim().to_owned());
    lines.take_while_inclusive(|line| !line.starts_with('j')).collect()
}

/// Accumulates a tile of `rows` by `columns` vectors from packed panels.
fn micro_kernel(rows: usize, columns: usize, lanes: usize) -> Module {
    let (vector, memref) = (format!("vector<{lanes}xf32>"), "memref<?xf32>");
    let tile = || (0..rows).cartesian_product(0..columns);
    let index = |name: String, step: usize, offset: usize| {
        format!(
            "%s{name} = arith.constant {step} : index
            %o{name} = arith.constant {offset} : index
            %m{name} = arith.muli %k, %s{name} : index
            %i{name} = arith.addi %m{name}, %o{name} : index\n"
        )
    };
    let mut body = String::new();
    for j in 0..columns {
        body += &index(format!("b{j}"), columns * lanes, j * lanes);
        body += &format!("%b{j} = vector.load %b[%ib{j}] : {memref}, {vector}\n");
    }
    for i in 0..rows {
        body += &index(format!("a{i}"), rows, i);
        body += &format!("%x{i} = memref.load %a[%ia{i}] : {memref}\n");
        body += &format!("%a{i} = vector.broadcast %x{i} : f32 to {vector}\n");
        for j in 0..columns {
            body += &format!("%next{i}_{j} = vector.fma %a{i}, %b{j}, %sum{i}_{j} : {vector}\n");
        }
    }
    let (count, types) = (rows * columns, tile().map(|_| &vector).join(", "));
    let sums = tile().map(|(i, j)| format!("%sum{i}_{j} = %zero")).join(", ");
    let next = tile().map(|(i, j)| format!("%next{i}_{j}")).join(", ");
    let store = |at| {
        let offset = format!("%at{at} = arith.constant {} : index", at * lanes);
        format!("{offset}\nvector.store %tile#{at}, %c[%at{at}] : {memref}, {vector}\n")
    };
    let stores: String = (0..count).map(store).collect();
    let text = format!(
        "func.func @tile(%a: {memref}, %b: {memref}, %c: {memref}, %depth: index) {{
          %c0 = arith.constant 0 : index
          %c1 = arith.constant 1 : index
          %zero = arith.constant dense<0.0> : {vector}
          %tile:{count} = scf.for %k = %c0 to %depth step %c1 iter_args({sums}) -> ({types}) {{
            {body} scf.yield {next} : {types}
          }}
          {stores} return
        }}"
    );
    parse(&text).1
}

#[test]
fn micro_kernels_stay_in_registers() {
    /// Advancing two panels, counting and branching.
    const OVERHEAD: usize = 5;
    for (cpu, rows, columns, lanes) in [("skylake-avx512", 6, 4, 16), ("haswell", 6, 2, 8)] {
        let code = inner_loop(&micro_kernel(rows, columns, lanes), cpu);
        assert!(code.len() <= rows * columns + rows + columns + OVERHEAD, "{}", code.join("\n"));
    }
}

#[test]
fn math_is_short() {
    /// A load, a store and the loop's own three.
    const OVERHEAD: usize = 5;
    for (op, instructions) in [(Plain::Exp, 12), (Plain::Tanh, 17), (Plain::Erf, 18)] {
        let ops = vec![kernel("f", op.into(), &[ElementType::F32], Some(16))];
        let mut code = inner_loop(&Module { ops, ..Module::default() }, "x86-64-v4");
        // Copies between registers are gone after renaming.
        code.retain(|line| !line.starts_with("vmovaps\t%"));
        assert!(code.len() <= instructions + OVERHEAD, "{op:?}:\n{}", code.join("\n"));
    }
}
