"""Libraries of rewrite rules."""

from __future__ import annotations

import codecs
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, TypeAlias

from . import _native
from ._errors import InvalidError
from ._program import Path, label, read
from ._report import Record

Step: TypeAlias = tuple[str, tuple[Any, ...]]
"""A method of the native rules, and its arguments."""


@dataclass(frozen=True, kw_only=True)
class RuleInfo(Record):
    """One rule as its file states it."""

    name: str
    group: str
    """The name of its file, without the folder and the extension."""
    fp: str
    """The strictest mode in which it holds."""
    comment: str


@dataclass(frozen=True, kw_only=True)
class RuleCheck(Record):
    """What `Rules.check` found for one rule, or for one member of a `:for` family."""

    name: str
    member: str
    """What the `:for` variables stand for, as in `?op = addf`."""
    trials: int
    """On how many distinct terms the two sides agreed."""
    failure: str | None
    """A counterexample, or why the rule could not be tested."""


class Rules:
    """Rewrite rules: at first the built-in ones. Each method gives a new library.

    `rules/README.md` in the repository teaches the notation. A pickle holds the rules' text, and
    so needs none of their files.
    """

    def __init__(self) -> None:
        self._native = _native.Rules()
        self._steps: tuple[Step, ...] = ()

    @staticmethod
    def none() -> Rules:
        """No rules."""
        return Rules().only()

    def with_text(self, text: str, *, name: str = "custom.rules") -> Rules:
        """These rules, and those in `text`, as if it were read from a file called `name`."""
        return self._then("with_text", (name, text))

    def with_file(self, path: Path) -> Rules:
        """These rules, and those of a file."""
        data = read(path)
        encoding = "utf-16" if data.startswith((codecs.BOM_LE, codecs.BOM_BE)) else "utf-8"
        try:
            return self.with_text(data.decode(encoding), name=label(path))
        except UnicodeDecodeError as error:
            raise InvalidError(f"cannot read {label(path)}: {error}") from None

    def without(self, *names: str) -> Rules:
        """These rules, but for the rules and the groups with these names."""
        return self._then("without", (names,))

    def only(self, *names: str) -> Rules:
        """Just the rules and the groups with these names."""
        return self._then("only", (names,))

    def check(self, *, seed: int = 0, trials: int = 100) -> list[RuleCheck]:
        """Tests each rule against the interpreter, on generated terms that it rewrites."""
        return [RuleCheck._in_order(found) for found in self._native.check(seed, trials)]

    def _then(self, method: str, arguments: tuple[Any, ...]) -> Rules:
        rules = Rules.__new__(Rules)
        rules._native = getattr(self._native, method)(*arguments)
        rules._steps = (*self._steps, (method, arguments))
        return rules

    def __iter__(self) -> Iterator[RuleInfo]:
        return (RuleInfo._in_order(rule) for rule in self._native.describe())

    def __len__(self) -> int:
        return len(self._native.describe())

    def __repr__(self) -> str:
        return f"<linsat.Rules: {len(self)} rules>"

    def __reduce__(self) -> tuple[Any, ...]:
        return _replay, self._steps


def _replay(*steps: Step) -> Rules:
    rules = Rules()
    for step in steps:
        rules = rules._then(*step)
    return rules
