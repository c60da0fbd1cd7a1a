//! The text of an input file, however it was saved.

use std::borrow::Cow;
use std::path::Path;
use std::sync::Arc;

use super::{bytecode, foreign, mapping};
use crate::error::Lines;
use crate::ir::Bytes;
use crate::{Error, Result, input};

/// MLIR text and the name of its file. Cheap to clone.
#[derive(Clone)]
pub(crate) struct Source {
    name: Arc<str>,
    bytes: Bytes,
    lines: Arc<Lines>,
}

impl Source {
    pub(crate) fn open(path: &Path) -> Result<Self> {
        let bytes = mapping::load(path).map_err(|cause| Error::unreadable(path, cause))?;
        Self::decode(&path.display().to_string(), bytes)
    }

    /// The contents of a file called `name`.
    pub(crate) fn new(name: &str, bytes: Vec<u8>) -> Result<Self> {
        Self::decode(name, Arc::new(bytes))
    }

    fn decode(name: &str, bytes: Bytes) -> Result<Self> {
        let raw = bytes.as_bytes();
        let text = match raw.starts_with(bytecode::MAGIC) {
            true => Cow::Owned(bytecode::to_text(name, raw)?),
            false => input::decode(name, raw, "MLIR")?,
        };
        let bytes = match text {
            Cow::Borrowed(text) if text.len() == raw.len() => bytes,
            converted => Arc::new(converted.into_owned()),
        };
        Ok(Self { name: name.into(), bytes, lines: Arc::default() })
    }

    /// Gives `error` the file, line and column of its position and, if it blames a dialect that
    /// another tool lowers, the command for that.
    pub(crate) fn explain(&self, error: Error) -> Error {
        if error.position().is_none() || self.check().is_err() {
            return error;
        }
        foreign::advise(error, &self.name).in_lines(&self.name, self.text(), &self.lines)
    }

    pub(crate) fn name(&self) -> &str {
        &self.name
    }

    /// Fails if the file has changed, and its [`text`](Self::text) must not be read.
    pub(crate) fn check(&self) -> Result<()> {
        self.bytes.check()
    }

    pub(crate) fn text(&self) -> &[u8] {
        self.bytes.as_bytes()
    }

    pub(super) fn bytes(&self) -> &Bytes {
        &self.bytes
    }
}
