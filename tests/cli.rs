//! The command line, as a user meets it.

mod support;

use std::collections::BTreeMap;
use std::fs;
use std::io::Write;
use std::process::{Command, Output, Stdio};

use linsat::Tensor;
use serde_json::Value;
use tempfile::TempDir;

const EXAMPLE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/linear_attention.mlir");

const SHARE: &str = r#"
func.func @share(%x: tensor<?xf32>, %y: tensor<?xf32>) -> (tensor<?xf32>, tensor<?xf32>) {
  %sum = arith.addf %x, %y : tensor<?xf32>
  %share = arith.divf %x, %sum : tensor<?xf32>
  return %sum, %share : tensor<?xf32>, tensor<?xf32>
}
"#;

/// A folder to work in, which holds `SHARE` and two inputs for it.
struct Folder(TempDir);

impl Folder {
    fn new() -> Self {
        let folder = Self(TempDir::new().unwrap());
        folder.write("share.mlir", SHARE);
        for (name, values) in
            [("x.npy", &[1.0, 3.0][..]), ("y.npy", &[3.0, 1.0]), ("short.npy", &[1.0])]
        {
            let mut bytes = Vec::new();
            Tensor::from_f32(&[values.len()], values).unwrap().write_npy(&mut bytes).unwrap();
            folder.write(name, bytes);
        }
        folder
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::write(self.0.path().join(name), contents).unwrap();
    }

    fn text(&self, name: &str) -> String {
        fs::read_to_string(self.0.path().join(name)).unwrap()
    }

    fn json(&self, name: &str) -> Value {
        serde_json::from_str(&self.text(name)).unwrap()
    }

    fn values(&self, name: &str) -> Vec<f64> {
        Tensor::read_npy(self.0.path().join(name)).unwrap().to_f64()
    }

    fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_linsat"));
        let words = line.split(' ').map(|word| if word == "EXAMPLE" { EXAMPLE } else { word });
        command.args(words).current_dir(self.0.path());
        command
    }

    /// Standard output and standard error of a call that succeeds.
    fn succeeds(&self, line: &str) -> (String, String) {
        streams(self.command(line).output().unwrap(), 0)
    }

    /// The message of a call that is refused.
    fn refuses(&self, line: &str) -> String {
        streams(self.command(line).output().unwrap(), 2).1
    }
}

fn streams(output: Output, status: i32) -> (String, String) {
    let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    assert_eq!(output.status.code(), Some(status), "{err}");
    (out, err)
}

#[test]
fn opt_is_a_filter_and_writes_a_report() {
    let folder = Folder::new();
    let mut command = folder.command("opt - --report r.json");
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    child.stdin.take().unwrap().write_all(&fs::read(EXAMPLE).unwrap()).unwrap();
    let (text, messages) = streams(child.wait_with_output().unwrap(), 0);
    assert!(text.contains("tensor<64x64xf32>") && !text.contains("2048x2048"), "{text}");
    assert_eq!(messages, "");
    support::upstream_accepts(&text).unwrap();
    let report = folder.json("r.json");
    assert!(
        report["cost_after"].as_f64().unwrap() * 10.0 < report["cost_before"].as_f64().unwrap()
    );
    assert_eq!((&report["format"], &report["stop_reason"]), (&1.into(), &"saturated".into()));
    for key in ["enodes", "eclasses", "seconds", "opaque_ops", "skipped_functions"] {
        assert!(report.get(key).is_some(), "{key}");
    }
}

#[test]
fn opt_prints_the_same_on_any_number_of_threads() {
    let folder = Folder::new();
    let model = concat!(env!("CARGO_MANIFEST_DIR"), "/benches/workloads/graphs/minilm.mlir");
    fs::copy(model, folder.0.path().join("model.mlir")).unwrap();
    let [one, five] = ["1", "5"].map(|threads| {
        streams(
            folder.command("opt model.mlir").env("RAYON_NUM_THREADS", threads).output().unwrap(),
            0,
        )
        .0
    });
    assert!(one.contains("linalg.") && one == five);
}

