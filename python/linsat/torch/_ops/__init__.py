"""Definitions of ATen ops, down to the primitives that torch-mlir lowers.

An op without one here takes PyTorch's own decomposition. Primitives get operands of one type, sizes
and axes that are not negative, and no `f16`, `bf16`, unsigned or boolean arithmetic: what is subtle
is decided here, where PyTorch's rules are at hand.
"""

from . import convolutions, indexing, networks, pooling, reductions, resampling  # noqa: F401
from .pointwise import convert
from .shapes import memory_order, read_strided

__all__ = ["convert", "memory_order", "read_strided"]
