//! What the integration tests share: cases in `.mlir` files, and comparing results.

#![allow(dead_code, reason = "each test crate uses a part")]

pub(crate) mod upstream;

use std::fs;
use std::path::Path;

use linsat::{FpMode, Options, Program, Tensor};
#[allow(unused_imports, reason = "each test crate uses a part")]
pub(crate) use upstream::accepts as upstream_accepts;

/// One part of a file, between `// -----` lines.
pub(crate) struct Case {
    /// The file, and the line where the case starts.
    pub(crate) name: String,
    pub(crate) text: String,
}

impl Case {
    /// What follows `// KEY:` on each line that has it.
    pub(crate) fn directives<'a>(&'a self, key: &'a str) -> impl Iterator<Item = &'a str> {
        let value = move |line: &'a str| {
            line.trim().strip_prefix("// ")?.strip_prefix(key)?.strip_prefix(':')
        };
        self.text.lines().filter_map(value).map(str::trim)
    }

    pub(crate) fn fp(&self) -> FpMode {
        self.directives("FP").next().map_or(FpMode::Relaxed, |mode| mode.parse().unwrap())
    }

    pub(crate) fn program(&self) -> Program {
        Program::from_bytes(&self.name, self.text.clone().into_bytes())
            .unwrap_or_else(|e| panic!("{e}"))
    }
}

/// Every case in a folder of `tests/`, or those whose name holds `$CASE`.
pub(crate) fn cases(folder: &str) -> Vec<Case> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests").join(folder);
    let mut paths: Vec<_> =
        fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    let mut cases = Vec::new();
    for path in paths.iter().filter(|path| path.extension().is_some_and(|end| end == "mlir")) {
        let mut line = 1;
        for text in fs::read_to_string(path).unwrap().split("// -----\n") {
            let name = format!("{}:{line}", path.file_name().unwrap().display());
            line += text.lines().count() + 1;
            cases.push(Case { name, text: text.to_owned() });
        }
    }
    let wanted = std::env::var("CASE").unwrap_or_default();
    cases.retain(|case| case.name.contains(&wanted));
    cases
}

/// Runs `check` on every case, and reports all the failures together.
pub(crate) fn check_each(cases: &[Case], check: impl Fn(&Case) -> Result<(), String>) {
    let failures: Vec<_> = cases
        .iter()
        .filter_map(|case| Some(format!("{}: {}", case.name, check(case).err()?)))
        .collect();
    assert!(failures.is_empty(), "{}", failures.join("\n\n"));
}

/// Whether `actual` is what `fp` allows in the place of `expected`.
pub(crate) fn agree(expected: &[Tensor], actual: &[Tensor], fp: FpMode) -> Result<(), String> {
    if expected.len() != actual.len() {
        return Err(format!("{} results, not {}", actual.len(), expected.len()));
    }
    match expected.iter().zip(actual).find(|(want, got)| !got.agrees_with(want, fp)) {
        Some((want, got)) => {
            Err(format!("got {got:?}, not {want:?}: an error of {:.1e}", got.relative_error(want)))
        }
        None => Ok(()),
    }
}

/// Checks that `program`, compiled with `options`, computes `expected`.
pub(crate) fn compiles_to(
    expected: &[Tensor],
    program: &Program,
    arguments: &[Tensor],
    options: &Options,
    fp: FpMode,
) -> Result<(), String> {
    let compiled = program.compile(&options.clone().fp(fp)).map_err(|error| error.to_string())?;
    agree(expected, &compiled.call(arguments).map_err(|error| error.to_string())?, fp)
}
