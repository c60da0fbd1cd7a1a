"""Products, attention, normalization and bags of embeddings."""

import math
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from .._trace import define, emit
from .pointwise import convert, wide, widened
from .shapes import along, positions, repeat_each

aten = torch.ops.aten

define(aten.mm.default)(widened(lambda a, b: emit(aten.mm.default, a, b)))
define(aten.bmm.default)(widened(lambda a, b: emit(aten.bmm.default, a, b)))
define(aten._int_mm.default)(lambda a, b: a.int() @ b.int())


@define(aten.addbmm.default)
@widened
def _addbmm(x: Tensor, a: Tensor, b: Tensor, *, beta: Any = 1, alpha: Any = 1) -> Tensor:
    return x.addmm(a.transpose(0, 1).flatten(1), b.flatten(0, 1), beta=beta, alpha=alpha)


@define(aten._trilinear.default)
@widened
def _trilinear(a: Tensor, b: Tensor, c: Tensor, *axes: Any) -> Tensor:
    factors = []
    for factor, missing in zip((a, b, c), axes, strict=False):
        for axis in sorted(missing):
            factor = factor.unsqueeze(axis)
        factors.append(factor)
    return (factors[0] * factors[1] * factors[2]).sum(axes[3])


@define(aten._cdist_forward.default)
def _cdist(a: Tensor, b: Tensor, p: float, compute_mode: int | None) -> Tensor:
    return torch.linalg.vector_norm(a.unsqueeze(-2) - b.unsqueeze(-3), p, -1)


@define(aten._scaled_dot_product_flash_attention_for_cpu)
def _attention(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    dropout_p: float = 0.0,
    is_causal: bool = False,
    *,
    attn_mask: Tensor | None = None,
    scale: float | None = None,
) -> tuple[Tensor, Tensor]:
    """The result, and for the backward pass the logarithm of each row's sum."""
    dtype = torch.promote_types(query.dtype, torch.float32)
    q, k, v = (convert(x, dtype) for x in (query, key, value))
    k, v = (repeat_each(x, 1, q.shape[1] // x.shape[1]) for x in (k, v))
    scores = q @ k.mT * (1 / torch.sym_sqrt(q.shape[-1]) if scale is None else scale)
    if is_causal:
        is_later = positions(k.shape[-2]) > positions(q.shape[-2]).unsqueeze(1)
        scores = scores.masked_fill(is_later, -math.inf)
    if attn_mask is not None:
        scores = scores + attn_mask
    powers, total, greatest = _softmax_parts(scores, -1, may_be_empty=attn_mask is not None)
    return convert(powers / total @ v, query.dtype), (greatest + total.log()).squeeze(-1)


def _softmax_parts(x: Tensor, dim: int, *, may_be_empty: bool) -> tuple[Tensor, Tensor, Tensor]:
    """Numerators, their sum and the maximum. A row that is masked throughout may give zeros."""
    greatest = x.amax(dim, keepdim=True)
    if may_be_empty:
        greatest = greatest.clamp_min(torch.finfo(x.dtype).min)
    powers = (x - greatest).exp()
    total = powers.sum(dim, keepdim=True)
    return powers, total.clamp_min(1) if may_be_empty else total, greatest


@define(aten._safe_softmax)
def _safe_softmax(x: Tensor, dim: int, dtype: torch.dtype | None = None) -> Tensor:
    def softmax(x: Tensor) -> Tensor:
        powers, total, _ = _softmax_parts(x, dim, may_be_empty=True)
        return powers / total

    return widened(softmax)(convert(x, dtype or x.dtype))


def _scale_channels(x: Tensor, weight: Tensor | None, bias: Tensor | None) -> Tensor:
    x = x if weight is None else x * along(weight, 1, x.dim())
    return x if bias is None else x + along(bias, 1, x.dim())


@define(aten._native_batch_norm_legit_no_training.default)
def _batch_norm(
    x: Tensor, weight: Any, bias: Any, mean: Tensor, variance: Tensor, _momentum: float, eps: float
) -> tuple[Tensor, Tensor, Tensor]:
    mean, variance = (convert(it, wide(x.dtype)) for it in (mean, variance))
    scale = (variance + eps).rsqrt()
    scale = scale if weight is None else scale * weight
    y = _scale_channels(x - along(mean, 1, x.dim()), scale, bias)
    return convert(y, x.dtype), x.new_zeros(0), x.new_zeros(0)


@define(aten.native_group_norm.default)
def _group_norm(
    x: Tensor, weight: Any, bias: Any, _n: Any, _c: Any, _hw: Any, group: int, eps: float
) -> tuple[Tensor, Tensor, Tensor]:
    grouped = convert(x, wide(x.dtype)).unflatten(1, (group, x.shape[1] // group))
    axes: Sequence[int] = list(range(2, grouped.dim()))
    variance, mean = torch.var_mean(grouped, axes, correction=0, keepdim=True)
    scale = (variance + eps).rsqrt()
    y = _scale_channels(((grouped - mean) * scale).flatten(1, 2), weight, bias)
    return convert(y, x.dtype), mean.flatten(1), scale.flatten(1)


@define(aten._embedding_bag_forward_only.default)
@widened
def _embedding_bag(
    weight: Tensor,
    indices: Tensor,
    offsets: Tensor,
    scale_grad_by_freq: bool = False,
    mode: int = 0,
    sparse: bool = False,
    per_sample_weights: Tensor | None = None,
    include_last_offset: bool = False,
    padding_idx: int = -1,
) -> tuple[Tensor, None, None, None]:
    """The other results serve the backward pass alone."""
    count, rows = offsets.shape[0] - include_last_offset, aten.embedding(weight, indices)
    if per_sample_weights is not None:
        rows = rows * per_sample_weights.unsqueeze(1)
    bags = torch.searchsorted(offsets, positions(indices.shape[0]), right=True) - 1
    # Padding goes into a bag of its own.
    bags = torch.where(indices == padding_idx, count, bags).unsqueeze(1).expand(rows.shape)
    how = ("sum", "mean", "amax")[mode]
    sums = rows.new_zeros(count + 1, rows.shape[1]).scatter_reduce(
        0, bags, rows, how, include_self=False
    )
    return sums.narrow(0, 0, count), None, None, None
