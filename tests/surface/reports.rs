//! The keys of each command's report, and the columns of its CSV file.

use std::collections::BTreeMap;
use std::fs;
use std::process::Command;

use rayon::prelude::*;
use serde_json::Value;

use crate::{here, snapshot};

/// Between them they write every key. `MODEL` is a program, and `OTHER` one that differs from it.
const CALLS: [(&str, &str); 9] = [
    ("opt", "opt MODEL --explain"),
    ("run", "run MODEL --compare --profile --repeat 1"),
    ("run --interpret", "run MODEL --interpret"),
    ("compile", "compile MODEL --emit vector"),
    ("equiv", "equiv MODEL OTHER"),
    ("explore", "explore MODEL --why-not regroup-products"),
    ("extract", "extract MODEL --csv R.csv"),
    ("extract (several)", "extract MODEL --extract exact,tree-greedy"),
    ("costs", "costs MODEL --only --cost flops --candidates 3 --rounds 2 --csv R.csv"),
];

/// The objects whose keys are data, such as the names of rules.
const MAPS: [&str; 4] = ["choices", "models", "rules_applied", "rules_used"];

/// The report of `call`, and the header of its CSV file.
pub(crate) fn outputs(call: &str) -> (Value, Option<String>) {
    let folder = tempfile::tempdir().unwrap();
    let model = fs::read_to_string(here("stored/1/chain.mlir")).unwrap();
    fs::write(folder.path().join("MODEL.mlir"), &model).unwrap();
    fs::write(folder.path().join("OTHER.mlir"), model.replace("0.0", "1.0")).unwrap();
    let call = call.replace("MODEL", "MODEL.mlir").replace("OTHER", "OTHER.mlir");
    let mut command = Command::new(env!("CARGO_BIN_EXE_linsat"));
    command.args(call.split(' ')).args(["--report", "R.json"]).env("LINSAT_CACHE", "cache");
    let output = command.current_dir(&folder).output().unwrap();
    let read = |name| fs::read_to_string(folder.path().join(name)).ok();
    let report = read("R.json").unwrap_or_else(|| panic!("{call}: {output:?}"));
    assert_eq!(report.matches("\"format\":").count(), 1, "{call}");
    let header = read("R.csv").map(|text| text.lines().next().unwrap().to_owned());
    (serde_json::from_str(&report).unwrap(), header)
}

/// Each value inside `report`, by a path such as `files[].models.*.regret`.
pub(crate) fn keys(report: &Value) -> BTreeMap<String, &Value> {
    let (mut keys, mut pending) = (BTreeMap::new(), vec![(String::new(), report)]);
    while let Some((path, value)) = pending.pop() {
        let is_map = MAPS.iter().any(|map| path.ends_with(map));
        for (key, inner) in value.as_object().into_iter().flatten() {
            let path = format!("{path}.{}", if is_map { "*" } else { key });
            keys.insert(path[1..].to_owned(), inner);
            pending.push((path, inner));
        }
        pending.extend(value.as_array().into_iter().flatten().map(|it| (format!("{path}[]"), it)));
    }
    keys
}

#[test]
fn the_keys_of_reports_stay() {
    let lines = CALLS.par_iter().flat_map_iter(|(name, call)| {
        let (report, header) = outputs(call);
        assert_eq!(report["format"], linsat::Report::FORMAT, "{call}");
        let columns = header.iter().flat_map(|it| (1..).zip(it.split(',')));
        let columns = columns.map(|(at, column)| format!("{name} --csv: column {at} {column}"));
        let keys = keys(&report).into_keys().map(|key| format!("{name}: {key}"));
        keys.chain(columns).collect::<Vec<_>>()
    });
    snapshot("reports.txt", lines.collect::<Vec<_>>());
}
