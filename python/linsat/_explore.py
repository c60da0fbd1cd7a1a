"""The programs that equal the input, and why one of them won."""

import html
import json
import os
from dataclasses import dataclass
from typing import Any, Unpack

from . import _native
from ._options import Cost, Names, Options, count, names, rules_of, settings
from ._program import Program, Source, as_program, label
from ._report import Record, Report
from ._rules import Rules

# Room for the two graphs and the inspector. The frame's corner can be dragged.
_FRAME_STYLE = "width: 100%; height: 720px; border: 1px solid #8884; resize: vertical"


@dataclass(frozen=True, kw_only=True)
class Candidate(Record):
    """One of the cheapest distinct programs."""

    cost: float
    rules: list[str]
    """The rules that lead to it from the input, in the order of their first use."""
    summary: str
    """How it differs from the first."""
    flags: list[str]
    """The flags of the command line that make it the first."""
    peak_bytes: float | None
    """The most bytes that one call holds at once, as modelled."""
    seconds: float | None
    """The median time of a call, with `measure=True`."""


@dataclass(frozen=True)
class Questions:
    """What the native module reads of the keywords of `explore`."""

    candidates: int
    candidate: int
    pin: list[str]
    forbid: list[str]
    why_not: str | None
    at: str | None
    what_if: bool
    profile: bool
    measure: bool
    brief: bool


class Exploration:
    """The answers of `explore`. It prints as the command does, and a notebook shows its page."""

    candidates: list[Candidate]
    """Cheapest first. There is always one. Pages and text number them from 1."""
    report: Report
    """What `optimize` reports of the function, with the time that exploring took."""

    def __init__(self, native: _native.Exploration, name: str, command: list[str]) -> None:
        self._native, self._name, self._command = native, name, command
        self.candidates = [Candidate._of(it) for it in json.loads(native.candidates())]
        self.report = Report._of(json.loads(native.report()))

    def program(self, candidate: int = 1) -> Program:
        """A candidate as `optimize` would give it, by its number from 1."""
        count("candidate", candidate, 1)
        return Program._of(self._native.program(candidate), self._name)

    def to_dict(self) -> dict[str, Any]:
        """All the answers, under the keys of `linsat explore --report`."""
        answers: dict[str, Any] = json.loads(self._native.json())
        return answers

    def to_html(self) -> str:
        """The page, as one document that needs no network."""
        return self._native.page(self._command)

    def to_dot(self) -> str:
        """The graphs of the input and of the candidate in view, for Graphviz."""
        return self._native.dot()

    def _repr_html_(self) -> str:
        # A frame keeps the page's styles and keys apart from the notebook's.
        return (
            f'<iframe title="linsat explorer" style="{_FRAME_STYLE}" sandbox="allow-scripts" '
            f'allow="clipboard-write *" srcdoc="{html.escape(self.to_html())}"></iframe>'
        )

    def __repr__(self) -> str:
        return self._native.text()


def explore(
    source: Source,
    *,
    entry: str | None = None,
    candidates: int = 10,
    candidate: int = 1,
    cost: Cost = "machine",
    explain: bool = False,
    why_not: str | None = None,
    at: str | int | None = None,
    what_if: bool = False,
    profile: bool = False,
    measure: bool = False,
    threads: int | None = None,
    pin: Names = (),
    forbid: Names = (),
    brief: bool = False,
    **options: Unpack[Options],
) -> Exploration:
    """Lists the cheapest distinct programs that equal a function, and answers questions on them.

    Args:
        source: MLIR text, a path, a `Program` or an MLIR module.
        entry: The function: by default the only public one, or else `main`.
        candidates: How many to list at most.
        candidate: The one to explain, to draw and to list the kernels of, counted from 1.
        cost: What to minimize: a model's name, a file of formulas, or a function of an `Operation`.
        explain: Whether to print the steps from the input to `candidate`.
        why_not: A rule, to learn what became of it at each op.
        at: A line such as `12` or a value such as `"%3"`, to list the alternatives there, or to
            narrow `why_not` or `explain`.
        what_if: Whether to give the best cost without each rule, and under each model and mode.
        profile: Whether to print the kernels, the growth of the e-graph and each rule's time.
        measure: Whether to compile and time the input and each candidate. This needs libLLVM.
        threads: How many threads `measure` runs on.
        pin: Choices such as `"%3=2"` that every candidate makes. They are met before `forbid`.
        forbid: Choices, or ops such as `tensor.pad`, that every candidate does without.
        brief: Whether to find just what was asked, which is quicker and leaves the page sparse.
        options: See `Options`.

    Raises:
        ForbiddenError: If no program meets `pin` and `forbid`.
    """
    count("candidates", candidates, 1)
    count("candidate", candidate, 1)
    pins, bans = names(pin), names(forbid)
    ops = [it for it in bans if "." in it and "%" not in it and "=" not in it]
    chosen = settings(options, cost=cost, entry=entry, threads=threads, explain=explain, forbid=ops)
    questions = Questions(
        candidates=candidates,
        candidate=candidate,
        pin=pins,
        forbid=[it for it in bans if it not in ops],
        why_not=why_not,
        at=None if at is None else str(at),
        what_if=bool(what_if),
        profile=bool(profile),
        measure=bool(measure),
        brief=bool(brief),
    )
    program = as_program(source)
    native = _native.explore(program._native, chosen, questions)

    flags: list[tuple[str, object]] = [("entry", entry), *_flags(options)]
    flags += [("cost", chosen.model.path or chosen.model.name)] * (cost != "machine")
    flags += [("pin", it) for it in pins] + [("forbid", it) for it in bans]
    command = ["linsat", "explore", program.name]
    for flag, value in flags:
        if value is not None:
            word = label(value) if isinstance(value, str | os.PathLike) else str(value)
            command += [f"--{flag.replace('_', '-')}", word]
    return Exploration(native, program.name, command)


def _flags(options: Options) -> list[tuple[str, object]]:
    """`options` as the command line takes them, for the commands that the page suggests."""
    flags = [it for it in options.items() if it[0] not in ("rules", "disable", "progress")]
    rules, everything = rules_of(options), Rules()
    for method, arguments in rules._steps:
        if method == "with_text":
            flags.append(("rules", arguments[0]))
        elif method == "without":
            flags += [("disable", name) for name in arguments[0]]
        else:
            kept = {rule.name for rule in rules}
            flags += [("disable", rule.name) for rule in everything if rule.name not in kept]
    return flags
