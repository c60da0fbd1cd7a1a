"""Reading and writing at computed positions.

Every read is a gather, which linsat checks, and turns into a view if its positions are linear.
Every write reads its positions in the same way, from a tensor that numbers the elements.
"""

from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor

from .._fallback import Refusal
from .._trace import define, emit
from .pointwise import convert, wide
from .shapes import along, positions, same

aten = torch.ops.aten

Indices = Sequence[Tensor | None]


def _is_mask(index: Tensor | None) -> bool:
    return index is not None and index.dtype in (torch.bool, torch.uint8)


def take(x: Tensor, axis: int, index: Tensor) -> Tensor:
    """`x` with the axes of `index` in the place of `axis`. A negative index counts back."""
    if same(x.numel(), 0):
        raise Refusal("it indexes an empty tensor")
    axis %= x.dim()
    # With one index, of the first axis, torch-mlir also takes dynamic sizes.
    rows = emit(aten.index.Tensor, x.movedim(axis, 0), [torch.atleast_1d(index.long())])
    rows = rows.reshape([*index.shape, *x.shape[:axis], *x.shape[axis + 1 :]])
    inner = index.dim()
    order = [*range(inner, inner + axis), *range(inner), *range(inner + axis, rows.dim())]
    return rows.permute(order)


@define(aten.index.Tensor, aten._unsafe_index.Tensor)
def _index(x: Tensor, indices: Indices) -> Tensor:
    if any(map(_is_mask, indices)):
        raise Refusal("the size of what a mask selects depends on data")
    given = {axis: index for axis, index in enumerate(indices) if index is not None}
    first, count = min(given), len(given)
    # The axes of the indices take the place of those that they index, if these are adjacent.
    if max(given) - first + 1 != count:
        return _index(x.movedim(list(given), list(range(count))), list(given.values()))
    if _is_outer_product(list(given.values())):
        for axis, index in given.items():
            x = take(x, axis, index.flatten())
        return x
    if count == 1:
        return take(x, first, given[first])
    linear: Any = 0
    for axis, index in given.items():
        # This checks the index against its own axis.
        linear = linear * x.shape[axis] + take(positions(x.shape[axis]), 0, index)
    return take(x.flatten(first, first + count - 1), first, linear)


def _is_outer_product(indices: Sequence[Tensor]) -> bool:
    """Whether each index varies along its own axis of the result alone, as in resampling."""
    rank = len(indices)
    shapes = [[1] * (rank - index.dim()) + list(index.shape) for index in indices]
    return max(index.dim() for index in indices) == rank and all(
        same(size, 1)
        for own, shape in enumerate(shapes)
        for at, size in enumerate(shape)
        if at != own
    )


def _forward_only(index: Tensor, size: Any) -> Tensor:
    """Makes a negative index fail, for the ops in which it does not count back."""
    return torch.where(index < 0, size, convert(index, torch.int64))


@define(aten.embedding)
def _embedding(weight: Tensor, indices: Tensor, *_: Any, **__: Any) -> Tensor:
    return take(weight, 0, _forward_only(indices, weight.shape[0]))


@define(aten.index_select.default)
def _index_select(x: Tensor, dim: int, index: Tensor) -> Tensor:
    if x.dim() == 0:
        return _index_select(x.flatten(), 0, index).reshape([])
    return take(x, dim, _forward_only(index.flatten(), x.shape[dim]))


@define(aten.gather.default)
def _gather(x: Tensor, dim: int, index: Tensor, *, sparse_grad: bool = False) -> Tensor:
    x, places = torch.atleast_1d(x), torch.atleast_1d(index)
    for axis, size in enumerate(places.shape):
        x = x if axis == dim % x.dim() else x.narrow(axis, 0, size)
    return emit(aten.gather.default, x, dim % x.dim(), places.long()).reshape(index.shape)


