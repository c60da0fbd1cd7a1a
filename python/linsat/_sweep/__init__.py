"""Studies over files, cost models, extractors and rule sets.

In: those four axes, and any executor. Out: one row for each combination, in their order. A case
carries all that it needs, so a worker reads none of the client's files, and its key covers all
that decides its row, so only the very same case is taken from the results of an earlier run.
"""

from .case import Row
from .study import sweep

__all__ = ["Row", "sweep"]
