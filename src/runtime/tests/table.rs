//! The table of ops in `docs/lowering.md` against the code that lowers them.

use std::collections::BTreeSet;

use crate::ir::{Cast, Plain};

const MANUAL: &str = include_str!("../../../docs/lowering.md");

/// The files that tell ops apart by name.
const SOURCES: [&str; 5] = [
    include_str!("../../llvm/lower/dispatch.rs"),
    include_str!("../../llvm/symbols.rs"),
    include_str!("../../codegen/restate/mod.rs"),
    include_str!("../../codegen/restate/affine.rs"),
    include_str!("../../codegen/written.rs"),
];

/// The ops that something else recognizes.
const OTHERS: [&str; 4] = ["arith.cmpf", "arith.cmpi", "scf.forall", "scf.reduce.return"];

/// Each row of the table is a dialect and then its ops, all in backquotes.
fn documented() -> BTreeSet<String> {
    let section = MANUAL.split("\n## ").find(|section| section.starts_with("Ops\n")).unwrap();
    let ops_of = |row: &str| {
        let names: Vec<_> = row.split('`').skip(1).step_by(2).collect();
        names[1..].iter().map(|op| format!("{}.{op}", names[0])).collect::<Vec<_>>()
    };
    section.lines().filter(|line| line.starts_with("| `")).flat_map(ops_of).collect()
}

fn lowered() -> BTreeSet<String> {
    let is_op = |text: &&str| {
        let is_word = |part: &str| {
            !part.is_empty()
                && !part.ends_with('_')
                && part.bytes().all(|it| it.is_ascii_lowercase() || it == b'_')
        };
        // The ops on tensors have a manual of their own.
        let is_elsewhere = text.starts_with("tensor.") || text.starts_with("linsat.");
        text.contains('.') && text.split('.').all(is_word) && !is_elsewhere
    };
    let named =
        SOURCES.iter().flat_map(|source| source.split('"').skip(1).step_by(2)).filter(is_op);
    let scalar = Plain::ALL.iter().map(|op| op.name()).chain(Cast::ALL.iter().map(|op| op.name()));
    named.chain(scalar).chain(OTHERS).map(str::to_owned).collect()
}

#[test]
fn the_manual_lists_exactly_the_ops_that_are_lowered() {
    let (documented, lowered) = (documented(), lowered());
    let missing: Vec<_> = lowered.difference(&documented).collect();
    let stale: Vec<_> = documented.difference(&lowered).collect();
    assert!(missing.is_empty() && stale.is_empty(), "add {missing:?}, and remove {stale:?}");
}
