"""Whether two programs compute the same."""

from __future__ import annotations

import json
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal, Unpack

from . import _native
from ._options import Options, settings
from ._program import Source, as_program
from ._report import Record

if TYPE_CHECKING:
    from numpy.typing import NDArray


@dataclass(frozen=True, eq=False, kw_only=True)
class Counterexample(Record):
    """What shows two functions to differ."""

    arguments: tuple[NDArray[Any], ...]
    """The input. It is empty if the signatures differ."""
    difference: str
    """What differs, in words. The first function's result is the one "expected"."""


@dataclass(frozen=True, kw_only=True)
class Equivalence(Record):
    """A verdict on two functions, with its evidence. It is true only for a proof."""

    format: int
    """The version of these keys."""
    verdict: Literal["equal", "different", "unknown"]
    rules: list[str]
    """The rule of each step of the proof, in order. Many spellings are equal without any."""
    counterexample: Counterexample | None
    inputs_agreed: int
    """On how many inputs the functions ran and agreed. None is tried once there is a proof."""
    enodes: int
    """The terms in the e-graphs when the search for a proof ended."""
    stop_reason: str
    """Why it ended."""
    seconds: float
    """The time that the whole call took."""

    def __bool__(self) -> bool:
        return self.verdict == "equal"


def equiv(
    first: Source, second: Source, *, entry: str | None = None, **options: Unpack[Options]
) -> Equivalence:
    """Proves two functions equal as far as `fp` asks, or looks for an input on which they differ.

    Args:
        first: MLIR text, a path, a `Program` or an MLIR module.
        second: The same.
        entry: The function to compare: by default the only public one, or else `main`.
        options: See `Options`.
    """
    chosen = settings(options, entry=entry)
    text, arguments = _native.equiv(as_program(first)._native, as_program(second)._native, chosen)
    answer = json.loads(text)
    found = answer["counterexample"]
    return Equivalence._of(
        answer, counterexample=found and Counterexample._of(found, arguments=arguments)
    )
