"""Evaluating Dynamo's symbolic numbers on the arguments of a call."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import sympy
import torch
from torch.utils._sympy.printers import PythonPrinter

from ._fallback import Refusal

SYMBOLIC = (torch.SymInt, torch.SymFloat, torch.SymBool)


class Sizes(PythonPrinter):
    """Knows which argument of a graph holds each symbol."""

    def __init__(self, examples: Sequence[Any]) -> None:
        super().__init__()
        self._sources: dict[sympy.Expr, str] = {}
        # `_expr` is the symbol as it was made, whatever a later guard has replaced it by.
        for at, example in enumerate(examples):
            if isinstance(example, SYMBOLIC):
                self._sources[example.node._expr] = f"args[{at}]"
            elif isinstance(example, torch.Tensor):
                for axis, size in enumerate(example.shape):
                    if isinstance(size, torch.SymInt):
                        self._sources.setdefault(size.node._expr, f"args[{at}].size({axis})")

    def evaluator(self, value: Any) -> Callable[[Sequence[Any]], Any]:
        """A function from the arguments to `value`, which nests numbers in lists or tuples."""
        return eval(f"lambda args: {self._source(value)}", {"math": math, "torch": torch})

    def _source(self, value: Any) -> str:
        if isinstance(value, list | tuple):
            return f"({''.join(f'{self._source(item)}, ' for item in value)})"
        if isinstance(value, SYMBOLIC):
            return f"{value.node.pytype.__name__}({self.doprint(value.node.expr)})"
        if isinstance(value, sympy.Basic):
            return self.doprint(value)
        return f"float('{value}')" if isinstance(value, float) else repr(value)

    def _print_Symbol(self, symbol: sympy.Symbol) -> str:
        if symbol not in self._sources:
            raise Refusal("a size that depends on data")
        return self._sources[symbol]
