"""The exceptions: one class for each kind of error that the library tells apart."""


class Error(Exception):
    """Any failure of linsat. It prints as `file:line:column: message` and the source line."""

    message: str
    """The cause, without its place."""
    line: int | None
    """The line that the error points at, counted from 1."""
    column: int | None
    """The column, likewise."""

    def __init__(self, text: str) -> None:
        super().__init__(text)
        self.message, self.line, self.column = text, None, None


class InvalidError(Error, ValueError):
    """A program, a rule, an option or an argument is malformed."""


class UnsupportedError(Error):
    """The input is valid, but linsat cannot do what was asked with it."""


class ExecutionError(Error, RuntimeError):
    """A check failed while the program ran: an assertion, an index, a size or an allocation."""


class MismatchError(Error):
    """Optimizing changed a result, as `verify=True` or `costs` found."""


class ForbiddenError(Error):
    """The rules reach no program that meets what is pinned and forbidden."""


class IoError(Error, OSError):
    """A file or a library, such as libLLVM, could not be read or written."""


class InternalError(Error):
    """linsat broke one of its own invariants, or panicked. Always a bug."""


# Tracebacks and pickles then use the names that users know.
for _class in (Error, *Error.__subclasses__()):
    _class.__module__ = "linsat"
