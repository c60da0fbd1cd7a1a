"""Programs, and all that can stand for one."""

from __future__ import annotations

import functools
import os
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Protocol, Self, TypeAlias

from . import _native
from ._errors import IoError

if TYPE_CHECKING:
    from numpy.typing import NDArray

Path: TypeAlias = str | os.PathLike[str]


class Module(Protocol):
    """A module of MLIR's own Python bindings, as torch-mlir, IREE and JAX make them."""

    @property
    def operation(self) -> Any: ...


@dataclass(frozen=True, kw_only=True)
class Signature:
    """A function's name, and the types of its arguments and results as MLIR spells them."""

    name: str
    arguments: list[str]
    results: list[str]

    @classmethod
    def _of(cls, name: str, arguments: list[str], results: list[str]) -> Self:
        return cls(name=name, arguments=arguments, results=results)

    def __str__(self) -> str:
        return f"@{self.name}({', '.join(self.arguments)}) -> ({', '.join(self.results)})"


class Program:
    """An MLIR module that has been read and checked. It prints, and pickles, as MLIR text."""

    name: str
    """What messages call it."""

    def __init__(self, text: str | bytes, *, name: str = "<string>") -> None:
        self.name = name
        self._native = _native.Program(name, text.encode() if isinstance(text, str) else text)

    @classmethod
    def open(cls, path: Path) -> Self:
        """Reads a file. The program does not depend on the file afterwards."""
        return cls._of(_native.Program.open(path), label(path))

    @classmethod
    def _of(cls, native: _native.Program, name: str) -> Self:
        program = cls.__new__(cls)
        program.name, program._native = name, native
        return program

    def signature(self, *, entry: str | None = None) -> Signature:
        """That of the function `entry`: by default the only public one, or else `main`."""
        return Signature._of(*self._native.signature(entry))

    def sample(
        self, *, entry: str | None = None, seed: int = 0, size: int = 128
    ) -> tuple[NDArray[Any], ...]:
        """The random arguments that `linsat run` would draw, with every dynamic size `size`."""
        return self._native.sample(entry, seed, size)

    def interpret(self, *arguments: object, entry: str | None = None) -> Any:
        """Calls a function as written, in the reference interpreter: slow, but needing no LLVM.

        Arguments and results are those of a compiled `Function`.
        """
        results = self._native.interpret(entry, arguments)
        return results[0] if len(results) == 1 else results

    def __str__(self) -> str:
        return self._native.text()

    def __repr__(self) -> str:
        return f"<linsat.Program {self.name}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return functools.partial(type(self), name=self.name), (str(self),)


Source: TypeAlias = Program | str | bytes | os.PathLike[str] | Module
"""A program, MLIR text, a path or an MLIR module. A string of one line without a `{` is a path."""


def as_path(source: Source) -> Path | None:
    """The file that `source` names, if it names one."""
    if isinstance(source, str):
        return None if "{" in source or "\n" in source else source
    return source if isinstance(source, os.PathLike) else None


def label(path: Path) -> str:
    """`path` as valid Unicode, for messages."""
    return os.fsencode(path).decode(errors="replace")


def read(path: Path) -> bytes:
    """The contents of a file, or an `IoError`."""
    try:
        with open(os.fspath(path), "rb") as file:
            return file.read()
    except OSError as error:
        raise IoError(f"cannot read {label(path)}: {error.strerror}") from None


def as_text(source: Source) -> bytes:
    """The MLIR of `source`, which is not checked."""
    if (path := as_path(source)) is not None:
        return read(path)
    if isinstance(source, bytes):
        return source
    if isinstance(source, str | Program):
        return str(source).encode()
    if (operation := getattr(source, "operation", None)) is None:
        found = type(source).__name__
        raise TypeError(f"expected MLIR text, a path, a Program or an MLIR module, not {found}")
    return bytes(operation.get_asm(binary=True))


def as_program(source: Source) -> Program:
    """`source`, read and checked."""
    if isinstance(source, Program):
        return source
    path = as_path(source)
    return Program(as_text(source)) if path is None else Program.open(path)
