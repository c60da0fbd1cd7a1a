//! Runs each public function in `tests/lower/*.mlir`.
//!
//! A function is followed by `// gives:` and the elements of each of its results, or by `// fails:`
//! and the message of an error, which must point at a line that ends in `// <- here`.

use itertools::Itertools;

use super::{FOLDER, parse, targets};
use crate::ErrorKind;
use crate::ir::{FpMode, Module};
use crate::llvm::{Emit, Target};
use crate::mlir::Source;
use crate::runtime::{Executable, Setup};

fn fixtures() -> impl Iterator<Item = String> {
    let paths = std::fs::read_dir(FOLDER).unwrap().map(|entry| entry.unwrap().path()).sorted();
    paths
        .filter(|path| path.extension().is_some_and(|end| end == "mlir"))
        .map(|path| std::fs::read_to_string(path).unwrap())
}

/// What a call comes to, in the words of a fixture.
fn outcome(executable: &Executable, function: &str, source: &Source, text: &str) -> String {
    match executable.call(function, &[]).map_err(|error| source.explain(error)) {
        Ok(results) => {
            let mut lists = results.iter().map(|it| format!("[{}]", it.to_f64().iter().join(", ")));
            format!("// gives: {}", lists.join(" "))
        }
        Err(error) => {
            assert_eq!(error.kind(), ErrorKind::Runtime, "{error}");
            let (line, _) = error.line_and_column().unwrap();
            assert!(text.lines().nth(line - 1).unwrap().ends_with("// <- here"), "{error}");
            format!("// fails: {}", error.message())
        }
    }
}

fn entries(module: &Module) -> impl Iterator<Item = &str> {
    module.functions().filter(|function| function.is_public()).map(|function| function.name)
}

#[test]
fn fixtures_give_what_they_say() {
    let settings = [(FpMode::Relaxed, 3), (FpMode::Strict, 1)];
    for text in fixtures() {
        let (source, module) = parse(&text);
        let is_expectation =
            |line: &&str| line.starts_with("// gives:") || line.starts_with("// fails:");
        let expected = text.lines().filter(is_expectation).collect_vec();
        for (target, (fp, threads)) in targets().iter().cartesian_product(settings) {
            let executable = Executable::load(&module, &Setup::new(target, fp, threads))
                .unwrap_or_else(|error| panic!("{}", source.explain(error)));
            // Twice, since neither a success nor a failure may disturb the next call.
            for _ in 0..2 {
                let found = entries(&module).map(|name| outcome(&executable, name, &source, &text));
                assert_eq!(found.collect_vec(), expected, "on {} in {fp} mode", target.cpu);
            }
        }
    }
}

#[test]
fn fixtures_compile_for_each_architecture() {
    for (text, triple) in fixtures().cartesian_product(["x86_64-linux-gnu", "aarch64-linux-gnu"]) {
        let target = Target::new(Some(triple), None).unwrap();
        let object = super::standalone::emitted(&parse(&text).1, &target, Emit::Object);
        assert!(object.starts_with(b"\x7fELF"));
    }
}
