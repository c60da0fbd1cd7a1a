//! Which part of `src/` may use which.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

/// A second copy of the command line. Out here, it compiles only if it uses nothing private.
#[allow(unreachable_pub, reason = "it is public in the library")]
#[path = "../src/cli/mod.rs"]
mod cli;

#[test]
fn the_command_line_needs_only_the_public_api() {
    assert_eq!(cli::main(["linsat", "opt", "no-such-file.mlir"]), 2);
}

fn source() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("src")
}

fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path())
}

/// Each folder in the table of `docs/architecture.md`, with all that it uses, directly or not.
fn table() -> BTreeMap<&'static str, BTreeSet<&'static str>> {
    let text = include_str!("../docs/architecture.md");
    let rows = text.lines().skip_while(|line| !line.starts_with("| folder")).skip(2);
    let mut table = BTreeMap::<_, BTreeSet<_>>::new();
    for row in rows.take_while(|line| line.starts_with('|')) {
        let cells: Vec<_> = row.split('|').map(str::trim).collect();
        let named: Vec<_> = match cells[3] {
            "all" => table.keys().copied().collect(),
            cell => cell.split('`').skip(1).step_by(2).collect(),
        };
        // A row may name only those above it, so there is no cycle.
        let below =
            |name| table.get(name).unwrap_or_else(|| panic!("`{name}` is not above: {row}"));
        let uses =
            named.iter().flat_map(|name| below(name).iter().chain([name])).copied().collect();
        table.insert(cells[1].trim_matches('`'), uses);
    }
    table
}

/// The first word of each path that starts with `crate::`, outside comments and tests.
fn roots(text: &str) -> Vec<String> {
    let code = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
    let code: String = code.lines().filter(|line| !line.trim_start().starts_with("//")).collect();
    let word = |path: &str| path.trim().chars().take_while(|it| it.is_alphanumeric()).collect();
    let words = |rest: &str| match rest.strip_prefix('{') {
        Some(list) => list.split(';').next().unwrap().split(',').map(word).collect(),
        None => vec![word(rest)],
    };
    code.split("crate::").skip(1).flat_map(words).collect()
}

#[test]
fn folders_depend_one_way_as_the_architecture_says() {
    let (table, mut faults) = (table(), BTreeSet::new());
    for folder in entries(&source()).filter(|path| path.is_dir() && !path.ends_with("bin")) {
        let name = folder.file_name().unwrap().to_str().unwrap();
        let allowed =
            table.get(name).unwrap_or_else(|| panic!("the table has no row for `{name}`"));
        let mut pending = vec![folder.clone()];
        while let Some(path) = pending.pop() {
            if path.file_stem().is_some_and(|stem| stem == "tests") {
                continue;
            } else if path.is_dir() {
                pending.extend(entries(&path));
            } else if path.extension().is_some_and(|it| it == "rs") {
                let is_barred = |root: &String| {
                    table.contains_key(&**root) && root != name && !allowed.contains(&**root)
                };
                let barred =
                    roots(&fs::read_to_string(&path).unwrap()).into_iter().filter(is_barred);
                faults.extend(barred.map(|root| format!("{} uses `{root}`", path.display())));
            }
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}
