"""Pooling over the last one, two or three axes."""

import functools
import math
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from .._trace import define, emit
from .convolutions import pad_spatial, per_axis
from .indexing import take
from .pointwise import convert, widened
from .reductions import first_of
from .shapes import along, positions, same

aten = torch.ops.aten


class _Windows:
    """Windows that slide over a tensor, which is padded until the last of them fits."""

    def __init__(
        self,
        x: Tensor,
        rank: int,
        kernel: Any,
        stride: Any,
        padding: Any,
        dilation: Any,
        ceil_mode: bool,
    ) -> None:
        self.rank, self.sizes = rank, x.shape[-rank:]
        self.kernel, self.stride, self.low, self.dilation = (
            [int(n) for n in per_axis(values, rank)]
            for values in (kernel, stride or kernel, padding, dilation)
        )
        self.counts, self.high = [], []
        for size, k, s, p, d in zip(
            self.sizes, self.kernel, self.stride, self.low, self.dilation, strict=True
        ):
            span = (k - 1) * d + 1
            count = (size + 2 * p - span + (s - 1 if ceil_mode else 0)) // s + 1
            if ceil_mode and (count - 1) * s >= size + p:
                count -= 1
            self.counts.append(count)
            self.high.append(p + s - 1 if ceil_mode else p)

    def pool(self, op: Any, x: Tensor, fill: Any, *args: Any) -> Tensor:
        padded = pad_spatial(x, self.low, self.high, fill)
        is_batch = x.dim() == self.rank + 2
        y = padded if is_batch else padded.unsqueeze(0)
        y = emit(op, y, self.kernel, self.stride, [0] * self.rank, *args)
        for axis, count in enumerate(self.counts, -self.rank):
            y = y.narrow(axis, 0, count)
        return y if is_batch else y.squeeze(0)

    def taps(self, axis: int) -> Tensor:
        """For each window along an axis, the positions that it reads. Some may lie outside."""
        starts = positions(self.counts[axis]) * self.stride[axis] - self.low[axis]
        return starts.unsqueeze(1) + positions(self.kernel[axis]) * self.dilation[axis]


def _read(x: Tensor, taps: Sequence[Tensor]) -> Tensor:
    """Replaces each of the last axes by two: the windows, and the taps of each."""
    for at, index in enumerate(taps):
        x = take(x, at - len(taps), index)
    return x


def _greatest(x: Tensor, taps: Sequence[Tensor]) -> tuple[Tensor, Tensor]:
    """The maximum of each window, and its place in the flattened spatial axes."""
    sizes, axes = x.shape[-len(taps) :], list(range(1 - 2 * len(taps), 0, 2))
    values, places = _read(x, taps), _read(positions(math.prod(sizes)).reshape(sizes), taps)
    best = values.amax(axes, keepdim=True)
    return best.squeeze(axes), first_of(values, best, places, axes).squeeze(axes)


@widened
def _max_pool(
    x: Tensor,
    kernel_size: Any,
    stride: Any = (),
    padding: Any = 0,
    dilation: Any = 1,
    ceil_mode: bool = False,
    *,
    rank: int,
) -> tuple[Tensor, Tensor]:
    windows = _Windows(x, rank, kernel_size, stride, padding, dilation, ceil_mode)
    taps = []
    for axis, (size, step) in enumerate(zip(windows.sizes, windows.dilation, strict=True)):
        # A tap outside the tensor repeats the nearest tap of its window that is inside.
        at = windows.taps(axis)
        phase = at % step
        taps.append(at.clamp(phase, phase + (size - 1 - phase) // step * step).clamp(0, size - 1))
    values, places = _greatest(x, taps)
    if x.is_floating_point():
        op = aten.max_pool2d.default if rank == 2 else aten.max_pool3d.default
        values = windows.pool(op, x, -math.inf, windows.dilation)
    return values, places


@widened
def _avg_pool(
    x: Tensor,
    kernel_size: Any,
    stride: Any = (),
    padding: Any = 0,
    ceil_mode: bool = False,
    count_include_pad: bool = True,
    divisor_override: int | None = None,
    *,
    rank: int,
) -> Tensor:
    if not x.is_floating_point():
        return NotImplemented
    windows = _Windows(x, rank, kernel_size, stride, padding, 1, ceil_mode)
    mean = windows.pool(aten.avg_pool2d.default if rank == 2 else aten.avg_pool3d.default, x, 0)
    if divisor_override:
        return mean * (math.prod(windows.kernel) / divisor_override)
    if not ceil_mode and (count_include_pad or not any(windows.low)):
        return mean
    divisor: Any = 1
    for axis, (size, low) in enumerate(zip(windows.sizes, windows.low, strict=True)):
        at, margin = windows.taps(axis), low if count_include_pad else 0
        divisor = divisor * along(((at >= -margin) & (at < size + margin)).sum(1), axis, rank)
    return mean * (math.prod(windows.kernel) / convert(divisor, x.dtype))


def _adaptive_taps(size: Any, count: Any) -> tuple[Tensor, Tensor]:
    """The positions that each window reads, the last of them repeated, and which are no repeats."""
    window = positions(count).unsqueeze(1)
    start, end = window * size // count, ((window + 1) * size + count - 1) // count
    taps = start + positions((size + count - 1) // count + 1)
    return torch.minimum(taps, end - 1), taps < end


@define(aten._adaptive_avg_pool2d, aten._adaptive_avg_pool3d)
@widened
def _adaptive_avg_pool(x: Tensor, output_size: Sequence[Any]) -> Tensor:
    for axis, count in enumerate(output_size, -len(output_size)):
        if same(x.shape[axis] % count, 0):
            x = x.unflatten(axis, (count, x.shape[axis] // count)).mean(axis)
        else:
            taps, is_new = _adaptive_taps(x.shape[axis], count)
            is_new = is_new.reshape(*is_new.shape, *[1] * (-1 - axis))
            x = torch.where(is_new, take(x, axis, taps), 0).sum(axis) / is_new.sum(axis)
    return x


@define(aten.adaptive_max_pool2d, aten.adaptive_max_pool3d)
def _adaptive_max_pool(x: Tensor, output_size: Sequence[Any]) -> tuple[Tensor, Tensor]:
    sizes = zip(x.shape[-len(output_size) :], output_size, strict=True)
    return _greatest(x, [_adaptive_taps(size, count)[0] for size, count in sizes])


define(aten.max_pool2d_with_indices)(functools.partial(_max_pool, rank=2))
define(aten.max_pool3d_with_indices)(functools.partial(_max_pool, rank=3))
define(aten.avg_pool2d)(functools.partial(_avg_pool, rank=2))
define(aten.avg_pool3d)(functools.partial(_avg_pool, rank=3))
