"""Making tensors, and rearranging their elements."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor
from torch._prims_common import ELEMENTWISE_TYPE_PROMOTION_KIND as Promotion
from torch._prims_common import elementwise_dtypes, infer_size
from torch.fx.experimental.symbolic_shapes import statically_known_true, sym_eq

from .._fallback import Refusal
from .._trace import define, emit
from .pointwise import convert, scalar

aten, prims = torch.ops.aten, torch.ops.prims


def same(a: Any, b: Any) -> bool:
    """Whether two sizes or shapes are known to be equal, without a new guard."""
    return statically_known_true(sym_eq(*(list(x) if isinstance(x, tuple) else x for x in (a, b))))


def positions(count: Any) -> Tensor:
    return emit(aten.arange.default, count, dtype=torch.int64)


def along(vector: Tensor, axis: int, rank: int) -> Tensor:
    """A vector that broadcasts along every axis but one."""
    return vector.reshape([vector.numel() if at == axis % rank else 1 for at in range(rank)])


def memory_order(tensor: Tensor) -> list[int] | None:
    """The order of axes in which the tensor is contiguous, if there is one."""
    if statically_known_true(tensor.numel() == 0):
        return list(range(tensor.dim()))
    left, order, stride = list(range(tensor.dim())), [], 1
    while left:
        fitting = [
            axis for axis in left if same(tensor.shape[axis], 1) or tensor.stride(axis) == stride
        ]
        if not fitting:
            return None
        order.append(fitting[-1])
        left.remove(fitting[-1])
        stride *= tensor.shape[fitting[-1]]
    return order[::-1]


def read_strided(x: Tensor, source: Tensor, view: Tensor) -> Tensor:
    """The value of `view`, which lies in the memory of `source`, whose value is `x`."""
    order = memory_order(source)
    first = view.storage_offset() - source.storage_offset()
    steps = list(zip(view.shape, view.stride(), strict=True))
    last = first + sum((size - 1) * step for size, step in steps)
    if order is None or first < 0 or last >= source.numel():
        raise Refusal("it reads memory outside its operand")
    index = scalar(first, torch.int64)
    for axis, (size, step) in enumerate(steps):
        index = index + along(positions(size), axis, len(steps)) * step
    return aten.index(x.permute(order).flatten(), [index])


@define(aten.alias, aten.clone, aten.detach, aten.lift_fresh, aten.lift_fresh_copy)
@define(prims.clone, prims.view_of, prims.copy_strided)
def _identity(x: Tensor, *_: Any, **__: Any) -> Tensor:
    return x


@define(aten._to_copy)
def _to_copy(x: Tensor, *, dtype: torch.dtype | None = None, **_: Any) -> Tensor:
    return convert(x, dtype or x.dtype)


@define(aten.copy.default)
def _copy(x: Tensor, src: Tensor, non_blocking: bool = False) -> Tensor:
    extra = max(src.dim() - x.dim(), 0)
    return convert(src, x.dtype).reshape(src.shape[extra:]).expand(x.shape)


@define(aten.full.default)
def _full(size: Sequence[Any], fill_value: Any, *, dtype: Any = None, **_: Any) -> Tensor:
    _, natural = elementwise_dtypes(fill_value, type_promotion_kind=Promotion.NO_OPMATH)
    return scalar(fill_value, dtype or natural).expand(size)


@define(aten.scalar_tensor)
def _scalar_tensor(value: Any, *, dtype: Any = None, **_: Any) -> Tensor:
    return scalar(value, dtype or torch.get_default_dtype())


@define(aten.fill, prims.fill, aten.full_like)
def _full_like(x: Tensor, value: Any, *, dtype: Any = None, **_: Any) -> Tensor:
    return convert(value, dtype or x.dtype).expand(x.shape)


@define(aten.empty.memory_format, aten.empty_strided, aten.empty_permuted)
def _empty(size: Sequence[Any], *_: Any, dtype: Any = None, **__: Any) -> Tensor:
    return _full(size, 0.0, dtype=dtype)


define(aten.empty_like, aten.zeros_like, aten.zero)(lambda x, **kw: _full_like(x, 0, **kw))
define(aten.ones_like)(lambda x, **kw: _full_like(x, 1, **kw))


@define(prims.iota)
def _iota(length: Any, *, start: Any, step: Any, dtype: torch.dtype, **_: Any) -> Tensor:
    return convert(positions(length) * step + start, dtype)


@define(aten.view.default, aten._unsafe_view, aten.reshape, aten._reshape_alias, prims.reshape)
def _view(x: Tensor, size: Sequence[Any], *_: Any) -> Tensor:
    shape = list(infer_size(tuple(size), x.numel()))
    return x if same(x.shape, shape) else emit(aten.view.default, x, shape)


@define(aten.view.dtype)
def _bitcast(x: Tensor, dtype: torch.dtype) -> Tensor:
    raise Refusal("reading memory as another type is not supported")


@define(aten.unsqueeze)
def _unsqueeze(x: Tensor, dim: int) -> Tensor:
    return emit(aten.unsqueeze.default, x, dim % (x.dim() + 1))


@define(aten.squeeze, prims.squeeze)
def _squeeze(x: Tensor, dim: Any = None) -> Tensor:
    named = range(x.dim()) if dim is None else [dim] if isinstance(dim, int) else dim
    axes = {axis % max(x.dim(), 1) for axis in named}
    return _view(x, [size for at, size in enumerate(x.shape) if at not in axes or size != 1])


@define(aten.permute, prims.transpose)
def _permute(x: Tensor, dims: Sequence[int]) -> Tensor:
    order = [axis % x.dim() for axis in dims]
    return x if order == sorted(order) else emit(aten.permute.default, x, order)


@define(aten.expand)
def _expand(x: Tensor, size: Sequence[Any], *, implicit: bool = False) -> Tensor:
    x = _view(x, [1] * (len(size) - x.dim()) + list(x.shape))
    # Keeping an axis is said with -1, so that torch-mlir need not compare sizes.
    sizes = [
        -1 if same(new, -1) or old == new else new for old, new in zip(x.shape, size, strict=True)
    ]
    x = _view(x, [1 if old == 1 else old for old in x.shape])
    return x if all(same(n, -1) for n in sizes) else emit(aten.expand.default, x, sizes)


@define(prims.broadcast_in_dim)
def _broadcast_in_dim(x: Tensor, shape: Sequence[Any], axes: Sequence[int]) -> Tensor:
    sizes = dict(zip(axes, x.shape, strict=True))
    return _expand(_view(x, [sizes.get(axis, 1) for axis in range(len(shape))]), shape)


@define(prims.split_dim)
def _split_dim(x: Tensor, dim: int, outer: Any) -> Tensor:
    return _view(x, [*x.shape[:dim], outer, x.shape[dim] // outer, *x.shape[dim + 1 :]])


@define(prims.collapse, prims.collapse_view)
def _collapse(x: Tensor, start: int, end: int) -> Tensor:
    return _view(x, [*x.shape[:start], -1, *x.shape[end + 1 :]])


def _bounds(size: Any, start: Any, end: Any) -> tuple[Any, Any]:
    """The ends of a slice, within an axis."""

    def place(index: Any, low: Any) -> Any:
        if isinstance(index, int) and index >= 2**62:
            return size
        index = index + size if index < 0 else index
        return min(max(index, low), size)

    first = 0 if start is None else place(start, 0)
    return first, size if end is None else place(end, first)


@define(aten.slice.Tensor)
def _slice(x: Tensor, dim: int = 0, start: Any = None, end: Any = None, step: Any = 1) -> Tensor:
    start, end = _bounds(x.shape[dim], start, end)
    if same([start, end, step], [0, x.shape[dim], 1]):
        return x
    return emit(aten.slice.Tensor, x, dim % x.dim(), start, end, step)


@define(aten.select.int)
def _select(x: Tensor, dim: int, index: Any) -> Tensor:
    index = index + x.shape[dim] if index < 0 else index
    return _squeeze(_slice(x, dim, index, index + 1), dim)


@define(aten.split_with_sizes)
def _split(x: Tensor, split_sizes: Sequence[Any], dim: int = 0) -> list[Tensor]:
    starts = [sum(split_sizes[:at]) for at in range(len(split_sizes))]
    return [_slice(x, dim, at, at + size) for at, size in zip(starts, split_sizes, strict=True)]


@define(aten.slice_scatter)
def _slice_scatter(
    x: Tensor, src: Tensor, dim: int = 0, start: Any = None, end: Any = None, step: Any = 1
) -> Tensor:
    start, end = _bounds(x.shape[dim], start, end)
    if same(src.shape, x.shape) or same(src.numel(), 0):
        return x if same(src.numel(), 0) else convert(src, x.dtype)
    src = convert(src, x.dtype)
    return emit(aten.slice_scatter.default, x, src, dim % x.dim(), start, end, step)


@define(aten.select_scatter)
def _select_scatter(x: Tensor, src: Tensor, dim: int, index: Any) -> Tensor:
    index = index + x.shape[dim] if index < 0 else index
    return _slice_scatter(x, src.unsqueeze(dim), dim, index, index + 1)


@define(aten.cat.default, prims.cat)
def _cat(tensors: Sequence[Tensor], dim: int = 0) -> Tensor:
    _, dtype = elementwise_dtypes(*tensors, type_promotion_kind=Promotion.NO_OPMATH)
    parts = [convert(x, dtype) for x in tensors if not same(x.numel(), 0)]
    if len(parts) < 2:
        return parts[0] if parts else convert(tensors[0], dtype)
    return emit(aten.cat.default, parts, dim % parts[0].dim())


@define(aten.constant_pad_nd)
def _pad(x: Tensor, pad: Sequence[Any], value: Any = 0) -> Tensor:
    amounts = list(pad)
    for at, amount in enumerate(pad):
        if amount < 0:
            ends = (None, amount) if at % 2 else (-amount, None)
            x, amounts[at] = _slice(x, -1 - at // 2, *ends), 0
    if all(same(amount, 0) for amount in amounts):
        return x
    if x.dtype == torch.bool:
        return convert(_pad(convert(x, torch.int8), amounts, int(bool(value))), torch.bool)
    value = float(value) if x.is_floating_point() else int(value)
    return emit(aten.constant_pad_nd.default, x, amounts, value)


@define(aten.flip, prims.rev)
def _flip(x: Tensor, dims: Sequence[int]) -> Tensor:
    return emit(aten.flip.default, x, [axis % x.dim() for axis in dims]) if dims and x.dim() else x


@define(aten.roll)
def _roll(x: Tensor, shifts: Sequence[Any], dims: Sequence[int] = ()) -> Tensor:
    if not dims:
        return _roll(x.flatten(), shifts, [0]).reshape(x.shape)
    for shift, axis in zip(shifts, dims, strict=True):
        cut = -shift % x.shape[axis]
        x = _cat([_slice(x, axis, cut), _slice(x, axis, 0, cut)], axis)
    return x


@define(aten.repeat)
def _repeat(x: Tensor, repeats: Sequence[Any]) -> Tensor:
    shape = [1] * (len(repeats) - x.dim()) + list(x.shape)
    pairs = list(zip(repeats, shape, strict=True))
    tiles = _view(x, [n for size in shape for n in (1, size)]).expand([n for p in pairs for n in p])
    return _view(tiles, [count * size for count, size in pairs])


def repeat_each(x: Tensor, axis: int, count: Any) -> Tensor:
    if same(count, 1):
        return x
    before, after = x.shape[: axis + 1], x.shape[axis + 1 :]
    copies = x.unsqueeze(axis + 1).expand(*before, count, *after)
    return copies.reshape(*before[:-1], before[-1] * count, *after)
