//! Reading the program, and writing files so that none is ever lost or half written.

use std::fs::{self, File};
use std::io::{self, BufWriter, IsTerminal, Read, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use linsat::Program;
use serde::Serialize;
use tempfile::NamedTempFile;

use crate::cli::console::Console;

/// The version of the keys in a report. Later versions only add keys.
const REPORT_FORMAT: u32 = 1;

fn is_standard_stream(path: &Path) -> bool {
    path == Path::new("-")
}

pub(crate) fn read_program(path: &Path, console: &Console) -> Result<Program> {
    console.busy("reading");
    if !is_standard_stream(path) {
        return Ok(Program::open(path)?);
    }
    let mut bytes = Vec::new();
    io::stdin().read_to_end(&mut bytes).context("cannot read standard input")?;
    Ok(Program::from_bytes("<stdin>", bytes)?)
}

pub(crate) fn refuse_terminal() -> Result<()> {
    if io::stdout().is_terminal() {
        bail!("machine code is not written to a terminal; name a file with -o");
    }
    Ok(())
}

pub(crate) fn is_broken_pipe(error: &anyhow::Error) -> bool {
    error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
}

/// Files that are written beside their places, and move there together once all are complete.
#[derive(Default)]
pub(crate) struct Outputs(Vec<(NamedTempFile, PathBuf)>);

impl Outputs {
    /// Writes to `path`, or to standard output if there is none.
    pub(crate) fn write(
        &mut self,
        path: Option<&Path>,
        contents: impl FnOnce(&mut dyn Write) -> Result<()>,
    ) -> Result<()> {
        match path.filter(|path| !is_standard_stream(path)) {
            Some(path) => self
                .stage(path, contents)
                .with_context(|| format!("cannot write {}", path.display())),
            None => {
                buffered(io::stdout().lock(), contents).context("cannot write to standard output")
            }
        }
    }

    /// Writes `report` as JSON, if there is a `path` for it.
    pub(crate) fn report(&mut self, path: Option<&Path>, report: &impl Serialize) -> Result<()> {
        #[derive(Serialize)]
        struct Versioned<T> {
            format: u32,
            #[serde(flatten)]
            report: T,
        }
        path.map_or(Ok(()), |path| {
            self.write(Some(path), |out| {
                serde_json::to_writer_pretty(
                    &mut *out,
                    &Versioned { format: REPORT_FORMAT, report },
                )?;
                Ok(writeln!(out)?)
            })
        })
    }

    fn stage(
        &mut self,
        path: &Path,
        contents: impl FnOnce(&mut dyn Write) -> Result<()>,
    ) -> Result<()> {
        let existing = fs::metadata(path).ok();
        // A device or a pipe cannot be replaced, and holds nothing to lose.
        if existing.as_ref().is_some_and(|metadata| !metadata.is_file()) {
            return buffered(File::create(path)?, contents);
        }
        // Through any link, so that the link stays one.
        let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
        if self.0.iter().any(|(_, other)| *other == path) {
            bail!("two outputs have this path");
        }
        let folder = path.parent().context("it is not a file's path")?;
        if !folder.is_dir() {
            bail!("there is no folder {}", folder.display());
        }
        let readable = fs::Permissions::from_mode(0o666);
        let file =
            tempfile::Builder::new().prefix(".linsat-").permissions(readable).tempfile_in(folder);
        // Without the name of the temporary file, which means nothing to the user.
        let file = file.map_err(|error| io::Error::from(error.kind()))?;
        if let Some(metadata) = existing {
            file.as_file().set_permissions(metadata.permissions())?;
        }
        buffered(file.as_file(), contents)?;
        self.0.push((file, path));
        Ok(())
    }

    pub(crate) fn commit(self) -> Result<()> {
        for (file, path) in self.0 {
            file.persist(&path)
                .map_err(|error| error.error)
                .with_context(|| format!("cannot write {}", path.display()))?;
        }
        Ok(())
    }
}

fn buffered(out: impl Write, contents: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    let mut out = BufWriter::with_capacity(1 << 16, out);
    contents(&mut out)?;
    Ok(out.flush()?)
}
