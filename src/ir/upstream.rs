//! Upstream MLIR as a witness for the tests.

use std::io::{ErrorKind, Seek, Write};
use std::process::Command;

/// What a run of `mlir-opt` wrote.
pub(crate) struct Output {
    pub(crate) succeeded: bool,
    pub(crate) printed: String,
    /// What it printed, exactly: bytecode is not text.
    pub(crate) bytes: Vec<u8>,
    pub(crate) complaints: String,
}

/// Runs `mlir-opt-22` on `text`. `None` if it is not on `PATH`.
pub(crate) fn mlir_opt(flags: &[&str], text: &str) -> Option<Output> {
    let mut input = tempfile::tempfile().unwrap();
    input.write_all(text.as_bytes()).and_then(|()| input.rewind()).unwrap();
    let output = match Command::new("mlir-opt-22").args(flags).stdin(input).output() {
        Err(error) if error.kind() == ErrorKind::NotFound => return None,
        output => output.unwrap(),
    };
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    Some(Output {
        succeeded: output.status.success(),
        printed: text(&output.stdout),
        complaints: text(&output.stderr),
        bytes: output.stdout,
    })
}
