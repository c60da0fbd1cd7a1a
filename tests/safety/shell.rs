//! Running the command line from scripts, as a user does.

use std::fs;
use std::process::Command;

/// `p.mlir` has two results. The second, like the program's text, is larger than a pipe's buffer.
fn program() -> String {
    let bytes = "01".repeat(100_000);
    format!(
        r#"!big = tensor<100000xi8>
        func.func @main(%x: tensor<4xf32>) -> (tensor<4xf32>, !big) {{
          %y = arith.mulf %x, %x : tensor<4xf32>
          %big = arith.constant dense<"0x{bytes}02"> : tensor<100001xi8>
          %part = tensor.extract_slice %big[1] [100000] [1] : tensor<100001xi8> to !big
          return %y, %part : tensor<4xf32>, !big
        }}"#
    )
}

/// `fails CAUSE COMMAND...` expects status 2 and a message that holds `CAUSE`. `lists NAME...`
/// expects just those files. `humbly COMMAND...` runs without root's power over permissions.
const PRELUDE: &str = r#"
trap 'echo "failed: $BASH_COMMAND" >&2' ERR
fails() {
  local said status=0
  said=$("${@:2}" 2>&1 >/dev/null) || status=$?
  [[ $status == 2 && $said == *"$1"* ]] || { echo "status $status: $said" >&2; false; }
}
lists() { diff <(LC_ALL=C ls -A) <(printf '%s\n' "$@") >&2; }
limited() { (ulimit "$1" "$2"; exec "${@:3}"); }
humbly() { if [[ $EUID == 0 ]]; then setpriv --bounding-set=-dac_override "$@"; else "$@"; fi; }
"#;

/// Runs `script` in a folder that holds `p.mlir` and `small.mlir`, with a cache of its own, and
/// expects each of its commands to succeed.
pub(crate) fn run(script: &str) {
    let [folder, cache] = [(); 2].map(|()| tempfile::tempdir().unwrap());
    let small = "func.func @main(%x: f32) -> f32 { %y = arith.mulf %x, %x : f32 return %y : f32 }";
    fs::write(folder.path().join("p.mlir"), program()).unwrap();
    fs::write(folder.path().join("small.mlir"), small).unwrap();
    let output = Command::new("timeout")
        .args(["120", "bash", "-Eeuo", "pipefail", "-c", &format!("{PRELUDE}{script}")])
        .env("linsat", env!("CARGO_BIN_EXE_linsat"))
        .env("LINSAT_CACHE", cache.path())
        .current_dir(&folder)
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}

/// Whether a test that needs `command` to succeed can run. It says so if not.
pub(crate) fn can(command: &str) -> bool {
    let output = Command::new("bash").args(["-c", &format!("{PRELUDE}{command}")]).output();
    let succeeded = output.is_ok_and(|output| output.status.success());
    if !succeeded {
        eprintln!("skipped: `{command}` fails");
    }
    succeeded
}
