"""Restating ATen ops in the primitives that are given to torch-mlir.

Ops run on fake tensors under a `Tracer`, which replaces each by its definition until one calls
`emit`. Tensors are values here: each is contiguous, and none aliases another.
"""

import functools
import operator
from collections.abc import Callable, Sequence
from typing import Any

import sympy
import torch
from torch import Tensor, fx
from torch._decomp import decomposition_table
from torch._ops import OpOverload, OpOverloadPacket
from torch.fx.experimental.symbolic_shapes import free_unbacked_symbols
from torch.utils import _pytree as pytree
from torch.utils._python_dispatch import (
    TorchDispatchMode,
    _get_current_dispatch_mode,
    _pop_mode_temporarily,
)
from torch.utils._sympy.functions import FloorDiv

from ._fallback import Refusal
from ._sizes import SYMBOLIC

aten = torch.ops.aten

DTYPES = {torch.bool, torch.uint8, torch.int8, torch.int16, torch.int32, torch.int64}
DTYPES |= {torch.float16, torch.bfloat16, torch.float32, torch.float64}

_definitions: dict[OpOverload, Callable[..., Any]] = {}


def define(*ops: OpOverload | OpOverloadPacket) -> Callable[[Callable[..., Any]], Any]:
    """Makes a function the definition of `ops`. It may return `NotImplemented`, for PyTorch's."""

    def register(definition: Callable[..., Any]) -> Callable[..., Any]:
        for op in ops:
            overloads = op.op_overloads() if isinstance(op, OpOverloadPacket) else [op]
            _definitions.update(dict.fromkeys(overloads, definition))
        return definition

    return register


def emit(op: OpOverload, *args: Any, **kwargs: Any) -> Any:
    """Applies a primitive: an op that torch-mlir lowers correctly for such arguments."""
    tracer = _current()
    with _pop_mode_temporarily():
        return tracer.record(op, args, kwargs)


def require(condition: Tensor, message: str) -> None:
    """Makes a call of the graph raise unless the scalar `condition` holds."""
    _current().checks.append((condition, message))


def _current() -> "Tracer":
    tracer = _get_current_dispatch_mode()
    assert isinstance(tracer, Tracer)
    return tracer


def check_representable(value: Any) -> None:
    """Refuses a value that linsat cannot hold."""
    if free_unbacked_symbols(value):
        raise Refusal("its result has a size or a number that depends on data")
    if not isinstance(value, Tensor):
        return
    if value.device.type != "cpu":
        raise Refusal(f"a tensor is on the device {value.device}")
    if value.layout != torch.strided:
        raise Refusal(f"a tensor has the layout {value.layout}")
    if value.dtype not in DTYPES:
        raise Refusal(f"a tensor has the type {value.dtype}")


