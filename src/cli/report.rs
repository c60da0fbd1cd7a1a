//! `--report`.

use std::path::Path;

use anyhow::Result;
use serde::Serialize;

use crate::cli::files::Outputs;

/// Gives its version to a report that holds none of the library's, which have one already.
#[derive(Serialize)]
pub(crate) struct Versioned<T> {
    format: u32,
    #[serde(flatten)]
    report: T,
}

impl<T> Versioned<T> {
    pub(crate) fn new(report: T) -> Self {
        Self { format: linsat::Report::FORMAT, report }
    }
}

/// Writes `report` as JSON, if there is a `path` for it.
pub(crate) fn write(
    outputs: &mut Outputs,
    path: Option<&Path>,
    report: &impl Serialize,
) -> Result<()> {
    let Some(path) = path else { return Ok(()) };
    let text = serde_json::to_string_pretty(report)?;
    outputs.write(Some(path), |out| Ok(writeln!(out, "{text}")?))
}
