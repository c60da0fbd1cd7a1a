"""Convolutions in one, two or three dimensions."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from .._trace import define, emit
from .pointwise import widened
from .shapes import along

aten = torch.ops.aten


def per_axis(values: Any, rank: int) -> list[Any]:
    """An attribute that ATen lets one number stand for."""
    values = list(values) if isinstance(values, Sequence) else [values]
    return values * rank if len(values) == 1 else values


def pad_spatial(x: Tensor, low: Sequence[Any], high: Sequence[Any], value: Any = 0) -> Tensor:
    """Pads the last axes, or crops them by negative amounts."""
    pairs = list(zip(low, high, strict=True))
    return aten.constant_pad_nd(x, [amount for pair in pairs[::-1] for amount in pair], value)


def _interleave(x: Tensor, factors: Sequence[Any]) -> Tensor:
    """Spreads the last axes out by `factors`, with zeros between their elements."""
    for axis, factor in enumerate(factors, x.dim() - len(factors)):
        if factor != 1:
            spread = pad_spatial(x.movedim(axis, -1).unsqueeze(-1), [0], [factor - 1]).flatten(-2)
            x = spread.narrow(-1, 0, spread.shape[-1] - factor + 1).movedim(-1, axis)
    return x


def _convolve(
    x: Tensor, weight: Tensor, stride: list[Any], dilation: list[Any], groups: int
) -> Tensor:
    """A convolution with no padding and no bias."""
    rank = x.dim() - 2
    if rank == 1:
        x, weight = x.unsqueeze(2), weight.unsqueeze(2)
        return _convolve(x, weight, [1, *stride], [1, *dilation], groups).squeeze(2)
    # torch-mlir has groups in two dimensions alone, unless each is one channel.
    if rank == 3 and groups > 1 and not (groups == x.shape[1] == weight.shape[0]):
        parts = zip(x.chunk(groups, 1), weight.chunk(groups), strict=True)
        return torch.cat([_convolve(*part, stride, dilation, 1) for part in parts], 1)
    zeros = [0] * rank
    return emit(
        aten.convolution.default, x, weight, None, stride, zeros, dilation, False, zeros, groups
    )


def _convolve_transposed(
    x: Tensor, weight: Tensor, stride: list[Any], dilation: list[Any], groups: int
) -> Tensor:
    """A transposed convolution with no padding and no bias."""
    rank, kernel = x.dim() - 2, weight.shape[2:]
    ones = [1] * rank
    weight = weight.unflatten(0, (groups, -1)).transpose(1, 2).flatten(0, 1)
    # Along an axis whose stride divides the kernel, each phase of the result is a convolution with
    # its own share of the taps. Along the others, zeros go between the elements.
    phases = [
        s if d == 1 and k % s == 0 else 1 for s, d, k in zip(stride, dilation, kernel, strict=True)
    ]
    x = _interleave(x, [s // p for s, p in zip(stride, phases, strict=True)])
    taps = [k // p for k, p in zip(kernel, phases, strict=True)]
    channels, spatial = weight.shape[0], range(2, 2 + rank)
    split = [n for pair in zip(taps, phases, strict=True) for n in pair]
    weight = weight.reshape(*weight.shape[:2], *split)
    weight = weight.permute(0, *range(3, 2 + 2 * rank, 2), 1, *range(2, 2 + 2 * rank, 2))
    weight = weight.flatten(0, rank).flip(list(spatial))
    reach = [(t - 1) * d for t, d in zip(taps, dilation, strict=True)]
    y = _convolve(pad_spatial(x, reach, reach), weight, ones, dilation, groups)
    batch, sizes = y.shape[0], y.shape[2:]
    y = y.reshape(batch, channels, *phases, *sizes)
    y = y.permute(0, 1, *(at for axis in spatial for at in (axis + rank, axis)))
    return y.reshape(batch, channels, *(n * p for n, p in zip(sizes, phases, strict=True)))


@define(aten.convolution, aten._convolution)
@widened
def _convolution(
    x: Tensor,
    weight: Tensor,
    bias: Tensor | None,
    stride: Any,
    padding: Any,
    dilation: Any,
    transposed: bool,
    output_padding: Any,
    groups: int,
    *_: Any,
) -> Tensor:
    rank = x.dim() - 2
    stride, padding, dilation, output_padding = (
        [int(n) for n in per_axis(values, rank)]
        for values in (stride, padding, dilation, output_padding)
    )
    if transposed:
        y = _convolve_transposed(x, weight, stride, dilation, int(groups))
        high = [extra - amount for extra, amount in zip(output_padding, padding, strict=True)]
        y = pad_spatial(y, [-amount for amount in padding], high)
    else:
        y = _convolve(pad_spatial(x, padding, padding), weight, stride, dilation, int(groups))
    return y if bias is None else y + along(bias, 1, y.dim())
