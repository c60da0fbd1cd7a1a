//! An e-graph from JSON, or from saturating a program.

use std::fs;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use clap::Args;
use linsat::EGraph;

use crate::cli::args::{Entry, Search};
use crate::cli::console::Console;
use crate::cli::{costs, files};

/// What makes an e-graph of a program.
#[derive(Args)]
pub(super) struct Saturation {
    #[command(flatten)]
    entry: Entry,

    #[command(flatten)]
    search: Search,

    #[command(flatten)]
    cost: costs::Choice,
}

impl Saturation {
    pub(super) fn inputs(&self) -> impl Iterator<Item = &PathBuf> {
        self.search.inputs().iter().chain(&self.cost.cost)
    }

    pub(super) fn egraph(&self, path: &Path, console: &Console) -> Result<EGraph> {
        let program = files::read_program(path, console)?;
        let options = self.cost.apply(self.search.options(console)?)?;
        Ok(program.egraph(&self.entry.apply(options))?)
    }
}

pub(super) fn read(
    path: &Path,
    roots: &[String],
    saturation: &Saturation,
    console: &Console,
) -> Result<EGraph> {
    if path.extension().is_some_and(|end| end == "mlir") {
        if !roots.is_empty() {
            bail!(
                "--root is for JSON; write the e-graph of {} with `linsat egraph`",
                path.display()
            );
        }
        return saturation.egraph(path, console);
    }
    console.busy("reading");
    let (name, text) = if path == "-" {
        let mut bytes = Vec::new();
        ("<stdin>".to_owned(), io::stdin().read_to_end(&mut bytes).map(|_| bytes))
    } else {
        (path.display().to_string(), fs::read(path))
    };
    let text = text.with_context(|| format!("cannot read {name}"))?;
    let roots: Vec<_> = roots.iter().map(String::as_str).collect();
    Ok(EGraph::from_json(&name, &text, &roots)?)
}
