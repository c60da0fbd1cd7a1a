"""Cost models, scored against the clock."""

import json
from dataclasses import dataclass, field
from typing import Any, Unpack

from . import _native
from ._errors import InvalidError
from ._names import Costs, Sources, named_models, named_sources
from ._options import Model, Options, count, settings
from ._program import Path, as_program
from ._report import Record


@dataclass(frozen=True, kw_only=True)
class Score(Record):
    """How one model fared on one program."""

    spearman: float | None
    """The rank correlation of `costs` with the measured times, if there are three or more."""
    spearman_of_sums: float | None
    """The same for the sums over ops that extraction minimizes."""
    regret: float
    """`pick_seconds` over the fastest time of any candidate or pick."""
    pick_cost: float
    """The model's cost for the program that optimizing under it gives."""
    pick_seconds: float
    """The time of that program."""
    costs: list[float]
    """Its cost for each candidate."""


@dataclass(frozen=True, kw_only=True)
class Scorecard(Record):
    """The times of one program's candidates, and each model's score on them."""

    name: str
    seconds: list[float]
    """The time of one call of each candidate. The first is the input."""
    fastest_seconds: float
    noise: float | None
    """The median relative difference between a candidate's times in two halves of the rounds."""
    ceiling: float | None
    """The rank correlation that a perfect model could expect through that noise."""
    too_large: int
    """How many programs were drawn and found too large to time."""
    rounds: int
    resumed_rounds: int
    """How many of the rounds came from the cache."""
    fallbacks: list[str]
    """Every way in which the experiment fell back."""
    models: dict[str, Score]


@dataclass(frozen=True, kw_only=True)
class Standing(Record):
    """How one model fared on all the programs: the means of its scores."""

    spearman: float | None
    spearman_of_sums: float | None
    regret: float


@dataclass(frozen=True, kw_only=True)
class Scoreboard(Record):
    """What `costs` found. It prints as the command's tables."""

    format: int
    """The version of these keys."""
    cpu: str
    """The CPU that made the timings."""
    models: dict[str, Standing]
    noise: float | None
    ceiling: float | None
    files: list[Scorecard]
    _forms: dict[str, str] = field(repr=False, compare=False)

    def to_dict(self) -> dict[str, Any]:
        """Every score, cost and time, under the keys of `linsat costs --report`."""
        return {key: value for key, value in super().to_dict().items() if key != "_forms"}

    def to_csv(self) -> str:
        """A row for each file, model and program, with its cost and its time."""
        return self._forms["csv"]

    def to_svg(self) -> str:
        """Predicted against measured time, with a panel for each model."""
        return self._forms["svg"]

    def __str__(self) -> str:
        return self._forms["table"]


def costs(
    sources: Sources,
    *,
    cost: Costs = (),
    only: bool = False,
    candidates: int = 40,
    rounds: int | None = None,
    seed: int = 0,
    fresh: bool = False,
    cache: bool | Path | None = True,
    entry: str | None = None,
    threads: int = 1,
    **options: Unpack[Options],
) -> Scoreboard:
    """Times many programs that equal each source, and scores cost models by those times.

    Args:
        sources: One program, several, or a mapping from names to programs.
        cost: Models to score beside the built-in ones: one, several, or a mapping from names to
            functions.
        only: Whether to score just those.
        candidates: How many programs to draw for each source.
        rounds: How many turns each gets on the clock: by default 30 to 150.
        seed: That of the draws and of the arguments.
        fresh: Whether to time every round again, rather than resume from those in the cache.
        cache: Where to keep the timings: the user's cache, nowhere, or a folder.
        entry: The function to time: by default the only public one, or else `main`.
        threads: How many threads programs run on. The built-in models are of one core.
        options: See `Options`.

    Raises:
        MismatchError: If a candidate's results are not the input's.
    """
    chosen = settings(options, entry=entry, threads=threads)
    count("candidates", candidates, 1)
    count("rounds", rounds, 2)
    count("seed", seed, 0)
    models = [model.called(name) for name, model in named_models(cost).items()]
    if only and not models:
        raise InvalidError("only=True leaves no model to score; name some with cost=")
    programs = [(name, as_program(it)._native) for name, it in named_sources(sources).items()]
    if not programs:
        raise InvalidError("there is no program to time")
    trial = Trial(models, bool(only), candidates, rounds, seed, bool(fresh), cache or False)
    text, table, csv, svg = _native.costs(programs, chosen, trial)

    board = json.loads(text)
    files = [
        Scorecard._of(card, models={name: Score._of(it) for name, it in card["models"].items()})
        for card in board["files"]
    ]
    standings = {name: Standing._of(it) for name, it in board["models"].items()}
    forms = {"table": table, "csv": csv, "svg": svg}
    return Scoreboard._of(board, files=files, models=standings, _forms=forms)


@dataclass(frozen=True)
class Trial:
    """What the native module reads of the keywords of `costs`."""

    models: list[Model]
    only: bool
    candidates: int
    rounds: int | None
    seed: int
    fresh: bool
    cache: bool | Path
