//! Reading MLIR's bytecode through an `mlir-opt` on the `PATH`.

use std::io::{self, Seek, Write};
use std::process::{Command, Output};

use super::foreign;
use crate::{Error, Result};

pub(super) const MAGIC: &[u8] = b"ML\xefR";

/// The names that `mlir-opt` is installed under, in the order that they are tried.
const CONVERTERS: [&str; 6] =
    ["mlir-opt-22", "mlir-opt", "mlir-opt-23", "mlir-opt-21", "mlir-opt-20", "mlir-opt-19"];

/// The text of `bytecode`, which is the contents of the file `name`.
pub(super) fn to_text(name: &str, bytecode: &[u8]) -> Result<Vec<u8>> {
    for converter in CONVERTERS {
        match run(converter, bytecode) {
            Ok(output) if output.status.success() => return Ok(output.stdout),
            Ok(output) => {
                let log = String::from_utf8_lossy(&output.stderr);
                let cause = log.lines().next().unwrap_or("it gave no reason");
                let cause = cause.split_once("error: ").map_or(cause, |(_, cause)| cause);
                let message = format!("{name}: `{converter}` cannot read this bytecode: {cause}");
                return Err(foreign::advise(Error::invalid(message), name));
            }
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => {}
            Err(cause) => return Err(Error::io(format!("cannot run `{converter}`"), cause)),
        }
    }
    Err(Error::unsupported(format!(
        "{name} is MLIR bytecode, which linsat reads through `mlir-opt`: \
         put that on the PATH, or save the program as text"
    )))
}

fn run(converter: &str, bytecode: &[u8]) -> io::Result<Output> {
    let mut input = tempfile::tempfile()?;
    input.write_all(bytecode)?;
    input.rewind()?;
    let flags = ["--allow-unregistered-dialect", "--mlir-print-debuginfo"];
    Command::new(converter).args(flags).stdin(input).output()
}
