//! Prints the public API of the crate that a file of rustdoc's JSON describes, in lines that do not
//! depend on how its source is laid out.

use std::collections::BTreeSet;

/// Auto traits beyond `Send` and `Sync`, which are not promised, and what `PartialEq` implies.
const TRAITS: [&str; 4] = ["Freeze", "Unpin", "UnwindSafe", "StructuralPartialEq"];
/// What the line of its trait says already.
const METHODS: [&str; 7] = ["clone(", "cmp(", "eq(", "fmt(", "hash<", "partial_cmp(", "serialize<"];

fn is_listed(line: &str) -> bool {
    match line.starts_with("impl") {
        true => line
            .split_once(" for ")
            .is_some_and(|(head, _)| !TRAITS.iter().any(|it| head.ends_with(it))),
        false => !METHODS.iter().any(|it| line.contains(&format!("::{it}"))),
    }
}

fn main() -> Result<(), public_api::Error> {
    let json = std::env::args_os().nth(1).expect("name the JSON file");
    let api = public_api::Builder::from_rustdoc_json(json).omit_blanket_impls(true).build()?;
    let lines: BTreeSet<_> = api.items().map(ToString::to_string).collect();
    lines.iter().filter(|line| is_listed(line)).for_each(|line| println!("{line}"));
    Ok(())
}
