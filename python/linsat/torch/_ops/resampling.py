"""Changing the size of an image. PyTorch's own definitions cover the other modes."""

import functools
import math
from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor

from .._trace import define
from .indexing import take
from .pointwise import convert
from .shapes import positions, repeat_each, same

aten = torch.ops.aten


@define(aten.upsample_nearest1d.default, aten._upsample_nearest_exact1d.default)
@define(aten.upsample_nearest2d.default, aten._upsample_nearest_exact2d.default)
@define(aten.upsample_nearest3d.default, aten._upsample_nearest_exact3d.default)
def _upsample_nearest(x: Tensor, output_size: Sequence[Any], *scales: float | None) -> Tensor:
    """By whole factors this is a broadcast, which needs no gather."""
    factors = [new // old for old, new in zip(x.shape[2:], output_size, strict=True)]
    whole = [old * factor for old, factor in zip(x.shape[2:], factors, strict=True)]
    agree = all(scale in (None, factor) for scale, factor in zip(scales, factors, strict=False))
    if not same(whole, list(output_size)) or not agree:
        return NotImplemented
    for axis, factor in enumerate(factors, 2):
        x = repeat_each(x, axis, factor)
    return x


def _triangle(distance: Tensor) -> Tensor:
    return (1 - distance).clamp_min(0)


def _cubic(d: Tensor) -> Tensor:
    """Keys' kernel with a = -0.5, which PyTorch takes when it antialiases."""
    near, far = (1.5 * d - 2.5) * d * d + 1, ((2.5 - 0.5 * d) * d - 4) * d + 2
    return torch.where(d < 1, near, torch.where(d < 2, far, 0))


def _antialias(
    x: Tensor,
    output_size: Sequence[Any],
    align_corners: bool,
    scales_h: float | None = None,
    scales_w: float | None = None,
    *,
    kernel: Callable[[Tensor], Tensor],
    radius: int,
) -> Tensor:
    """Filters each axis with a kernel that widens as the image shrinks."""
    if not x.is_floating_point():
        return NotImplemented
    for axis, count, given in zip((-1, -2), output_size[::-1], (scales_w, scales_h), strict=True):
        size = x.shape[axis]
        if align_corners:
            step = (size - 1) / (count - 1) if count > 1 else 0.0
        else:
            step = 1 / given if given else size / count
        width = step if step > 1 else 1.0
        centres = ((positions(count).double() + 0.5) * step).unsqueeze(1)
        taps = (centres - radius * width + 0.5).long().clamp_min(0)
        taps = taps + positions(2 * math.ceil(radius * width) + 1)
        weights = torch.where(taps < size, kernel(((taps + 0.5 - centres) / width).abs()), 0)
        weights = convert(weights / weights.sum(1, keepdim=True), x.dtype)
        windows = take(x, axis, taps.clamp_max(size - 1))
        x = (windows * weights.reshape(*weights.shape, *[1] * (-1 - axis))).sum(axis)
    return x


define(aten._upsample_bilinear2d_aa.default)(
    functools.partial(_antialias, kernel=_triangle, radius=1)
)
define(aten._upsample_bicubic2d_aa.default)(functools.partial(_antialias, kernel=_cubic, radius=2))
