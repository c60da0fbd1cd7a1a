"""Keyword options, and what the native module reads of them."""

from __future__ import annotations

import operator
import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias, TypedDict

from . import _native
from ._errors import InvalidError
from ._operation import Operation
from ._program import Path
from ._rules import Rules

Cost: TypeAlias = str | os.PathLike[str] | Callable[[Operation], float]
"""A cost model: a name such as `flops`, a file of formulas, or a function that prices one op."""

RuleSource: TypeAlias = Rules | Path | Sequence[Path]
Names: TypeAlias = str | Iterable[str]

# More than any machine has cores, and few enough that starting them cannot exhaust one.
MAX_THREADS = 1024


class Options(TypedDict, total=False):
    """The keywords that every function takes. Each is named after its flag on the command line."""

    fp: Literal["strict", "relaxed", "fast"]
    """What may change in floating-point results. The default is `relaxed`."""
    cpu: str | None
    """The CPU to optimize for, such as `x86-64-v3`. The default is this one."""
    rules: RuleSource | None
    """The rules to apply, or files of rules to add to the built-in ones."""
    disable: Names
    """Rules or groups to leave out."""
    node_limit: int | None
    """Stops saturating a block at about this many e-nodes."""
    iteration_limit: int | None
    """Stops saturating a block after this many iterations."""
    extract: str | None
    """The extractor: `anytime`, `exact`, `ilp`, `dag-greedy` or `tree-greedy`."""
    time_limit: float | None
    """Seconds for the extraction of each block."""
    progress: Callable[[str], object] | None
    """Is told in words what linsat is doing, on the calling thread."""


@dataclass(frozen=True)
class Model:
    """A cost model in the form that the native module reads: a name, a path or a function."""

    name: str
    path: Path | None = None
    function: Callable[[Operation], float] | None = None

    @staticmethod
    def of(cost: Cost) -> Model:
        """What `cost` means. As for `--cost`, a string with a dot or a slash is a path."""
        if callable(cost):
            return Model(getattr(cost, "__name__", type(cost).__name__), function=cost)
        if isinstance(cost, str) and "." not in cost and "/" not in cost:
            return Model(cost)
        return Model(os.path.splitext(os.path.basename(cost))[0], path=cost)

    def called(self, name: str) -> Model:
        """This model under another name, which only a function can be given."""
        if self.function is None and name != self.name:
            raise InvalidError(f"the cost model {self.name!r} cannot be called {name!r} here")
        return Model(name, self.path, self.function)


@dataclass(frozen=True)
class Settings:
    """All the options of one call, checked as far as Python can."""

    fp: str
    cpu: str | None
    rules: _native.Rules
    node_limit: int | None
    iteration_limit: int | None
    extract: str | None
    time_limit: float | None
    progress: Callable[[str], object] | None
    model: Model
    entry: str | None
    threads: int | None
    explain: bool
    verify: bool
    saturate: bool
    forbid: list[str]


def settings(
    options: Options,
    *,
    cost: Cost = "machine",
    entry: str | None = None,
    threads: int | None = None,
    explain: bool = False,
    verify: bool = False,
    saturate: bool = True,
    forbid: Names = (),
) -> Settings:
    """Joins the options that all functions share to those of one."""
    check_keywords(options)
    time_limit, ops = options.get("time_limit"), names(forbid)
    if time_limit is not None and not time_limit >= 0:
        raise InvalidError(f"time_limit must be zero or more seconds, not {time_limit}")
    for op in ops:
        if "." not in op.strip("."):
            raise InvalidError(f"expected an op with its dialect, such as tensor.pad, not {op!r}")
    return Settings(
        fp=str(options.get("fp", "relaxed")),
        cpu=options.get("cpu"),
        rules=rules_of(options)._native,
        node_limit=count("node_limit", options.get("node_limit"), 0),
        iteration_limit=count("iteration_limit", options.get("iteration_limit"), 0),
        extract=options.get("extract"),
        time_limit=time_limit,
        progress=options.get("progress"),
        model=Model.of(cost),
        entry=entry,
        threads=count("threads", threads, 1, MAX_THREADS),
        explain=bool(explain),
        verify=bool(verify),
        saturate=bool(saturate),
        forbid=ops,
    )


def check_keywords(options: Options) -> None:
    """Refuses what a function's `**options` has swallowed by mistake."""
    for key in options.keys() - Options.__optional_keys__:
        shared = ", ".join(Options.__annotations__)
        raise TypeError(f"unexpected keyword argument {key!r}; the shared options are: {shared}")


def rules_of(options: Options) -> Rules:
    """The library that `rules` and `disable` describe."""
    given, rules = options.get("rules"), Rules()
    if isinstance(given, Rules):
        rules = given
    elif given is not None:
        for path in [given] if isinstance(given, str | os.PathLike) else given:
            rules = rules.with_file(path)
    disabled = names(options.get("disable", ()))
    return rules.without(*disabled) if disabled else rules


def names(given: Names) -> list[str]:
    """One name or many, as a list."""
    return [given] if isinstance(given, str) else list(given)


def count(name: str, value: int | None, least: int, most: int = 2**63) -> int | None:
    """`value`, if it is `None` or a whole number within bounds."""
    if value is not None and not least <= operator.index(value) <= most:
        bound = f"at least {least}" if value < least else f"at most {most}"
        raise InvalidError(f"{name} must be {bound}, not {value}")
    return value
