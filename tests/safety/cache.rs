//! The cache of code, as the command line meets it. `llvm/objects.rs` flips each bit of a file.

use crate::shell::{can, run};

/// `again` runs with the cache, and expects the first result. `$file` is one of the cache's.
const START: &str = r#"
"$linsat" run small.mlir --output first.npy
again() { "$@" "$linsat" run small.mlir --output - | cmp - first.npy; }
files=("$LINSAT_CACHE"/objects/*); file=${files[0]}; cp "$file" whole
"#;

#[test]
fn whatever_lies_in_a_files_place_is_replaced() {
    let script = r#"
        damages=(
          'head -c -1 whole >'
          'touch'
          'mkdir'
          'mkfifo'
          'ln -s /dev/zero'
          'truncate -s 1T'
          'sed "1s/object 1/object 0/" whole >'
          'cp "${files[1]}"'
        )
        for damage in "${damages[@]}"; do
          rm "$file"; eval "$damage \"\$file\""
          again; cmp "$file" whole
        done"#;
    run(&format!("{START}{script}"));
}

#[test]
fn a_cache_that_cannot_be_written_is_done_without() {
    let script = r#"
        rm "${files[@]}"
        noted() { local said; said=$(again "$@" 2>&1); [[ $said == *"code is not cached"* ]]; }
        noted limited -f 1
        [[ ! $(ls -A "$LINSAT_CACHE/objects") ]]
        chmod a-w "$LINSAT_CACHE/objects"
        noted humbly"#;
    if can("humbly true") {
        run(&format!("{START}{script}"));
    }
}

#[test]
fn processes_fill_one_cache_at_once() {
    let script = r#"
        rm -r "$LINSAT_CACHE/objects"
        for _ in 1 2 3 4; do again & started+=($!); done
        for id in "${started[@]}"; do wait $id; done
        cmp "$file" whole"#;
    run(&format!("{START}{script}"));
}
