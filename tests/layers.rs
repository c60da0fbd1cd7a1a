//! Which part of `src/` may use which.
//!
//! A folder may use what its row in `docs/architecture.md` names, and what those may use. A file at
//! the top has no row: anything may use it, and thereby uses all that it does. Every path that leaves
//! a module counts, be it through `crate`, `super`, `linsat` or a name that `lib.rs` exports.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

type Uses = BTreeMap<String, BTreeSet<String>>;

/// Each folder in the table, with all that it may use.
fn table() -> Uses {
    let text = include_str!("../docs/architecture.md");
    let rows = text.lines().skip_while(|line| !line.starts_with("| folder")).skip(2);
    let mut table = Uses::new();
    for row in rows.take_while(|line| line.starts_with('|')) {
        let cells: Vec<_> = row.split('|').map(str::trim).collect();
        let mut uses: BTreeSet<_> = match cells[3] {
            "all" => table.keys().cloned().collect(),
            cell => cell.split('`').skip(1).step_by(2).map(str::to_owned).collect(),
        };
        // A row may name only those above it, so there is no cycle.
        for name in uses.clone() {
            let below = table.get(&name).unwrap_or_else(|| panic!("`{name}` is not above: {row}"));
            uses.extend(below.iter().cloned());
        }
        table.insert(cells[1].trim_matches('`').to_owned(), uses);
    }
    table
}

/// The words and the marks of `text`, outside lines of comment and modules of tests.
fn tokens(text: &str) -> Vec<&str> {
    let (mut tokens, mut lines) = (Vec::new(), text.lines().map(str::trim_end).peekable());
    while let Some(line) = lines.next() {
        let is_for_tests = line == "#[cfg(test)]" || line.starts_with("#[cfg(all(test,");
        if is_for_tests && lines.peek().is_some_and(|next| next.contains("mod tests")) {
            lines.find(|line| line.ends_with("mod tests;") || *line == "}");
        } else if !line.trim_start().starts_with("//") {
            let is_word = |it: char| it.is_alphanumeric() || it == '_';
            for piece in line.split_inclusive(|it| !is_word(it)) {
                let (word, mark) = piece.split_at(piece.trim_end_matches(|it| !is_word(it)).len());
                tokens.extend([word, mark.trim()].into_iter().filter(|it| !it.is_empty()));
            }
        }
    }
    tokens
}

/// The first word of the path that `tokens` start with, or of each path in their braces.
fn heads<'a>(tokens: &[&'a str]) -> Vec<&'a str> {
    let (mut heads, mut depth) = (Vec::new(), 0);
    for pair in tokens.windows(2) {
        depth += i32::from(pair[0] == "{") - i32::from(pair[0] == "}");
        if depth == 0 {
            break;
        } else if depth == 1 && matches!(pair[0], "{" | ",") && pair[1] != "}" {
            heads.push(pair[1]);
        }
    }
    if tokens[0] == "{" { heads } else { vec![tokens[0]] }
}

/// What a module that lies `depth` below the root takes from the root. A path that this cannot
/// follow counts as `*`.
fn names_from_root(text: &str, depth: usize) -> Vec<&str> {
    let (tokens, mut names) = (tokens(text), Vec::new());
    let upward = [":", ":", "super"].repeat(depth - 1);
    for at in 0..tokens.len() {
        let rest = match &tokens[at..] {
            ["crate" | "linsat", rest @ ..] => rest,
            ["super", rest @ ..] if rest.starts_with(&upward) => &rest[upward.len()..],
            ["#", "[", "path", ..] | ["include", "!", ..] | ["mod", "tests", ..] => &["as"],
            _ => continue,
        };
        match rest {
            [":", ":", path @ ..] => names.extend(heads(path)),
            ["as", ..] if tokens[at] != "linsat" => names.push("*"),
            _ => {}
        }
    }
    names
}

fn files(path: PathBuf) -> Vec<PathBuf> {
    match fs::read_dir(&path) {
        _ if path.file_stem().is_some_and(|stem| stem == "tests") => Vec::new(),
        Ok(entries) => entries.flat_map(|entry| files(entry.unwrap().path())).collect(),
        Err(_) => Vec::from_iter(path.extension().is_some_and(|it| it == "rs").then_some(path)),
    }
}