class Tracer(TorchDispatchMode):
    """Builds a graph of primitives.

    Each placeholder's `meta["source"]` tells what to pass: the one given to `argument`, a constant
    tensor, or a symbolic number.
    """

    def __init__(self) -> None:
        super().__init__()
        self.graph = fx.Graph()
        self.checks: list[tuple[Tensor, str]] = []
        self.origin: fx.Node | None = None
        """The node that is being restated, which new nodes are attributed to."""
        self._tensors: dict[Tensor, fx.Node] = {}
        self._numbers: dict[sympy.Basic, fx.Node] = {}
        self._expanding: list[OpOverload] = []

    def argument(self, source: Any, shape: Sequence[Any], dtype: torch.dtype) -> Tensor:
        """A new input. Call this outside the mode."""
        tensor = torch.empty(shape, dtype=dtype, device="cpu")
        node = self._tensors[tensor] = self._placeholder(source, tensor)
        for axis, size in enumerate(shape):
            if isinstance(size, torch.SymInt) and size.node.expr not in self._numbers:
                self._numbers[size.node.expr] = self._call(aten.sym_size.int, (node, axis), size)
        return tensor

    def finish(self, results: Sequence[Tensor]) -> fx.Graph:
        """The graph of `results` and then of the checks, with nothing that they do not need."""
        conditions = [condition for condition, _ in self.checks]
        self.graph.output(tuple(self._operand(tensor) for tensor in [*results, *conditions]))
        for node in reversed(self.graph.nodes):
            if node.op != "output" and not node.users:
                self.graph.erase_node(node)
        for node in self.graph.nodes:
            if "unsupported" in node.meta:
                origin = node.meta["origin"]
                part = "this op" if origin.target == node.target else f"its part {node.target}"
                raise Refusal(f"{part} is not supported").at(origin)
        return self.graph

    def __torch_dispatch__(self, op: Any, _types: Any, args: Any = (), kwargs: Any = None) -> Any:
        kwargs = kwargs or {}
        gives_tensors = any("Tensor" in str(result.type) for result in op._schema.returns)
        if not gives_tensors and op not in _definitions:
            return op(*args, **kwargs)
        if op._schema.is_mutable:
            raise Refusal(f"its part {op} is not supported")
        # PyTorch defines some ops by each other, which would never end.
        stock = decomposition_table.get(op) if op not in self._expanding else None
        self._expanding.append(op)
        try:
            for definition in filter(None, [_definitions.get(op), op.decompose, stock]):
                with self:
                    result = definition(*args, **kwargs)
                if result is not NotImplemented:
                    return result
        finally:
            self._expanding.pop()
        # It does no harm unless a result needs it.
        return self.record(op, args, kwargs, unsupported=True)

    def record(self, op: OpOverload, args: Any, kwargs: Any, **meta: Any) -> Any:
        def fresh(tensor: Tensor) -> Tensor:
            return torch.empty(tensor.shape, dtype=tensor.dtype, device="cpu")

        operands, keywords = pytree.tree_map(self._operand, (args, kwargs))
        result = pytree.tree_map_only(Tensor, fresh, op(*args, **kwargs))
        node = self._call(op, operands, result, keywords)
        node.meta.update(meta)
        if isinstance(result, Tensor):
            self._tensors[result] = node
        else:
            for at, part in enumerate(result):
                self._tensors[part] = self._call(operator.getitem, (node, at), part)
        return result

    def _operand(self, value: Any) -> Any:
        if isinstance(value, SYMBOLIC):
            return self._number(value.node.expr, value)
        if not isinstance(value, Tensor):
            return value
        if value not in self._tensors:
            constant = value.constant if isinstance(value, torch._subclasses.FakeTensor) else value
            if constant is None:
                raise Refusal("it makes a tensor in a way that cannot be followed")
            self._tensors[value] = self._tensors[self.argument(constant, value.shape, value.dtype)]
        return self._tensors[value]

    def _number(self, expression: Any, example: Any) -> Any:
        """The node or the constant for a number, of the same type as `example`.

        Polynomials of sizes are computed in the program, where linsat can reason about them. The
        caller computes the rest.
        """
        if expression.is_number or expression in (sympy.true, sympy.false):
            return example.node.pytype(expression)
        if expression in self._numbers:
            return self._numbers[expression]
        op, terms = _ARITHMETIC.get(type(expression)), expression.args
        if isinstance(expression, sympy.Pow) and expression.exp.is_Integer and expression.exp > 0:
            op, terms = aten.mul.int, [expression.base] * int(expression.exp)
        if op and isinstance(example, torch.SymInt) and all(term.is_integer for term in terms):
            operands = [self._number(term, example) for term in terms]
            node = functools.reduce(lambda a, b: self._call(op, (a, b), example), operands)
        else:
            node = self._placeholder(expression, example)
        self._numbers[expression] = node
        return node

    def _placeholder(self, source: Any, example: Any) -> fx.Node:
        last = self.graph.find_nodes(op="placeholder")[-1:]
        with self.graph.inserting_after(*last) if last else self.graph.inserting_before():
            node = self.graph.placeholder("input")
        node.meta.update(val=example, source=source)
        return node

    def _call(self, op: Any, args: Any, example: Any, kwargs: Any = None) -> fx.Node:
        node = self.graph.call_function(op, tuple(args), kwargs)
        node.meta.update(val=example, origin=self.origin)
        return node


_ARITHMETIC = {sympy.Add: aten.add.int, sympy.Mul: aten.mul.int, FloorDiv: aten.floordiv.int}
