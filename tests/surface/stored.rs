//! A file of each format as version 1 has it. Every later linsat opens it, and refuses it with a
//! later version. `python/tests/test_sweep.py` does the same for the results of a sweep.

use std::mem::discriminant;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use linsat::{AnyCostModel, BuiltInExtractor, EGraph, Emit, ErrorKind, ExtractionLimits};
use linsat::{Options, Program, Report, Rules};

use crate::here;
use crate::reports::{keys, outputs};

fn sample(name: &str) -> PathBuf {
    here("stored/1").join(name)
}

fn optimized(options: Options) -> Report {
    Program::open(sample("chain.mlir")).unwrap().optimize(&options).unwrap().1
}

/// What `open` makes of the file `name`, once it has refused the same with 999 for the 1 in `mark`.
fn opened<T>(name: &str, mark: &str, open: impl Fn(&Path) -> linsat::Result<T>) -> T {
    let (folder, text) = (tempfile::tempdir().unwrap(), fs::read_to_string(sample(name)).unwrap());
    let later = folder.path().join(name);
    fs::write(&later, text.replacen(mark, &mark.replace('1', "999"), 1)).unwrap();
    let error = open(&later).err().unwrap_or_else(|| panic!("a later {name} is not refused"));
    assert_eq!(error.kind(), ErrorKind::Invalid);
    assert!(error.message().contains("this linsat reads"), "{error}");
    open(&sample(name)).unwrap_or_else(|error| panic!("{error}"))
}

#[test]
fn a_rule_file_opens() {
    let rules = opened("mine.rules", "(version 1)", |path| Rules::none().with_file(path));
    let checks = rules.check(0, 3);
    assert_eq!(checks.len(), 6);
    assert!(checks.iter().all(|check| check.failure.is_none()), "{checks:#?}");
}

#[test]
fn a_cost_file_opens_and_means_the_same() {
    let model = opened("mine.cost", "version 1", |path| AnyCostModel::open(path));
    // Products of 32×2×32 and 32×32×2 become ones of 2×32×2 and 32×2×2, each for 2mnk + 1.
    let report = optimized(Options::new().cost_model(model));
    assert_eq!((report.cost_before, report.cost_after), (2.0 * 4097.0, 2.0 * 257.0));
}

#[test]
fn a_calibration_opens_and_its_rates_count() {
    let model = opened("calibration.json", "\"format\": 1", |path| AnyCostModel::open(path));
    // It gives the start of a kernel a million cycles.
    assert!(optimized(Options::new().cost_model(model)).score_after > 1e6);
}

#[test]
fn an_egraph_opens() {
    let graph = opened("egraph.json", "\"linsat_format\": 1", |path| EGraph::open(path));
    let best = graph.extract(BuiltInExtractor::Exact, &ExtractionLimits::new()).unwrap();
    assert_eq!(best.nodes.iter().map(|&it| graph.op(it)).collect::<Vec<_>>(), ["x", "add"]);
    assert_eq!((best.dag_cost, graph.class_type(graph.roots()[0])), (5.0, Some("i32[8]")));
}

#[test]
fn what_reads_an_old_report_reads_a_new_one() {
    let old = serde_json::from_slice(&fs::read(sample("report.json")).unwrap()).unwrap();
    let (new, _) = outputs("run MODEL --compare --profile --repeat 1");
    let new = keys(&new);
    for (key, value) in keys(&old) {
        assert_eq!(new.get(&key).copied().map(discriminant), Some(discriminant(value)), "{key}");
    }
}

#[test]
fn a_caller_of_an_old_object_links_with_a_new_one() {
    if Command::new("cc").arg("--version").output().is_err() {
        assert!(env::var_os("LINSAT_REQUIRE_TOOLS").is_none(), "cc is not installed");
        return eprintln!("skipped: cc is not installed");
    }
    let (folder, program) = (tempfile::tempdir().unwrap(), Program::open(sample("pick.mlir")));
    let (object, _) = program.unwrap().emit(Emit::Object, &Options::new()).unwrap();
    fs::write(folder.path().join("pick.o"), object).unwrap();
    let mut shell = Command::new("sh");
    shell.args(["-c", "cc \"$0\" pick.o -lm -pthread -o caller && ./caller"]);
    let output = shell.arg(sample("caller.c")).current_dir(&folder).output().unwrap();
    assert!(output.status.success(), "{output:?}");
}