#[test]
fn a_spent_budget_gives_a_program_and_says_so() {
    let folder = Folder::new();
    for (flag, reason) in [("--node-limit", "node_limit"), ("--iteration-limit", "iteration_limit")]
    {
        let (text, messages) = folder.succeeds(&format!("opt EXAMPLE {flag} 1 --report r.json"));
        assert!(text.contains("linalg.matmul") && messages.contains("reached a limit"));
        assert_eq!(folder.json("r.json")["stop_reason"], reason);
    }
}

#[test]
fn what_is_not_understood_is_carried_through_and_reported() {
    let folder = Folder::new();
    let opaque = SHARE.replace("  return", "  \"my.log\"(%sum) : (tensor<?xf32>) -> ()\n  return");
    folder.write("p.mlir", opaque + "func.func @other() {\n  my.custom [syntax]\n  return\n}\n");
    let (text, messages) = folder.succeeds("opt p.mlir --report r.json");
    assert!(text.contains("\"my.log\"") && text.contains("my.custom [syntax]"), "{text}");
    assert!(messages.contains("p.mlir:9:3") && messages.contains("my.custom"), "{messages}");
    let report = folder.json("r.json");
    assert_eq!(
        (&report["opaque_ops"][0], &report["skipped_functions"][0]),
        (&"my.log".into(), &"other".into())
    );
    assert!(
        folder.refuses("run p.mlir --entry share").contains("p.mlir:5:3: cannot compile `my.log`")
    );
    assert!(folder.refuses("run p.mlir").contains("share, other"));
}

#[test]
fn run_reads_and_writes_arrays_by_every_route() {
    let folder = Folder::new();
    for route in ["--fp strict", "--no-opt", "--interpret"] {
        let files = "--input x.npy --input y.npy --output sum.npy --output share.npy";
        folder.succeeds(&format!("run share.mlir {files} {route} --repeat 3 --report r.json"));
        assert_eq!(
            (folder.values("sum.npy"), folder.values("share.npy")),
            (vec![4.0, 4.0], vec![0.25, 0.75])
        );
        let report = folder.json("r.json");
        assert!(
            report["compile_seconds"].is_f64()
                && report["run_seconds"].as_array().unwrap().len() == 3
        );
    }
}

#[test]
fn run_without_inputs_draws_them_from_its_seed() {
    let folder = Folder::new();
    let [first, again, other] = [1, 1, 2].map(|seed| {
        folder.succeeds(&format!(
            "run share.mlir --seed {seed} --size 9 --output sum.npy --output share.npy"
        ));
        folder.values("sum.npy")
    });
    assert!(first.len() == 9 && first == again && first != other);
}

#[test]
fn compare_prints_the_rules_both_times_and_a_verdict() {
    let (_, messages) = Folder::new().succeeds("run EXAMPLE --compare --repeat 2");
    for part in ["regroup-products", "before:", "after:", "the results agree"] {
        assert!(messages.contains(part), "{messages}");
    }
}

#[test]
fn an_error_shows_its_place_and_leaves_earlier_output_alone() {
    let folder = Folder::new();
    folder.write("kept", "earlier work");
    folder.write("bad.mlir", SHARE.replace("divf %x", "divf %z"));
    let message = folder.refuses("opt bad.mlir -o kept");
    assert!(
        message.starts_with("error: bad.mlir:4:23: ")
            && message.contains(" 4 |   %share = arith.divf %z"),
        "{message}"
    );
    let outputs = "--output kept --output other.npy";
    for (flags, cause) in [
        (format!("--input x.npy --input short.npy {outputs}"), "size"),
        (format!("--input x.npy {outputs}"), "takes 2 argument(s)"),
        (format!("--input x.npy --input kept {outputs}"), "kept: "),
        (format!("--entry absent {outputs}"), "no function `@absent`"),
        ("--output kept".to_owned(), "returns 2 result(s)"),
        ("--output kept --output kept".to_owned(), "two outputs"),
        ("--output kept --output no/such/folder.npy".to_owned(), "cannot write no/such/folder.npy"),
    ] {
        let message = folder.refuses(&format!("run share.mlir {flags}"));
        assert!(message.contains(cause), "{flags}: {message}");
    }
    assert_eq!(folder.text("kept"), "earlier work");
    assert_eq!(fs::read_dir(folder.0.path()).unwrap().count(), 6);
}

