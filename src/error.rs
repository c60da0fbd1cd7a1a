//! The one error type, and the place in a source file that an error points to.

use std::fmt;
use std::path::Path;
use std::sync::{Arc, OnceLock};

/// The result of any call that bad input can make fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong, broadly.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A program, a rule file or an argument is malformed.
    Invalid,
    /// The input is valid, but linsat cannot do what was asked with it.
    Unsupported,
    /// A check failed while the program ran: an assertion, an index, a size or an allocation.
    Runtime,
    /// [`Options::verify`](crate::Options::verify) found that optimizing changed a result.
    Mismatch,
    /// The rules reach no program without an op that [`Options::forbid`](crate::Options::forbid) names.
    Forbidden,
    /// A file or a library could not be read or written.
    Io,
    /// A [`Cancel`](crate::Cancel) was set before the work was done.
    Cancelled,
    /// linsat broke one of its own invariants. Always a bug.
    Internal,
}

/// A byte offset into the source text that an op was read from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Position(pub(crate) usize);

/// Where the lines of one text start. They are found at its first error, so that a warning for
/// each of many ops does not read the whole text again.
#[derive(Default)]
pub(crate) struct Lines(OnceLock<Vec<usize>>);

impl Lines {
    /// The number of the line of `text` that holds `offset`, and where that line starts.
    fn find(&self, text: &[u8], offset: usize) -> (usize, usize) {
        let after_breaks = || memchr::memchr_iter(b'\n', text).map(|at| at + 1);
        let starts = self.0.get_or_init(|| [0].into_iter().chain(after_breaks()).collect());
        let line = starts.partition_point(|&start| start <= offset);
        (line, starts[line - 1])
    }
}

/// A position resolved against its source, with enough of the line to show it.
#[derive(Clone, Debug)]
struct Excerpt {
    file: Arc<str>,
    line: usize,
    column: usize,
    text: String,
    /// Characters of `text` before the one that the error points at.
    caret: usize,
}

/// An error with its cause and, where it has one, its place in the input.
///
/// It displays as `file:line:column: cause`, followed by the source line.
#[derive(Clone, Debug)]
pub struct Error(Box<Details>);

#[derive(Clone, Debug)]
struct Details {
    kind: ErrorKind,
    message: String,
    position: Option<Position>,
    excerpt: Option<Excerpt>,
}

/// Bytes of a source line shown on each side of an error. A line of weights can be megabytes long.
const CONTEXT_BYTES: usize = 100;

/// Bytes kept at each end of a message about the input, which may quote a name or a type of any size.
const KEPT_BYTES: usize = 700;

/// `message` without the middle of a long one, and without what a terminal would take as commands.
fn abridged(mut message: String) -> String {
    if message.len() > 2 * KEPT_BYTES {
        let start = message.floor_char_boundary(KEPT_BYTES);
        let end = message.ceil_char_boundary(message.len() - KEPT_BYTES);
        message.replace_range(start..end, " [...] ");
    }
    message.replace(|letter: char| letter.is_control() && letter != '\n', " ")
}

impl Error {
    pub(crate) fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self(Box::new(Details { kind, message: message.into(), position: None, excerpt: None }))
    }

    pub(crate) fn invalid(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Invalid, abridged(message.into()))
    }

    pub(crate) fn unsupported(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Unsupported, abridged(message.into()))
    }

    pub(crate) fn runtime(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Runtime, message)
    }

    pub(crate) fn internal(message: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Internal, format!("{message} (this is a bug in linsat)"))
    }

    /// A failure to read or write `what`.
    pub(crate) fn io(what: impl fmt::Display, cause: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Io, format!("{what}: {cause}"))
    }

    /// A failure to read the file at `path`.
    pub(crate) fn unreadable(path: &Path, cause: impl fmt::Display) -> Self {
        Self::io(format_args!("cannot read {}", path.display()), cause)
    }

    /// Points the error at `position`, unless it already points at something more specific.
    pub(crate) fn at(mut self, position: impl Into<Option<Position>>) -> Self {
        self.0.position = self.0.position.or(position.into());
        self
    }

    /// The position, until it is resolved.
    pub(crate) fn position(&self) -> Option<Position> {
        self.0.position
    }

    /// Follows the cause with what to do about it.
    pub(crate) fn advise(mut self, advice: &str) -> Self {
        self.0.message.extend(["; ", advice]);
        self
    }

    /// Resolves the error's position against the text that it is an offset into.
    pub(crate) fn in_source(self, file: &Arc<str>, text: &[u8]) -> Self {
        self.in_lines(file, text, &Lines::default())
    }

    /// The same, for a text that may have many errors.
    pub(crate) fn in_lines(mut self, file: &Arc<str>, text: &[u8], lines: &Lines) -> Self {
        let Some(Position(offset)) = self.0.position.take() else { return self };
        let (before, after) = text.split_at(offset.min(text.len()));
        let (line, line_start) = lines.find(text, before.len());
        let head = &before[line_start..];
        let tail = after.iter().take(CONTEXT_BYTES).take_while(|&&b| !matches!(b, b'\n' | b'\r'));
        let shown = String::from_utf8_lossy(&head[head.len().saturating_sub(CONTEXT_BYTES)..]);
        let text = format!("{shown}{}", String::from_utf8_lossy(&after[..tail.count()]));
        self.0.excerpt = Some(Excerpt {
            file: file.clone(),
            line,
            column: head.len() + 1,
            text: text.replace(char::is_control, " "),
            caret: shown.chars().count(),
        });
        self
    }

    /// What went wrong, broadly.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The cause, without its position.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// The line and column that the error points at, both counted from 1.
    pub fn line_and_column(&self) -> Option<(usize, usize)> {
        self.0.excerpt.as_ref().map(|excerpt| (excerpt.line, excerpt.column))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(Excerpt { file, line, column, text, caret }) = &self.0.excerpt else {
            return f.write_str(&self.0.message);
        };
        let gutter = " ".repeat(line.to_string().len());
        writeln!(f, "{file}:{line}:{column}: {}", self.0.message)?;
        write!(f, " {line} | {text}\n {gutter} | {:caret$}^", "")
    }
}

impl std::error::Error for Error {}
