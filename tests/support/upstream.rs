//! Upstream's `mlir-opt-22` and `mlir-runner-22`, where they are installed. CI installs them.

use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Output};

fn installed(tool: &str) -> Option<PathBuf> {
    let path = std::env::var_os("PATH")?;
    std::env::split_paths(&path).find_map(|folder| folder.join(tool).canonicalize().ok())
}

/// What `command` prints when its last argument is a file that holds `text`.
pub(crate) fn output(command: &mut Command, text: &[u8]) -> Result<Vec<u8>, String> {
    let mut file = tempfile::Builder::new().suffix(".mlir").tempfile().unwrap();
    file.write_all(text).unwrap();
    let Output { status, stdout, stderr } = command.arg(file.path()).output().unwrap();
    let complaint = || String::from_utf8_lossy(&stderr).chars().take(600).collect::<String>();
    if status.success() { Ok(stdout) } else { Err(format!("{status}: {}", complaint())) }
}

/// Verifies the modules in `text`, between `// -----` lines. Without the tool, all pass.
pub(crate) fn accepts(text: &str) -> Result<(), String> {
    installed("mlir-opt-22").map_or(Ok(()), |_| lower(text, "--split-input-file").map(drop))
}

/// `text` after `mlir-opt-22` with these `flags`.
pub(crate) fn lower(text: &str, flags: &str) -> Result<Vec<u8>, String> {
    let mut opt = Command::new("mlir-opt-22");
    output(opt.arg("--mlir-disable-threading").args(flags.split_whitespace()), text.as_bytes())
}

fn runner_libraries() -> Option<String> {
    let runner = installed("mlir-runner-22")?;
    let library = |name| runner.parent()?.join("../lib").join(name).canonicalize().ok();
    let (first, second) =
        (library("libmlir_runner_utils.so.22.1")?, library("libmlir_c_runner_utils.so.22.1")?);
    Some(format!("{},{}", first.display(), second.display()))
}

pub(crate) fn has_runner() -> bool {
    runner_libraries().is_some()
}

/// What the function `entry` of a `module` in the LLVM dialect prints.
pub(crate) fn run(module: &[u8], entry: &str) -> Result<String, String> {
    let mut runner = Command::new("mlir-runner-22");
    runner.args(["-O0", "--entry-point-result=void", "--enable-matrix", "-e", entry]);
    // LLVM would narrow to `bf16` by instructions that flush subnormal numbers.
    runner.args(cfg!(target_arch = "x86_64").then_some("--mattr=-avx512bf16,-avxneconvert"));
    runner.arg(format!("--shared-libs={}", runner_libraries().unwrap()));
    Ok(String::from_utf8_lossy(&output(&mut runner, module)?).into_owned())
}
