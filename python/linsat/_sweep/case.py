"""One combination of a sweep, and the work that a worker does for it."""

import os
import socket
import statistics
import tempfile
import time
from dataclasses import dataclass
from typing import TypedDict, cast

from .. import _native
from .._compile import compile
from .._optimize import optimize
from .._options import Cost, Options
from .._program import Program


class Labels(TypedDict):
    """The place of a case on each axis."""

    file: str
    cost_model: str
    extractor: str
    rule_set: str


class Row(Labels):
    """What became of one case. What was not found out is `None`. `Report` explains the figures."""

    error: str | None
    """Why the case failed, if it did."""
    cost_before: float | None
    cost_after: float | None
    score_before: float | None
    score_after: float | None
    lower_bound: float | None
    optimal: bool | None
    enodes: int | None
    eclasses: int | None
    iterations: int | None
    stop_reason: str | None
    fallbacks: list[str] | None
    seconds: float | None
    """The time to optimize."""
    extraction_seconds: float | None
    run_seconds: float | None
    """The median time of a call of the optimized function, if `repeat` asked for any."""
    cpu: str | None
    """The CPU that made these timings."""
    host: str | None
    """The name of its machine."""
    version: str | None
    """That of linsat there."""


@dataclass(frozen=True)
class CostFile:
    """A file of formulas or a calibration, on its way to a worker."""

    name: str
    contents: bytes


@dataclass(frozen=True)
class Case:
    """All that decides a row."""

    labels: Labels
    text: bytes
    cost: Cost | CostFile
    options: Options
    entry: str | None
    repeat: int
    threads: int


def blank(labels: Labels, error: BaseException | None = None) -> Row:
    """A row without figures."""
    row = cast(Row, dict.fromkeys(Row.__annotations__) | labels)
    row["error"] = None if error is None else _words(error)
    return row


def _words(error: BaseException) -> str:
    return f"{type(error).__name__}: {error}"


def run(case: Case) -> Row:
    """The row of `case`. If it fails, the row keeps the figures that it had by then."""
    row = blank(case.labels)
    row["cpu"], row["host"] = _native.host_cpu(), socket.gethostname()
    row["version"] = _native.VERSION
    try:
        program = _optimized(case, row)
        if case.repeat:
            row["run_seconds"] = _median_seconds(program, case)
    except Exception as error:  # noqa: BLE001
        row["error"] = _words(error)
    return row


def _optimized(case: Case, row: Row) -> Program:
    program = Program(case.text, name=case.labels["file"])
    if isinstance(case.cost, CostFile):
        with tempfile.TemporaryDirectory() as folder:
            path = os.path.join(folder, case.cost.name)
            with open(path, "wb") as file:
                file.write(case.cost.contents)
            program, report = optimize(program, cost=path, **case.options)
    else:
        program, report = optimize(program, cost=case.cost, **case.options)
    figures = row.keys() - Labels.__annotations__.keys()
    row.update(cast(Row, {key: it for key, it in report.to_dict().items() if key in figures}))
    return program


def _median_seconds(program: Program, case: Case) -> float:
    function = compile(
        program,
        entry=case.entry,
        threads=case.threads,
        saturate=False,
        fp=case.options.get("fp", "relaxed"),
        cpu=case.options.get("cpu"),
    )
    arguments = program.sample(entry=case.entry)
    # The first call finds the caches cold.
    function.dlpack(*arguments)
    times = []
    for _ in range(case.repeat):
        start = time.perf_counter()
        function.dlpack(*arguments)
        times.append(time.perf_counter() - start)
    return statistics.median(times)
