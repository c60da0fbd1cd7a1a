//! Reading the program, and writing files so that none is ever lost or half written.
//!
//! In go paths, and functions that write contents. Out come files, once all are complete. Until then
//! they have no names, so an error or a signal leaves their folders as they were.

mod draft;
mod place;
mod signals;

use std::io::{self, BufWriter, IsTerminal, Read, Write};
use std::path::{Path, PathBuf};
use std::{fs, iter, mem};

use anyhow::{Context, Result, bail};
use itertools::Itertools;
use linsat::Program;

use self::draft::Draft;
use self::place::Place;
use crate::cli::console::Console;

fn is_standard_stream(path: &Path) -> bool {
    path == Path::new("-")
}

/// The canonical path of an input. That of standard input is the file that the shell gave it.
fn file_of(input: &Path) -> Option<PathBuf> {
    fs::canonicalize(if is_standard_stream(input) { Path::new("/dev/stdin") } else { input }).ok()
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

/// Files that take their places together, once all are complete.
#[derive(Default)]
pub(crate) struct Outputs {
    drafts: Vec<Draft>,
    /// The inputs, by their canonical paths.
    spared: Vec<PathBuf>,
}

impl Outputs {
    /// Outputs that may replace one of the `inputs` only as its [`update`](Self::update).
    pub(crate) fn sparing<'a>(inputs: impl IntoIterator<Item = &'a PathBuf>) -> Self {
        Self {
            drafts: Vec::new(),
            spared: inputs.into_iter().filter_map(|it| file_of(it)).collect(),
        }
    }

    /// As [`write`](Self::write), for what may take the place of one of `inputs`: a program that of
    /// a program, or an array that of an array.
    pub(crate) fn update<'a>(
        &mut self,
        inputs: impl IntoIterator<Item = &'a PathBuf>,
        path: Option<&Path>,
        contents: impl FnOnce(&mut dyn Write) -> Result<()>,
    ) -> Result<()> {
        let own = inputs.into_iter().filter_map(|it| file_of(it)).collect_vec();
        let others = self.spared.iter().filter(|it| !own.contains(it)).cloned().collect();
        let spared = mem::replace(&mut self.spared, others);
        let written = self.write(path, contents);
        self.spared = spared;
        written
    }

    /// Writes to `path`, or to standard output if there is none. A closed pipe is no error, since
    /// whoever closes one, as `head` does, has all that they want.
    pub(crate) fn write(
        &mut self,
        path: Option<&Path>,
        contents: impl FnOnce(&mut dyn Write) -> Result<()>,
    ) -> Result<()> {
        match path.filter(|path| !is_standard_stream(path)) {
            Some(path) => self.stage(path, contents).with_context(|| cannot_write(path)),
            None => stream(io::stdout(), contents).context("cannot write to standard output"),
        }
    }

    fn stage(
        &mut self,
        path: &Path,
        contents: impl FnOnce(&mut dyn Write) -> Result<()>,
    ) -> Result<()> {
        let path = match Place::of(path)? {
            Place::Stream(out) => return stream(out, contents),
            Place::File(path) => path,
        };
        if self.spared.contains(&path) {
            bail!("it is an input");
        }
        if self.drafts.iter().any(|other| other.path == path) {
            bail!("two outputs have this path");
        }
        let draft = Draft::new(path)?;
        buffered(&draft.file, contents)?;
        self.drafts.push(draft);
        Ok(())
    }

    pub(crate) fn commit(self) -> Result<()> {
        signals::uninterrupted(|| {
            // Naming can fill the disk, so it ends before any file is replaced.
            let name = |draft: &Draft| draft.name().with_context(|| cannot_write(&draft.path));
            let names: Vec<_> = self.drafts.iter().map(name).try_collect()?;
            iter::zip(names, &self.drafts).try_for_each(|(name, Draft { path, .. })| {
                name.persist(path).map_err(|it| it.error).with_context(|| cannot_write(path))
            })
        })
    }
}

fn cannot_write(path: &Path) -> String {
    format!("cannot write {}", path.display())
}

/// Notes that its reader has gone, which the errors of a serializer may not tell.
struct Pipe<W> {
    out: W,
    is_closed: bool,
}

impl<W> Pipe<W> {
    fn note(&mut self, error: &io::Error) {
        self.is_closed |= error.kind() == io::ErrorKind::BrokenPipe;
    }
}

impl<W: Write> Write for Pipe<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.out.write(bytes).inspect_err(|error| self.note(error))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush().inspect_err(|error| self.note(error))
    }
}

fn stream(out: impl Write, contents: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    let mut pipe = Pipe { out, is_closed: false };
    let written = buffered(&mut pipe, contents);
    if pipe.is_closed { Ok(()) } else { written }
}

fn buffered(out: impl Write, contents: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    let mut out = BufWriter::with_capacity(1 << 16, out);
    contents(&mut out)?;
    Ok(out.flush()?)
}
