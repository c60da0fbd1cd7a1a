//! Objects and headers from `linsat compile`, used by the C programs in this folder.
//!
//! A test that lacks a tool is skipped, unless `$LINSAT_REQUIRE_TOOLS` is set.

use std::path::Path;
use std::process::{Command, Output};

use tempfile::TempDir;

fn has(tools: &[&str]) -> bool {
    let is_missing = |tool: &&&str| Command::new(tool).arg("--version").output().is_err();
    let Some(missing) = tools.iter().find(is_missing) else { return true };
    assert!(std::env::var_os("LINSAT_REQUIRE_TOOLS").is_none(), "{missing} is not installed");
    eprintln!("skipped: {missing} is not installed");
    false
}

/// A folder in which scripts run. `$here` is this one, and `model NAME FLAG...` compiles.
struct Shell(TempDir);

impl Shell {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn attempt(&self, script: &str) -> Output {
        let model = r#"model() { "$linsat" compile "$here/$1.mlir" --header $1.h --name "$@"; }"#;
        Command::new("bash")
            .args(["-euo", "pipefail", "-c", &format!("{model}\n{script}")])
            .env("linsat", env!("CARGO_BIN_EXE_linsat"))
            .env("here", Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/aot"))
            .current_dir(&self.0)
            .output()
            .unwrap()
    }

    fn run(&self, script: &str) -> String {
        let output = self.attempt(script);
        assert!(output.status.success(), "{script}\n{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }
}

/// Valgrind cannot run AVX-512, so what it checks is built for the least CPU.
const LEAST_CPU: &str = if cfg!(target_arch = "x86_64") { "x86-64" } else { "generic" };
const VALGRIND: &str = "valgrind -q --fair-sched=yes --error-exitcode=1 --leak-check=full \
                        --errors-for-leak-kinds=all --show-leak-kinds=all";

#[test]
fn two_models_link_together_return_their_failures_and_leak_nothing() {
    if !has(&["cc", "c++"]) {
        return;
    }
    let shell = Shell::new();
    shell.run(&format!(
        r#"for name in sums square; do model $name --emit obj -o $name.o --threads 2 --cpu {LEAST_CPU}; done
        flags="-Wall -Wextra -pedantic -Werror -I. sums.o square.o -lm -pthread"
        c++ -std=c++11 -x c++ "$here/plain.c" -x none $flags -o plain
        ./plain
        cc -std=c99 "$here/plain.c" $flags -o plain
        ./plain"#
    ));
    if has(&["valgrind"]) {
        shell.run(&format!("{VALGRIND} ./plain"));
    }
}

#[test]
fn the_same_holds_on_aarch64() {
    if has(&["aarch64-linux-gnu-gcc", "qemu-aarch64"]) {
        Shell::new().run(
            r#"for name in sums square; do
              model $name --emit obj -o $name.o --threads 3 --target aarch64-unknown-linux-gnu
            done
            aarch64-linux-gnu-gcc -static "$here/plain.c" -I. sums.o square.o -lm -pthread -o plain
            qemu-aarch64 plain"#,
        );
    }
}

#[test]
#[cfg(target_os = "linux")]
fn threads_serve_many_callers_survive_a_fork_and_end_with_the_library() {
    if has(&["cc"]) {
        Shell::new().run(
            r#"model square --emit shared -o square.so --threads 3
            cc "$here/threads.c" -I. -ldl -pthread -o threads
            timeout 120 ./threads"#,
        );
    }
}

#[test]
#[cfg(target_os = "linux")]
fn packing_moves_weights_to_huge_pages_and_survives_a_fork() {
    if !has(&["cc"]) {
        return;
    }
    let row: String =
        (0..256_u16).map(|n| format!("{:08x}", f32::from(n).to_bits().swap_bytes())).collect();
    let model = format!(
        r#"!x = tensor<64x256xf32>
        func.func @main(%x: !x) -> !x {{
          %w = arith.constant dense<"0x{}"> : tensor<256x256xf32>
          %zeros = arith.constant dense<0.0> : !x
          %y = linalg.matmul ins(%x, %w : !x, tensor<256x256xf32>) outs(%zeros : !x) -> !x
          return %y : !x
        }}"#,
        row.repeat(256)
    );
    let shell = Shell::new();
    std::fs::write(shell.0.path().join("weights.mlir"), model).unwrap();
    shell.run(
        r#"here=. model weights --emit obj -o weights.o
        cc "$here/weights.c" weights.o -I. -Wl,--wrap=madvise -lm -pthread -o weights
        ./weights"#,
    );
}

#[test]
#[cfg(target_os = "linux")]
fn a_memref_that_is_given_is_freed_as_upstream_frees_it() {
    if has(&["cc"]) {
        Shell::new().run(
            r#""$linsat" compile "$here/owned.mlir" --emit obj -o owned.o
            cc "$here/owned.c" owned.o -Wl,--wrap=posix_memalign,--wrap=free -lm -pthread -o owned
            ./owned"#,
        );
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_recursion_fails_before_it_fills_the_stack() {
    if has(&["cc"]) {
        Shell::new().run(
            r#"model deep --emit obj -o deep.o
            cc "$here/deep.c" deep.o -I. -lm -pthread -o deep
            ./deep"#,
        );
    }
}

#[test]
fn an_object_replaces_that_of_the_stock_pipeline() {
    if !has(&["cc", "mlir-opt-22", "mlir-translate-22", "llc-22"]) {
        return;
    }
    let shell = Shell::new();
    let expected = shell.run(
        r#"mlir-opt-22 "$here/stock.mlir" --one-shot-bufferize=bufferize-function-boundaries \
          --convert-linalg-to-loops --convert-scf-to-cf --convert-to-llvm --reconcile-unrealized-casts |
          mlir-translate-22 --mlir-to-llvmir | llc-22 -filetype=obj -relocation-model=pic -o stock.o
        cc "$here/stock.c" stock.o -o stock
        ./stock"#,
    );
    assert!(expected.contains(" 361 289 225 169 121 81 | 1 | 19.5 17.5 15.5\n"), "{expected}");
    let found = shell.run(&format!(
        r#""$linsat" compile "$here/stock.mlir" --emit obj -o ours.o --cpu {LEAST_CPU}
        cc "$here/stock.c" ours.o -lm -pthread -o ours
        ./ours"#
    ));
    assert_eq!(found, expected);
    if has(&["valgrind"]) {
        shell.run(&format!("{VALGRIND} ./ours"));
    }
}

#[test]
fn a_refusal_writes_nothing() {
    let shell = Shell::new();
    let vector = "echo 'func.func @f(%v: vector<4xf32>) { return }'";
    for (script, cause) in [
        (
            format!(r#"{vector} | "$linsat" compile - --emit llvm -o f.ll --header f.h"#),
            "cannot declare a `vector<4xf32>`",
        ),
        (
            format!(r#"{vector} | "$linsat" compile - --emit llvm -o f.ll --name a-b"#),
            "`a-b` is not an identifier",
        ),
        ("model sums --emit llvm -o missing/f.ll".to_owned(), "there is no folder"),
    ] {
        let output = shell.attempt(&script);
        assert_eq!(output.status.code(), Some(2));
        assert!(String::from_utf8_lossy(&output.stderr).contains(cause), "{output:?}");
        assert_eq!(shell.run("ls -A"), "");
    }
}
