//! The ways to run a module, each in processes of its own, so that a crash is only a failure.

use std::fmt;
use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Output};

/// Upstream's own lowering. Scans have only a test pass, and masks need 64-bit bounds.
const PASSES: &str = "--test-vector-scan-lowering --lower-vector-mask --one-shot-bufferize
    --convert-linalg-to-loops --expand-realloc --memref-expand
    --lower-vector-multi-reduction --lower-vector-mask --convert-vector-to-scf=full-unroll
    --expand-strided-metadata --lower-affine --convert-vector-to-llvm=force-32bit-vector-indices=0
    --convert-math-to-funcs
    --convert-math-to-llvm=approximate-log1p=0 --convert-math-to-libm --arith-expand --convert-scf-to-cf
    --convert-vector-to-llvm=force-32bit-vector-indices=0 --convert-to-llvm
    --reconcile-unrealized-casts";

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Route {
    Interpreter,
    /// For this CPU, or else the host's.
    Compiled(Option<&'static str>),
    Upstream,
}

impl fmt::Display for Route {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Interpreter => f.write_str("the interpreter"),
            Self::Compiled(cpu) => write!(f, "code for {}", cpu.unwrap_or("the host")),
            Self::Upstream => f.write_str("upstream"),
        }
    }
}

/// The libraries of `mlir-runner-22`, if that is installed.
pub(crate) fn runner_libraries() -> Option<String> {
    let path = std::env::var_os("PATH")?;
    let runner = std::env::split_paths(&path)
        .find_map(|folder| folder.join("mlir-runner-22").canonicalize().ok())?;
    let library = |name| -> Option<PathBuf> {
        runner.parent()?.join("../lib").join(name).canonicalize().ok()
    };
    let (first, second) =
        (library("libmlir_runner_utils.so.22.1")?, library("libmlir_c_runner_utils.so.22.1")?);
    Some(format!("{},{}", first.display(), second.display()))
}

/// What `command` prints when its last argument is a file that holds `text`.
fn output(command: &mut Command, text: &[u8]) -> Result<Vec<u8>, String> {
    let mut file = tempfile::Builder::new().suffix(".mlir").tempfile().unwrap();
    file.write_all(text).unwrap();
    let Output { status, stdout, stderr } = command.arg(file.path()).output().unwrap();
    let complaint = || String::from_utf8_lossy(&stderr).chars().take(600).collect::<String>();
    if status.success() { Ok(stdout) } else { Err(format!("{status}: {}", complaint())) }
}

impl Route {
    /// The host, and the lesser CPUs that it can stand in for.
    pub(crate) fn compiled() -> Vec<Self> {
        let mut cpus = vec![None];
        #[cfg(target_arch = "x86_64")]
        cpus.extend(
            [Some("x86-64")]
                .into_iter()
                .chain(is_x86_feature_detected!("avx2").then_some(Some("x86-64-v3"))),
        );
        cpus.into_iter().map(Self::Compiled).collect()
    }

    /// What `@main` prints.
    pub(crate) fn run(self, module: &str) -> Result<String, String> {
        let mut linsat = Command::new(env!("CARGO_BIN_EXE_linsat"));
        linsat.args(["run", "--entry", "main", "--fp", "strict"]);
        let printed = match self {
            Self::Interpreter => output(linsat.arg("--interpret"), module.as_bytes()),
            Self::Compiled(cpu) => {
                output(linsat.args(cpu.iter().flat_map(|cpu| ["--cpu", cpu])), module.as_bytes())
            }
            Self::Upstream => {
                let mut opt = Command::new("mlir-opt-22");
                opt.args(["--mlir-disable-threading", "--emit-bytecode"])
                    .args(PASSES.split_whitespace());
                let mut runner = Command::new("mlir-runner-22");
                runner.args(["-O0", "--entry-point-result=void", "--enable-matrix"]);
                // LLVM would narrow to `bf16` by instructions that flush subnormal numbers.
                runner.args(
                    cfg!(target_arch = "x86_64").then_some("--mattr=-avx512bf16,-avxneconvert"),
                );
                runner.arg(format!("--shared-libs={}", runner_libraries().unwrap()));
                output(&mut runner, &output(&mut opt, module.as_bytes())?)
            }
        };
        Ok(String::from_utf8_lossy(&printed?).into_owned())
    }
}
