"""An equality-saturation optimizer and native compiler for MLIR tensor programs.

`optimize`, `compile`, `explore`, `equiv` and `costs` do what the commands of those names do, and
`sweep` runs a study over many files and options. `docs/python.md` in the repository is the manual.
"""

from typing import TYPE_CHECKING

from . import _native
from ._compile import Function, compile
from ._costs import Score, Scoreboard, Scorecard, Standing, costs
from ._equiv import Counterexample, Equivalence, equiv
from ._errors import (
    Error,
    ExecutionError,
    ForbiddenError,
    InternalError,
    InvalidError,
    IoError,
    MismatchError,
    UnsupportedError,
)
from ._explore import Candidate, Exploration, explore
from ._native import Array
from ._operation import Operation
from ._optimize import Optimized, optimize
from ._options import Cost, Options
from ._program import Program, Signature, Source
from ._report import Report
from ._rules import RuleCheck, RuleInfo, Rules
from ._sweep import Row, sweep

__version__: str = _native.VERSION

# `from_onnx` is left out, since it needs packages that may not be there.
__all__ = [
    "Array",
    "Candidate",
    "Cost",
    "Counterexample",
    "Equivalence",
    "Error",
    "ExecutionError",
    "Exploration",
    "ForbiddenError",
    "Function",
    "InternalError",
    "InvalidError",
    "IoError",
    "MismatchError",
    "Operation",
    "Optimized",
    "Options",
    "Program",
    "Report",
    "Row",
    "RuleCheck",
    "RuleInfo",
    "Rules",
    "Score",
    "Scoreboard",
    "Scorecard",
    "Signature",
    "Source",
    "Standing",
    "UnsupportedError",
    "compile",
    "costs",
    "equiv",
    "explore",
    "optimize",
    "sweep",
]

if TYPE_CHECKING:
    from ._onnx import from_onnx as from_onnx
else:

    def __getattr__(name):
        if name == "from_onnx":
            from ._onnx import from_onnx

            return from_onnx
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
