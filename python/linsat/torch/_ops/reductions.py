"""Reductions, scans and sorting."""

import math
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from .._trace import define, emit
from .indexing import take
from .pointwise import convert, wide, widened
from .shapes import along, positions, same

aten, prims = torch.ops.aten, torch.ops.prims

MAX_SELECTIONS = 8
"""Up to this many of the greatest elements are found one by one, in vector code, not by sorting."""


def _axes(x: Tensor, dim: int | Sequence[int] | None) -> list[int]:
    named = [dim] if isinstance(dim, int) else dim or range(x.dim())
    return sorted(axis % x.dim() for axis in named) if x.dim() else []


def _count(x: Tensor, dim: Any) -> Any:
    return math.prod(x.shape[axis] for axis in _axes(x, dim))


def _summed(x: Tensor, dtype: torch.dtype | None) -> Tensor:
    """`x` in the type of its sum or product."""
    return convert(x, dtype or (x.dtype if x.is_floating_point() else torch.int64))


@widened
def _reduce(x: Tensor, op: Any, dim: Any, keepdim: bool) -> Tensor:
    axes = _axes(x, dim)
    shape = [1 if at in axes else n for at, n in enumerate(x.shape) if keepdim or at not in axes]
    if op is aten.prod.dim_int:
        for axis in axes:
            x = emit(op, x, axis, True)
    elif axes:
        x = emit(op, x, axes, True)
    return x.reshape(shape)


@define(aten.sum.default, aten.sum.dim_IntList)
def _sum(x: Tensor, dim: Any = None, keepdim: bool = False, *, dtype: Any = None) -> Tensor:
    return _reduce(_summed(x, dtype), aten.sum.dim_IntList, dim, keepdim)


@define(aten.prod.default, aten.prod.dim_int)
def _prod(x: Tensor, dim: Any = None, keepdim: bool = False, *, dtype: Any = None) -> Tensor:
    return _reduce(_summed(x, dtype), aten.prod.dim_int, dim, keepdim)


@define(aten.amax, aten.max.default)
def _amax(x: Tensor, dim: Any = None, keepdim: bool = False) -> Tensor:
    return _reduce(x, aten.amax.default, dim, keepdim)


@define(aten.amin, aten.min.default)
def _amin(x: Tensor, dim: Any = None, keepdim: bool = False) -> Tensor:
    return _reduce(x, aten.amin.default, dim, keepdim)


define(prims.sum)(lambda x, dims, **_: _sum(x, dims, dtype=x.dtype) if dims else x)
define(aten.max.other)(torch.maximum)
define(aten.min.other)(torch.minimum)


@define(aten.any.default, aten.any.dim, aten.any.dims)
def _any(x: Tensor, dim: Any = None, keepdim: bool = False) -> Tensor:
    truth = convert(x, torch.bool)
    return truth if dim == [] else _sum(truth, dim, keepdim) != 0


@define(aten.mean.default, aten.mean.dim)
def _mean(x: Tensor, dim: Any = None, keepdim: bool = False, *, dtype: Any = None) -> Tensor:
    dtype = dtype or x.dtype
    return convert(_sum(x, dim, keepdim, dtype=wide(dtype)) / _count(x, dim), dtype)


@define(aten.var_mean.correction)
@widened
def _var_mean(
    x: Tensor, dim: Any = None, *, correction: Any = None, keepdim: bool = False
) -> tuple[Tensor, Tensor]:
    mean = _mean(x, dim, keepdim=True)
    freedom = _count(x, dim) - (1 if correction is None else correction)
    variance = _sum((x - mean) ** 2, dim, keepdim) / torch.sym_max(freedom, 0)
    return variance, mean.reshape(variance.shape)


define(aten.var.correction)(lambda *args, **kwargs: _var_mean(*args, **kwargs)[0])


def first_of(x: Tensor, best: Tensor, places: Tensor, dim: Any) -> Tensor:
    """The least of the `places` along `dim` where `x` is `best` or a NaN."""
    return torch.where((x == best) | x.isnan(), places, torch.iinfo(places.dtype).max).amin(
        dim, True
    )


def _define_extreme(reduce: Any, with_index: Any, index_alone: Any) -> None:
    @define(with_index)
    def extreme(x: Tensor, dim: int, keepdim: bool = False) -> tuple[Tensor, Tensor]:
        if x.dim() == 0:
            return x, torch.zeros_like(x, dtype=torch.int64)
        best = reduce(x, dim, keepdim=True)
        index = first_of(x, best, along(positions(x.shape[dim]), dim, x.dim()), dim)
        return (best, index) if keepdim else (best.squeeze(dim), index.squeeze(dim))

    @define(index_alone)
    def _index(x: Tensor, dim: int | None = None, keepdim: bool = False) -> Tensor:
        if dim is None:
            return extreme(x.flatten(), 0)[1].reshape([1] * x.dim() if keepdim else [])
        return extreme(x, dim, keepdim)[1]


_define_extreme(_amax, aten.max.dim, aten.argmax)
_define_extreme(_amin, aten.min.dim, aten.argmin)


def _define_scan(op: Any) -> None:
    @define(op)
    def _scan(x: Tensor, dim: int, *, dtype: Any = None) -> Tensor:
        x = _summed(x, dtype)
        # As in PyTorch. Errors of `f32` would add up along the whole axis.
        running = torch.float64 if x.dtype == torch.float32 else wide(x.dtype)
        return convert(emit(op, convert(x, running), dim % x.dim()), x.dtype) if x.dim() else x