#[test]
fn compile_emits_each_form() {
    let folder = Folder::new();
    let (vector, _) = folder.succeeds("compile EXAMPLE --emit vector");
    assert!(vector.contains("vector.load") && !vector.contains("linalg"));
    support::upstream_accepts(&vector).unwrap();
    assert!(folder.succeeds("compile EXAMPLE --emit llvm").0.contains("define"));
    let avx2 = "--target x86_64-unknown-linux-gnu --cpu x86-64-v3";
    let (assembly, _) = folder.succeeds(&format!("compile EXAMPLE --emit asm {avx2}"));
    assert!(assembly.contains("vfmadd") && assembly.contains("%ymm") && !assembly.contains("%zmm"));
    folder.succeeds("compile EXAMPLE --emit obj -o attend.o");
    assert!(fs::read(folder.0.path().join("attend.o")).unwrap().starts_with(b"\x7fELF"));
}

#[test]
fn without_llvm_run_says_how_to_get_it_and_the_rest_works() {
    let folder = Folder::new();
    let call = |line, status| {
        streams(folder.command(line).env("LINSAT_LLVM", "absent.so").output().unwrap(), status)
    };
    assert!(call("run share.mlir", 2).1.contains("LINSAT_LLVM"));
    for line in ["opt share.mlir", "run share.mlir --interpret", "compile share.mlir --emit llvm"] {
        call(line, 0);
    }
}

#[test]
fn run_profiles_each_kernel() {
    let folder = Folder::new();
    let (_, messages) = folder.succeeds("run EXAMPLE --profile --repeat 2 --report r.json");
    assert!(messages.contains("GFLOP/s") && messages.contains("_product"), "{messages}");
    let profile = &folder.json("r.json")["profile"];
    let total = |key: &str| -> f64 {
        profile["kernels"].as_array().unwrap().iter().map(|it| it[key].as_f64().unwrap()).sum()
    };
    // Two products of 2048 × 64 × 64 multiply-adds, which read three inputs and write one result.
    assert_eq!(total("operations"), 2.0 * 2.0 * 2048.0 * 64.0 * 64.0);
    assert!(total("bytes") >= 4.0 * 2048.0 * 64.0 * 4.0, "{profile}");
    assert!(total("seconds") <= profile["seconds"].as_f64().unwrap(), "{profile}");
}

#[test]
fn run_keeps_its_code_and_mends_a_damaged_cache() {
    let folder = Folder::new();
    let cache = folder.0.path().join("cache");
    let run = |flags: &str| {
        let line = format!("run share.mlir --input x.npy --input y.npy{flags}");
        streams(folder.command(&line).env("LINSAT_CACHE", &cache).output().unwrap(), 0).0
    };
    let files = || -> BTreeMap<_, _> {
        let paths = fs::read_dir(cache.join("objects")).unwrap().map(|file| file.unwrap().path());
        paths.map(|path| (path.clone(), fs::read(path).unwrap())).collect()
    };
    let results = run(" --no-cache");
    assert!(!cache.exists());
    assert_eq!([run(""), run("")], [results.clone(), results.clone()]);
    let kept = files();
    for (path, bytes) in &kept {
        fs::write(path, &bytes[..bytes.len() - 100]).unwrap();
    }
    assert_eq!(run(""), results);
    assert!(!kept.is_empty() && files() == kept);
}
