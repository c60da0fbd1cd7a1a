//! The library as C sees it, its header, and the examples in `docs/c.md`.
//!
//! A test that lacks a tool is skipped, unless `$LINSAT_REQUIRE_TOOLS` is set.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;
use std::{env, fs};

use tempfile::TempDir;

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");

/// The folder with the libraries and the command line, which `cargo test` does not build.
static BUILT: LazyLock<PathBuf> = LazyLock::new(|| {
    let folder = env::current_exe().unwrap().ancestors().nth(2).unwrap().to_owned();
    let profile = folder.file_name().filter(|&name| name != "debug").unwrap_or("dev".as_ref());
    let mut cargo = Command::new(env!("CARGO"));
    cargo
        .args(["build", "--profile"])
        .arg(profile)
        .arg("--target-dir")
        .arg(folder.parent().unwrap());
    output(cargo.current_dir(ROOT));
    folder
});

fn has(tools: &[&str]) -> bool {
    let is_missing = |tool: &&&str| Command::new(tool).arg("--version").output().is_err();
    let Some(missing) = tools.iter().find(is_missing) else { return true };
    assert!(env::var_os("LINSAT_REQUIRE_TOOLS").is_none(), "{missing} is not installed");
    eprintln!("skipped: {missing} is not installed");
    false
}

fn output(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// A folder that holds the checkout as `linsat`.
fn folder() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    std::os::unix::fs::symlink(ROOT, folder.path().join("linsat")).unwrap();
    folder
}

/// What `script` prints, with the command line on its path and the libraries in `$LIB`.
fn run(folder: &TempDir, script: &str) -> String {
    let mut shell = Command::new("sh");
    shell.arg("-euc").arg(format!("PATH=\"$LIB:$PATH\"\n{script}"));
    output(shell.env("LIB", &*BUILT).current_dir(folder))
}

#[test]
fn c_uses_the_shared_library_and_cpp_the_static_one() {
    if !has(&["cc", "c++"]) {
        return;
    }
    let script = r#"
        source=linsat/bindings/c/tests/api.c
        flags="-Wall -Wextra -pedantic -Werror -Ilinsat/bindings/c/include -o api"
        cc -std=c99 $flags $source -L"$LIB" -Wl,-rpath,"$LIB" -llinsat
        ./api
        test -d cache/objects
        c++ -std=c++11 $flags -x c++ $source -x none "$LIB/liblinsat.a" -Wl,-S -lm -ldl -pthread
        ./api"#;
    assert_eq!(run(&folder(), script), concat!(env!("CARGO_PKG_VERSION"), "\n").repeat(2));
}

#[test]
fn the_header_is_current() {
    if !has(&["cbindgen"]) {
        return;
    }
    let here = Path::new(env!("CARGO_MANIFEST_DIR"));
    let arguments = ["--config", "cbindgen.toml", "src/lib.rs"];
    let generated = output(Command::new("cbindgen").args(arguments).current_dir(here));
    let kept = fs::read_to_string(here.join("include/linsat.h")).unwrap();
    assert!(generated == kept, "run the command at the top of cbindgen.toml");
}

/// A block of C or MLIR is the file that its first line names. One of `text` is what the script
/// before it prints. Their fences are tildes: `tests/docs.rs` runs each block in backticks by itself.
#[test]
fn the_examples_in_the_manual_run() {
    if !has(&["cc"]) {
        return;
    }
    let (folder, page) = (folder(), fs::read_to_string(format!("{ROOT}/docs/c.md")).unwrap());
    let (mut printed, mut compared) = (String::new(), 0);
    for block in page.split("~~~").skip(1).step_by(2) {
        match block.split_once('\n').unwrap() {
            ("sh", script) => printed = run(&folder, script),
            ("text", expected) => {
                assert_eq!(printed, expected);
                compared += 1;
            }
            (_, contents) => {
                let name = contents.lines().next().and_then(|line| line.strip_prefix("// "));
                fs::write(folder.path().join(name.unwrap()), contents).unwrap();
            }
        }
    }
    assert_eq!(compared, page.matches("~~~sh").count());
    assert!(!page.contains("```"), "a block is not fenced with tildes");
}
