//! What releases promise: the surface that users write against, and the files that they store.
//!
//! `snapshots/` lists the surface, an item on each line. These tests compare the flags, the report
//! keys and the names in rule files; `update --check` compares Rust and Python, and `update` rewrites
//! them all. A line that goes breaks a promise. Nothing in `stored/` is ever edited.

mod flags;
mod reports;
mod stored;

/// A second copy of the command line. Out here, it compiles only if it uses nothing private.
#[allow(unreachable_pub, reason = "it is public in the library")]
#[path = "../../src/cli/mod.rs"]
mod cli;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{env, fs};

use itertools::Itertools;
use linsat::{AnyCostModel, Rules};

fn here(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/surface").join(path)
}

/// Compares `lines` with the snapshot `name`, or under `$UPDATE` writes them to it.
fn snapshot(name: &str, lines: impl IntoIterator<Item = String>) {
    let (path, found) = (here("snapshots").join(name), BTreeSet::from_iter(lines));
    if env::var_os("UPDATE").is_some() {
        fs::write(&path, found.iter().join("\n") + "\n").unwrap();
    }
    let kept: BTreeSet<_> = fs::read_to_string(path).unwrap().lines().map(str::to_owned).collect();
    let (gone, new) = (&kept - &found, &found - &kept);
    assert!(gone.is_empty(), "users rely on these, which are gone: {gone:#?}\nnew: {new:#?}");
    assert!(new.is_empty(), "to make these public for ever, run tests/surface/update: {new:#?}");
}

#[test]
fn the_command_line_needs_only_the_public_api() {
    assert_eq!(cli::main(["linsat", "opt", "no-such-file.mlir"]), 2);
}

#[test]
fn the_names_of_rules_primitives_and_cost_models_stay() {
    let rules = Rules::built_in();
    let groups = rules.iter().map(|rule| format!("group {}", rule.group));
    let names = rules.iter().map(|rule| format!("rule {}", rule.name));
    let primitives = Rules::primitives().map(|signature| format!("primitive {signature}"));
    let models = AnyCostModel::built_in().into_iter().map(|it| format!("cost model {}", it.name()));
    snapshot("names.txt", groups.chain(names).chain(primitives).chain(models));
}