_define_scan(aten.cumsum.default)
_define_scan(aten.cumprod.default)


def _scan_by_doubling(parts: list[Tensor], dim: int, combine: Any) -> list[Tensor]:
    """For ops that torch-mlir cannot scan with. `combine` takes earlier parts, then later ones."""
    size, distance = _count(parts[0], dim), 1
    while distance < size:
        earlier = [part.narrow(dim, 0, size - distance) for part in parts]
        later = [part.narrow(dim, distance, size - distance) for part in parts]
        pairs = zip(parts, combine(*earlier, *later), strict=True)
        parts = [torch.cat([old.narrow(dim, 0, distance), new], dim) for old, new in pairs]
        distance *= 2
    return parts


@define(aten.logcumsumexp.default)
@widened
def _logcumsumexp(x: Tensor, dim: int) -> Tensor:
    return _scan_by_doubling([x], dim, lambda a, b: [a.logaddexp(b)])[0]


def _define_running(op: Any, replaces: Any) -> None:
    def combine(a: Tensor, i: Tensor, b: Tensor, j: Tensor) -> list[Tensor]:
        is_later = replaces(b, a) | b.isnan()
        return [torch.where(is_later, b, a), torch.where(is_later, j, i)]

    @define(op)
    def _running(x: Tensor, dim: int) -> tuple[Tensor, ...]:
        places = along(positions(_count(x, dim)), dim, max(x.dim(), 1))
        return tuple(_scan_by_doubling([x, aten.copy(x.long(), places)], dim, combine))


_define_running(aten.cummax.default, torch.ge)
_define_running(aten.cummin.default, torch.le)


@define(aten.searchsorted.Tensor, aten.searchsorted.Scalar)
def _searchsorted(
    rows: Tensor,
    values: Any,
    *,
    out_int32: bool = False,
    right: bool = False,
    side: str | None = None,
    sorter: Tensor | None = None,
) -> Tensor:
    """A binary search, which settles one bit of the answer in each step."""
    rows = rows if sorter is None else rows.gather(-1, sorter)
    values = convert(values, torch.result_type(rows, values))
    size, found, step = rows.shape[-1], torch.zeros_like(values, dtype=torch.int64), 1
    while 2 * step <= size:
        step *= 2
    while step and size > 0:
        at = (found + step - 1).clamp_max(size - 1)
        probe = take(rows, 0, at) if rows.dim() == 1 else rows.gather(-1, at)
        is_past = probe > values if right or side == "right" else probe >= values
        found = torch.where(is_past, found, at + 1)
        step //= 2
    return found.int() if out_int32 else found


def _keys(x: Tensor) -> list[Tensor]:
    """Keys without NaNs, from the least significant, by which a NaN in `x` is greatest."""
    if not x.is_floating_point():
        return [convert(x, wide(x.dtype))]
    if x.dtype == torch.float64:
        return [torch.where(x.isnan(), 0, x), x.isnan().int()]
    return [torch.where(x.isnan(), math.inf, x.double().clamp(-1e300, 1e300))]


@define(aten.sort.default, aten.sort.stable)
def _sort(
    x: Tensor, dim: int = -1, descending: bool = False, *, stable: bool | None = None
) -> tuple[Tensor, Tensor]:
    if x.dim() == 0 or same(x.numel(), 0):
        return x, torch.zeros_like(x, dtype=torch.int64)
    order = None
    for key in _keys(x):
        key = key if order is None else key.gather(dim, order)
        _, step = emit(aten.sort.default, key, dim % x.dim(), descending)
        order = step if order is None else order.gather(dim, step)
    assert order is not None
    return x.gather(dim, order), order


@define(aten.topk)
def _topk(
    x: Tensor, k: Any, dim: int = -1, largest: bool = True, sorted: bool = True
) -> tuple[Tensor, Tensor]:
    if x.dim() == 0:
        return _sort(x)
    is_few = isinstance(k, int) and 0 < k <= MAX_SELECTIONS
    if not is_few or not x.is_floating_point() or x.dtype == torch.float64:
        values, order = _sort(x, dim, largest)
        return values.narrow(dim, 0, k), order.narrow(dim, 0, k)
    key = _keys(x)[0].clamp_max(2e300) * (1 if largest else -1)
    places, chosen = along(positions(x.shape[dim]), dim, x.dim()), []
    for _ in range(k):
        chosen.append(key.argmax(dim, keepdim=True))
        key = torch.where(places == chosen[-1], -math.inf, key)
    order = torch.cat(chosen, dim)
    return x.gather(dim, order), order


@define(aten.kthvalue.default)
def _kthvalue(x: Tensor, k: int, dim: int = -1, keepdim: bool = False) -> tuple[Tensor, ...]:
    parts = [part.narrow(dim, k - 1, 1) if x.dim() else part for part in _sort(x, dim)]
    return tuple(part if keepdim else part.squeeze(dim) for part in parts)


@define(aten.median.dim)
def _median(x: Tensor, dim: int, keepdim: bool = False) -> tuple[Tensor, ...]:
    middle = _kthvalue(x, (_count(x, dim) + 1) // 2, dim, keepdim)
    greatest = x.max(dim, keepdim)
    pairs = zip(greatest, middle, strict=True)
    return tuple(torch.where(greatest[0].isnan(), nan, plain) for nan, plain in pairs)


define(aten.median.default)(lambda x: _median(x.flatten(), 0)[0])
