//! What the integration tests share: cases in `.mlir` files, and comparing results.

#![allow(dead_code, reason = "each test crate uses a part")]

use std::fs;
use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};

use linsat::{ElementType, FpMode, Options, Program, Tensor};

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
    for (want, got) in expected.iter().zip(actual).filter(|(want, got)| want != got) {
        let tolerance = match want.element_type() {
            _ if fp == FpMode::Strict => 0.0,
            ElementType::F64 => 1e-12,
            ElementType::F32 => 1e-4,
            ElementType::F16 => 2e-2,
            ElementType::BF16 => 1e-1,
            _ => return Err(format!("got {got:?}, not {want:?}")),
        };
        if (want.element_type(), want.shape()) != (got.element_type(), got.shape()) {
            return Err(format!("got {got:?}, not {want:?}"));
        }
        let (want, got) = (want.to_f64(), got.to_f64());
        let scale =
            want.iter().filter(|x| x.is_finite()).fold(0.0, |most: f64, x| most.max(x.abs()));
        let close = |(a, b): (&f64, &f64)| match fp {
            FpMode::Strict => a.to_bits() == b.to_bits() || (a.is_nan() && b.is_nan()),
            _ => (a - b).abs() <= tolerance * scale || !(a.is_finite() || b.is_finite()),
        };
        if let Some(at) = want.iter().zip(&got).position(|pair| !close(pair)) {
            return Err(format!("element {at} is {}, not {}", got[at], want[at]));
        }
    }
    Ok(())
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

/// Checks `text` with upstream's `mlir-opt-22`, where that is installed. CI installs it.
pub(crate) fn upstream_accepts(text: &str) -> Result<(), String> {
    let mut command = Command::new("mlir-opt-22");
    let Ok(mut child) =
        command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::piped()).spawn()
    else {
        return Ok(());
    };
    child.stdin.take().unwrap().write_all(text.as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    if output.status.success() {
        Ok(())
    } else {
        Err(String::from_utf8_lossy(&output.stderr).into_owned())
    }
}
