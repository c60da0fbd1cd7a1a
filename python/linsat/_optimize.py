"""From MLIR to cheaper MLIR."""

import json
from typing import NamedTuple, Unpack

from . import _native
from ._options import Cost, Names, Options, settings
from ._program import Program, Source, as_program
from ._report import Report


class Optimized(NamedTuple):
    """What `optimize` returns."""

    program: Program
    report: Report


def optimize(
    source: Source,
    *,
    cost: Cost = "machine",
    forbid: Names = (),
    verify: bool = False,
    explain: bool = False,
    **options: Unpack[Options],
) -> Optimized:
    """The cheapest equal program that the rules reach, with the same functions and signatures.

    Args:
        source: MLIR text, a path, a `Program` or an MLIR module.
        cost: What to minimize: a model's name, a file of formulas, or a function of an `Operation`.
        forbid: Ops such as `tensor.pad` that the result must do without, even at a loss.
        verify: Whether to compare the result with the input on random data.
        explain: Whether to fill in `report.rules_used`.
        options: See `Options`.

    Raises:
        ForbiddenError: If the rules cannot do without an op in `forbid`.
        MismatchError: If `verify` finds a difference. It names the rule at fault.
    """
    chosen = settings(options, cost=cost, forbid=forbid, verify=verify, explain=explain)
    program = as_program(source)
    optimized, report = _native.optimize(program._native, chosen)
    return Optimized(Program._of(optimized, program.name), Report._of(json.loads(report)))