@define(aten.unfold)
def _unfold(x: Tensor, dimension: int, size: Any, step: Any) -> Tensor:
    if x.dim() == 0:
        return x.expand([size])
    axis = dimension % x.dim()
    starts = positions((x.shape[axis] - size) // step + 1) * step
    return take(x, axis, starts.unsqueeze(1) + positions(size)).movedim(axis + 1, -1)


@define(aten.diagonal.default)
def _diagonal(x: Tensor, offset: int = 0, dim1: int = 0, dim2: int = 1) -> Tensor:
    row, column = max(-offset, 0), max(offset, 0)
    steps = positions(max(min(x.shape[dim1] - row, x.shape[dim2] - column), 0))
    x = x.movedim((dim1, dim2), (-2, -1))
    return _index(x, [*[None] * (x.dim() - 2), steps + row, steps + column])


def _write(x: Tensor, read: Callable[[Tensor], Tensor], values: Any, how: str | None) -> Tensor:
    """`x`, with `values` put or combined, in order, into the elements that `read` would give."""
    if isinstance(values, Tensor) and same(values.numel(), 0):
        return x
    if x.numel() >= 2**31:
        raise Refusal("torch-mlir scatters with indices of 32 bits")
    places = read(positions(x.numel()).reshape(x.shape))
    values = aten.copy(convert(places, x.dtype), convert(values, x.dtype))
    flat, values = (convert(tensor.flatten(), wide(x.dtype)) for tensor in (x, values))
    if how is None:
        flat = emit(aten.scatter.src, flat, 0, places.flatten(), values)
    else:
        flat = emit(aten.scatter_reduce.two, flat, 0, places.flatten(), values, how)
    return convert(flat, x.dtype).reshape(x.shape)


@define(aten.index_put.default, aten._unsafe_index_put.default)
def _index_put(x: Tensor, indices: Indices, values: Tensor, accumulate: bool = False) -> Tensor:
    given = [(axis, index) for axis, index in enumerate(indices) if index is not None]
    if any(same(index.numel(), 0) for _, index in given):
        return x
    if len(given) == 1 and _is_mask(given[0][1]):
        axis, mask = given[0]
        after = x.dim() - axis - mask.dim()
        # Values that are the same for each selected element need no count of those.
        if all(same(size, 1) for size in values.shape[: max(values.dim() - after, 0)]):
            values = convert(values, x.dtype).reshape(values.shape[max(values.dim() - after, 0) :])
            mask = mask.reshape([*mask.shape, *[1] * after])
            return torch.where(convert(mask, torch.bool), x + values if accumulate else values, x)
    return _write(x, lambda all: _index(all, indices), values, "sum" if accumulate else None)


def _scatter(x: Tensor, dim: int, index: Tensor, src: Any, how: str | None) -> Tensor:
    if same(index.numel(), 0):
        return x
    if isinstance(src, Tensor) and src.dim():
        for axis, size in enumerate(torch.atleast_1d(index).shape):
            src = src.narrow(axis, 0, size)
    return _write(x, lambda all: _gather(all, dim, index), src, how)


@define(aten.scatter.src, aten.scatter.value, aten.scatter.reduce, aten.scatter.value_reduce)
def _scatter_op(x: Tensor, dim: int, index: Tensor, src: Any, *, reduce: Any = None) -> Tensor:
    return _scatter(x, dim, index, src, {None: None, "add": "sum", "multiply": "prod"}[reduce])


@define(aten.scatter_add.default)
def _scatter_add(x: Tensor, dim: int, index: Tensor, src: Tensor) -> Tensor:
    return _scatter(x, dim, index, src, "sum")


@define(aten.scatter_reduce.two)
def _scatter_reduce(
    x: Tensor, dim: int, index: Tensor, src: Tensor, reduce: str, *, include_self: bool = True
) -> Tensor:
    if not include_self:
        # Any of the values can start a maximum or a minimum.
        start = {"sum": 0, "mean": 0, "prod": 1}.get(reduce, src)
        x = _scatter(x, dim, index, start, None)
    if reduce != "mean":
        return _scatter(x, dim, index, src, reduce)
    counts = _scatter(torch.full_like(x, int(include_self)), dim, index, 1, "sum").clamp_min(1)
    rounding = None if x.is_floating_point() else "floor"
    return _scatter(x, dim, index, src, "sum").div(counts, rounding_mode=rounding)


@define(aten.diagonal_scatter.default)
def _diagonal_scatter(x: Tensor, src: Tensor, *args: Any, **kwargs: Any) -> Tensor:
    return _write(x, lambda all: _diagonal(all, *args, **kwargs), src, None)


@define(aten.masked_scatter.default)
def _masked_scatter(x: Tensor, mask: Tensor, source: Tensor) -> Tensor:
    x, mask = torch.broadcast_tensors(x, mask)
    if same(source.numel(), 0):
        raise Refusal("its source is empty")
    places = (mask.flatten().cumsum(0) - 1).clamp_min(0)
    return torch.where(mask, take(source.flatten(), 0, places).reshape(x.shape), x)


@define(aten.put.default)
def _put(x: Tensor, index: Tensor, source: Tensor, accumulate: bool = False) -> Tensor:
    return _index_put(x.flatten(), [index.flatten()], source.flatten(), accumulate).reshape(x.shape)


@define(aten.index_reduce.default)
def _index_reduce(x: Tensor, dim: int, index: Tensor, source: Tensor, *args: Any, **kw: Any) -> Any:
    places = aten.copy(source.long(), along(index, dim, max(x.dim(), 1)))
    return _scatter_reduce(x, dim, places, source, *args, **kw)
