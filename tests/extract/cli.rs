//! `linsat extract`, `linsat egraph`, and `--extract` on the other commands.

use std::fs;
use std::process::{Command, Output};

use serde_json::{Value, json};
use tempfile::TempDir;

const PROGRAM: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/linear_attention.mlir");

/// Sharing `s` costs 3, but each of its users alone prefers a leaf that costs 2.
const GRAPH: &str = r#"{"root_eclasses": ["A", "B"], "nodes": {
    "s": {"op": "s", "eclass": "S", "cost": 3},
    "a1": {"op": "a", "eclass": "A", "cost": 2},
    "a2": {"op": "f", "eclass": "A", "cost": 0, "children": ["s"]},
    "b1": {"op": "b", "eclass": "B", "cost": 2},
    "b2": {"op": "g", "eclass": "B", "cost": 0, "children": ["s"]}}}"#;

struct Folder(TempDir);

impl Folder {
    fn new() -> Self {
        let folder = TempDir::new().unwrap();
        fs::write(folder.path().join("g.json"), GRAPH).unwrap();
        fs::copy(PROGRAM, folder.path().join("p.mlir")).unwrap();
        Self(folder)
    }

    fn try_run(&self, line: &str) -> Output {
        let mut command = Command::new(env!("CARGO_BIN_EXE_linsat"));
        command.args(line.split(' ')).current_dir(&self.0).output().unwrap()
    }

    fn run(&self, line: &str) -> String {
        let output = self.try_run(line);
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.0.path().join(name)).unwrap()
    }

    fn json(&self, name: &str) -> Value {
        serde_json::from_str(&self.read(name)).unwrap()
    }
}

#[test]
fn one_extraction_gives_a_summary_or_a_report() {
    let folder = Folder::new();
    assert!(folder.run("extract g.json").contains("DAG cost   3 (proven optimal)"));
    assert_eq!(folder.run("extract g.json --time-limit inf --report r.json"), "");
    let report = folder.json("r.json");
    assert_eq!(report["choices"], json!({"A": "a2", "B": "b2", "S": "s"}));
    assert_eq!((&report["dag_cost"], &report["optimal"]), (&json!(3.0), &json!(true)));
    folder.run("extract g.json --root B --report r.json");
    assert_eq!(folder.json("r.json")["choices"], json!({"B": "b1"}));
}

#[test]
fn several_are_compared() {
    let folder = Folder::new();
    let table =
        folder.run("extract g.json p.mlir --extract all --report r.json --csv r.csv --svg r.svg");
    assert!(table.contains("33.33%") && table.contains("2 of 2"), "{table}");
    let report = folder.json("r.json");
    let scores = report["extractors"].as_array().unwrap();
    let proven: Vec<_> = scores.iter().map(|it| json!([it["name"], it["proven"]])).collect();
    let expected =
        [("tree-greedy", 0), ("dag-greedy", 0), ("ilp", 2), ("exact", 2), ("anytime", 2)];
    assert_eq!(json!(proven), json!(expected));
    let csv = folder.read("r.csv");
    assert!(csv.lines().nth(1).unwrap().starts_with("g.json,5,3,tree-greedy,4.0,4.0,,false,"));
    assert_eq!((csv.lines().count(), report["results"].as_array().unwrap().len()), (11, 10));
    assert_eq!(folder.read("r.svg").matches("<circle").count(), 10 + scores.len());
}

#[test]
fn opt_takes_any_extractor_and_its_egraph_can_be_exported() {
    let folder = Folder::new();
    folder.run("egraph p.mlir -o p.json");
    folder.run("extract p.json --report r.json");
    let optimum = folder.json("r.json")["dag_cost"].as_f64().unwrap();
    for (flags, is_proven) in [
        ("--extract tree-greedy", false),
        ("--extract ilp", true),
        ("--extract exact", true),
        ("--time-limit 100", true),
    ] {
        assert!(folder.run(&format!("opt p.mlir {flags} --report r.json")).contains("func.func"));
        let report = folder.json("r.json");
        assert_eq!(report["optimal"], is_proven, "{flags}");
        let excess = report["cost_after"].as_f64().unwrap() / optimum - 1.0;
        assert!(excess > -1e-9 && (excess < 1e-9 || !is_proven), "{flags}");
    }
}

#[test]
fn bad_input_is_refused_and_nothing_is_written() {
    let folder = Folder::new();
    for (line, cause) in [
        ("g.json missing.json", "cannot read missing.json"),
        ("g.json --root Z", "no node is in the root e-class `Z`"),
        ("p.mlir --root 0", "--root is for JSON"),
        ("g.json --extract best", "tree-greedy"),
        ("g.json --time-limit=-1", "not negative"),
        ("g.json --time-limit nan", "not negative"),
    ] {
        let output = folder.try_run(&format!("extract {line} --report r.json"));
        assert_eq!(output.status.code(), Some(2), "{line}");
        assert!(String::from_utf8_lossy(&output.stderr).contains(cause), "{line}");
        assert!(!folder.0.path().join("r.json").exists());
    }
}
