"""Keeping a quotient exact where it is rounded to a whole number.

linsat may divide through a reciprocal. Then `41 / 41` is just under 1, and its floor is 0.
"""

from typing import Any

import torch
from torch import fx

aten, _CONVERT = torch.ops.aten, torch.ops.prims.convert_element_type.default

_ROUNDINGS = (aten.floor.default, aten.ceil.default, aten.round.default)

# Their last bits depend on the order of their terms in any case.
_SUMS = (aten.mm.default, aten.bmm.default, aten.convolution.default, aten.sum.dim_IntList)


def protect(primitives: fx.Graph) -> bool:
    """Computes such quotients of `f32` in `f64`. Tells whether there are any of `f64` itself."""
    rounded: set[fx.Node] = set()
    for node in reversed(primitives.nodes):
        is_cast = node.target is _CONVERT and not _is_float(node)
        if is_cast or node.target in _ROUNDINGS or node in rounded and node.target not in _SUMS:
            rounded.update(filter(_is_float, node.all_input_nodes))
    quotients = [it for it in primitives.nodes if it in rounded and it.target is aten.div.Tensor]
    singles = [node for node in quotients if node.meta["val"].dtype == torch.float32]
    for node in singles:
        _widen(primitives, node)
    return len(singles) < len(quotients)


def _is_float(node: fx.Node) -> bool:
    example = node.meta.get("val")
    return isinstance(example, torch.Tensor) and example.is_floating_point()


def _widen(graph: fx.Graph, quotient: fx.Node) -> None:
    def double(op: Any, args: tuple[Any, ...], like: Any) -> fx.Node:
        node = graph.call_function(op, args)
        node.meta["val"] = like.meta["val"].double()
        return node

    with graph.inserting_before(quotient):
        operands = tuple(double(_CONVERT, (it, torch.float64), it) for it in quotient.args)
        wide = double(aten.div.Tensor, operands, quotient)
    quotient.target, quotient.args = _CONVERT, (wide, torch.float32)