/// The modules that each module at the top names.
fn uses(source: &Path) -> Uses {
    let root = fs::read_to_string(source.join("lib.rs")).unwrap();
    let root = tokens(&root);
    let mut homes = BTreeMap::new();
    for item in root.split(|&token| token == ";") {
        match item.iter().position(|it| matches!(*it, "mod" | "use")).map(|at| &item[at..]) {
            Some(&["mod", name]) => drop(homes.insert(name, name)),
            Some(&["use", module, ref names @ ..]) => {
                let exported = names.iter().filter(|it| it.starts_with(char::is_uppercase));
                homes.extend(exported.map(|&name| (name, module)));
            }
            _ => {}
        }
    }
    let mut uses = Uses::new();
    for path in files(source.to_owned()) {
        let module = path.strip_prefix(source).unwrap().with_extension("");
        let steps: Vec<_> = module.iter().filter(|it| *it != "mod").collect();
        let (own, text) = (steps[0].to_str().unwrap(), fs::read_to_string(&path).unwrap());
        // All the rest comes from `api`.
        let home = |name| *homes.get(name).unwrap_or(&"api");
        let used = names_from_root(&text, steps.len()).into_iter().map(home);
        let others = used.filter(|name| *name != own).map(str::to_owned);
        uses.entry(own.to_owned()).or_default().extend(others);
    }
    // The command line is held to the public API by `tests/surface`, which builds it out here.
    uses.retain(|name, _| !["lib", "bin", "cli"].contains(&&**name));
    uses
}

fn faults(uses: &Uses, table: &Uses) -> BTreeSet<String> {
    let mut faults = BTreeSet::new();
    for (module, direct) in uses {
        let (mut pending, mut seen) = (Vec::from_iter(direct), BTreeSet::new());
        while let Some(used) = pending.pop() {
            match (table.get(module), table.contains_key(used)) {
                (None, _) if used == module => faults.insert(format!("`{module}` is in a cycle")),
                (Some(allowed), true) if !allowed.contains(used) && used != module => {
                    faults.insert(format!("`{module}` uses `{used}`"))
                }
                (Some(_), true) => continue,
                _ => false,
            };
            pending.extend(uses.get(used).into_iter().flatten().filter(|it| seen.insert(*it)));
        }
    }
    faults
}

#[test]
fn modules_depend_one_way_as_the_architecture_says() {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let (uses, table) = (uses(&source), table());
    for folder in uses.keys().filter(|name| source.join(name).is_dir()) {
        assert!(table.contains_key(folder), "the table has no row for `{folder}`");
    }
    let faults = faults(&uses, &table);
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn no_spelling_hides_a_use() {
    let faults_with = |low: &str, shared: &str| {
        let source = tempfile::tempdir().unwrap();
        fs::create_dir(source.path().join("ir")).unwrap();
        let root = "mod api; mod ir; mod mlir; mod shared; pub use api::*; pub use mlir::{A, B};";
        for (path, text) in [("lib.rs", root), ("ir/op.rs", low), ("shared.rs", shared)] {
            fs::write(source.path().join(path), text).unwrap();
        }
        faults(&uses(source.path()), &table()).len()
    };
    for text in [
        "use crate::mlir::parse;",
        "use crate::{\n  ir::{Op, Type},\n  mlir::parse,\n};",
        "fn f() { super::super::mlir::parse() }",
        "use crate::B;",
        "use crate::Program;",
        "use linsat::Program;",
        "use crate::*;",
        "use crate as root;",
        "#[path = \"../mlir/mod.rs\"]\nmod copy;",
        "mod tests;",
        "#[cfg(test)]\nmod tests {\n}\nuse crate::mlir;",
    ] {
        assert_eq!(faults_with(text, ""), 1, "{text}");
    }
    assert_eq!(faults_with("use crate::shared;", "use crate::mlir;"), 1);
    assert_eq!(faults_with("use crate::shared;", "use super::ir;"), 1);
    let allowed =
        "// crate::api\npub(crate) use super::mlir;\nuse crate::{ir::{api, mlir}, shared};
#[cfg(test)]\nmod tests {\n  use crate::api;\n}";
    assert_eq!(faults_with(allowed, ""), 0);
}
