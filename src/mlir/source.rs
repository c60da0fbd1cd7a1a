//! The text of an input file, however it was saved.

use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::path::Path;
use std::process::Command;
use std::sync::Arc;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};
use memmap2::Mmap;

use crate::ir::{Bytes, Storage};
use crate::{Error, Result};

const BYTECODE_MAGIC: &[u8] = b"ML\xefR";

/// The programs that can turn bytecode into text, in the order that they are tried.
const CONVERTERS: &[&str] = &["mlir-opt-22", "mlir-opt"];

/// MLIR text and the name of its file. Cheap to clone.
#[derive(Clone)]
pub(crate) struct Source {
    name: Arc<str>,
    bytes: Bytes,
}

impl Storage for Mmap {
    fn as_bytes(&self) -> &[u8] {
        self
    }
}

impl Source {
    /// Maps the file at `path`, or reads it if it cannot be mapped, as a pipe cannot.
    pub(crate) fn open(path: &Path) -> Result<Self> {
        let name = path.display().to_string();
        let bytes = load(path).map_err(|cause| Error::unreadable(path, cause))?;
        Self::decode(&name, bytes)
    }

    /// The contents of a file called `name`.
    pub(crate) fn new(name: &str, bytes: Vec<u8>) -> Result<Self> {
        Self::decode(name, Arc::new(bytes))
    }

    fn decode(name: &str, bytes: Bytes) -> Result<Self> {
        let raw = bytes.as_bytes();
        let bytes = if raw.starts_with(BYTECODE_MAGIC) {
            Arc::new(convert_bytecode(name, raw, CONVERTERS)?)
        } else if let Some(encoding) = declared_encoding(raw) {
            Arc::new(encoding.decode_with_bom_removal(raw).0.into_owned().into_bytes())
        } else {
            bytes
        };
        Ok(Self { name: name.into(), bytes })
    }

    /// Gives `error` the file, line and column of its position.
    pub(crate) fn explain(&self, error: Error) -> Error {
        error.in_source(&self.name, self.text())
    }

    pub(crate) fn name(&self) -> &str {
        &self.name
    }

    pub(crate) fn text(&self) -> &[u8] {
        self.bytes.as_bytes()
    }

    pub(super) fn bytes(&self) -> &Bytes {
        &self.bytes
    }
}

#[allow(unsafe_code)]
fn load(path: &Path) -> io::Result<Bytes> {
    let mut file = File::open(path)?;
    let metadata = file.metadata()?;
    if metadata.is_file() && metadata.len() > 0 {
        // SAFETY: The map is read-only, and stays valid unless the file is changed in place.
        // linsat never does that: it replaces an output by renaming, even one that is also the
        // input. Like any compiler that maps its input, it trusts other programs to do the same.
        if let Ok(map) = unsafe { Mmap::map(&file) } {
            return Ok(Arc::new(map));
        }
    }
    let mut bytes = Vec::new();
    file.read_to_end(&mut bytes)?;
    Ok(Arc::new(bytes))
}

/// The encoding that a byte-order mark names, or that a zero beside the first letter gives away.
fn declared_encoding(bytes: &[u8]) -> Option<&'static Encoding> {
    match bytes {
        [0xef, 0xbb, 0xbf, ..] => Some(UTF_8),
        [0xff, 0xfe, ..] | [1..=0x7f, 0, ..] => Some(UTF_16LE),
        [0xfe, 0xff, ..] | [0, 1..=0x7f, ..] => Some(UTF_16BE),
        _ => None,
    }
}

/// The text that the first of `converters` on the `PATH` makes of `bytecode`.
fn convert_bytecode(name: &str, bytecode: &[u8], converters: &[&str]) -> Result<Vec<u8>> {
    let run = |converter| {
        let mut input = tempfile::tempfile()?;
        input.write_all(bytecode)?;
        input.rewind()?;
        let flags = ["--allow-unregistered-dialect", "--mlir-print-debuginfo"];
        Command::new(converter).args(flags).stdin(input).output()
    };
    for converter in converters {
        match run(converter) {
            Ok(output) if output.status.success() => return Ok(output.stdout),
            Ok(output) => {
                let log = String::from_utf8_lossy(&output.stderr);
                let cause = log.lines().next().unwrap_or("it gave no reason");
                let message = format!("{name}: `{converter}` cannot read this bytecode: {cause}");
                return Err(Error::invalid(message));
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bytecode_without_a_converter_says_what_to_do() {
        let error = convert_bytecode("p.mlirbc", BYTECODE_MAGIC, &[]).unwrap_err();
        assert!(error.message().contains("p.mlirbc is MLIR bytecode"), "{error}");
    }
}
