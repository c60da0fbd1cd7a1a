//! Prints the public API of the crate that a file of rustdoc's JSON describes.

/// Auto traits beyond `Send` and `Sync`, which are not promised, and what `PartialEq` implies.
const UNLISTED: [&str; 5] = ["Freeze", "Unpin", "UnwindSafe", "UnsafeUnpin", "StructuralPartialEq"];

fn main() -> Result<(), public_api::Error> {
    let json = std::env::args_os().nth(1).expect("name the JSON file");
    let api = public_api::Builder::from_rustdoc_json(json).omit_blanket_impls(true).build()?;
    let is_listed = |line: &String| !UNLISTED.iter().any(|it| line.contains(&format!("{it} for ")));
    api.items().map(ToString::to_string).filter(is_listed).for_each(|line| println!("{line}"));
    Ok(())
}
