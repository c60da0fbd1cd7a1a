"""Conversions, and ops on each element."""

import functools
import math
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor
from torch._prims_common import ELEMENTWISE_TYPE_PROMOTION_KIND as Promotion
from torch._prims_common import elementwise_dtypes
from torch.utils import _pytree as pytree

from .._fallback import Refusal
from .._trace import DTYPES, define, emit, require

aten, prims = torch.ops.aten, torch.ops.prims

_WIDER = {
    torch.bool: torch.int32,
    torch.uint8: torch.int32,
    torch.float16: torch.float32,
    torch.bfloat16: torch.float32,
}


def wide(dtype: torch.dtype) -> torch.dtype:
    """The type in which arithmetic on `dtype` is done."""
    return _WIDER.get(dtype, dtype)


def scalar(value: Any, dtype: torch.dtype) -> Tensor:
    """A number, which may be symbolic, as a tensor without axes."""
    if isinstance(value, torch.SymBool):
        value = torch.sym_ite(value, 1, 0)
    if isinstance(value, complex):
        raise Refusal("complex numbers are not supported")
    is_float = isinstance(value, float | torch.SymFloat)
    exact = torch.float64 if is_float else torch.int64
    if isinstance(value, int | float) and dtype.is_floating_point:
        value, exact = float(value), wide(dtype)
        if exact == torch.float32 and abs(value) > torch.finfo(exact).max:
            exact = torch.float64
    value = int(value) if isinstance(value, bool) else value
    return convert(emit(aten.full.default, [], value, dtype=exact), dtype)


@define(prims.convert_element_type)
def convert(x: Any, dtype: torch.dtype) -> Tensor:
    if not isinstance(x, Tensor):
        return scalar(x, dtype)
    if dtype not in DTYPES:
        raise Refusal(f"it computes with the type {dtype}")
    if x.dtype == dtype:
        return x
    if dtype == torch.bool:
        x = convert(x, wide(x.dtype))
        return emit(aten.ne.Tensor, x, scalar(0, x.dtype))
    if wide(x.dtype) != x.dtype and wide(x.dtype) != dtype:
        x = convert(x, wide(x.dtype))
    elif x.is_floating_point() and dtype in (torch.uint8, torch.int8, torch.int16):
        # PyTorch wraps what is out of range, where a direct conversion would saturate.
        x = convert(x, torch.int64)
    return emit(prims.convert_element_type.default, x, dtype)


def widened(definition: Callable[..., Any]) -> Callable[..., Any]:
    """Computes in `wide` types. Results of the first operand's wide type are rounded back."""

    @functools.wraps(definition)
    def apply(x: Tensor, *args: Any, **kwargs: Any) -> Any:
        def widen(tensor: Tensor) -> Tensor:
            return convert(tensor, wide(x.dtype)) if tensor.dtype == x.dtype else tensor

        def narrow(tensor: Tensor) -> Tensor:
            return convert(tensor, x.dtype) if tensor.dtype == wide(x.dtype) else tensor

        args, kwargs = pytree.tree_map_only(Tensor, widen, (args, kwargs))
        return pytree.tree_map_only(Tensor, narrow, definition(widen(x), *args, **kwargs))

    return apply


def _promoting(kind: Promotion, compute: Callable[..., Tensor]) -> Callable[..., Tensor]:
    """Gives `compute` tensors of one wide type, and converts its result as PyTorch would."""

    def apply(*operands: Any, **kwargs: Any) -> Tensor:
        _, result = elementwise_dtypes(*operands, type_promotion_kind=kind)
        common = result
        if kind == Promotion.ALWAYS_BOOL:
            _, common = elementwise_dtypes(*operands, type_promotion_kind=Promotion.DEFAULT)
            operands = tuple(convert(x, common) for x in operands)
        return convert(compute(*(convert(x, wide(common)) for x in operands), **kwargs), result)

    return apply


def _arithmetic(*names: str, kind: Promotion = Promotion.DEFAULT) -> Callable[[Any], Any]:
    """Defines the ops of these names, in ATen and among the prims."""
    ops = [
        getattr(space, name) for space in (aten, prims) for name in names if hasattr(space, name)
    ]
    return lambda compute: define(*ops)(_promoting(kind, compute))


def _primitive(name: str) -> Callable[..., Tensor]:
    op = getattr(aten, name)
    return functools.partial(emit, op.Tensor if "Tensor" in op.overloads() else op.default)


_FUNCTIONS = (
    "acos acosh asin asinh atan atan2 atanh cos cosh erf exp expm1 log log10 log1p log2 sin sinh "
    "sqrt tan tanh"
)
for _name in _FUNCTIONS.split():
    _arithmetic(_name, kind=Promotion.INT_TO_FLOAT)(_primitive(_name))
for _name in ("ne", "lt", "le", "gt", "ge"):
    _arithmetic(_name, kind=Promotion.ALWAYS_BOOL)(_primitive(_name))
for _name in ("abs", "mul", "neg"):
    _arithmetic(_name)(_primitive(_name))

# torch-mlir takes a tensor to equal itself, which a NaN does not.
_arithmetic("eq", kind=Promotion.ALWAYS_BOOL)(lambda a, b: a.ne(b).logical_not())

_divide = _promoting(Promotion.INT_TO_FLOAT, _primitive("div"))


def _define_sum(name: str) -> None:
    plain = _promoting(Promotion.DEFAULT, _primitive(name))
    scaled = _promoting(Promotion.DEFAULT, lambda a, b, alpha: plain(a, b * alpha))

    @define(getattr(aten, name), getattr(prims, name))
    def _sum(a: Any, b: Any, alpha: Any = 1) -> Tensor:
        return plain(a, b) if isinstance(alpha, int) and alpha == 1 else scaled(a, b, alpha=alpha)


def _define_bitwise(name: str) -> None:
    on_integers = _promoting(Promotion.DEFAULT, _primitive(f"bitwise_{name}"))

    @define(getattr(aten, f"logical_{name}"))
    def logical(*operands: Any) -> Tensor:
        return _primitive(f"logical_{name}")(*(convert(x, torch.bool) for x in operands))

    @define(getattr(aten, f"bitwise_{name}"), getattr(prims, f"bitwise_{name}"))
    def _bitwise(*operands: Any) -> Tensor:
        _, dtype = elementwise_dtypes(*operands, type_promotion_kind=Promotion.DEFAULT)
        return (logical if dtype == torch.bool else on_integers)(*operands)


def _define_rounding(name: str) -> None:
    _arithmetic(name)(lambda x, **_: _primitive(name)(x) if x.is_floating_point() else x)


for _name in ("add", "sub"):
    _define_sum(_name)
for _name in ("and", "or", "xor", "not"):
    _define_bitwise(_name)
for _name in ("floor", "ceil", "round"):
    _define_rounding(_name)


@define(aten.round.decimals)
@widened
def _round_decimals(x: Tensor, *, decimals: int) -> Tensor:
    scale = 10.0 ** abs(decimals)
    return (x * scale).round() / scale if decimals >= 0 else (x / scale).round() * scale


@_arithmetic("trunc")
def _trunc(x: Tensor) -> Tensor:
    return torch.where(x < 0, x.ceil(), x.floor()) if x.is_floating_point() else x


@_arithmetic("sign", "sgn")
def _sign(x: Tensor) -> Tensor:
    return convert(x > 0, x.dtype) - convert(x < 0, x.dtype)


@_arithmetic("signbit", kind=Promotion.ALWAYS_BOOL)
def _signbit(x: Tensor) -> Tensor:
    return (x < 0) | (1 / x < 0)


@_arithmetic("isfinite", kind=Promotion.ALWAYS_BOOL)
def _isfinite(x: Tensor) -> Tensor:
    return x.abs() < math.inf


@_arithmetic("fmod")
def _fmod(a: Tensor, b: Tensor) -> Tensor:
    if not a.is_floating_point():
        return a - _truncating_divide(a, b) * b
    # torch-mlir's own rounds, where its `remainder` of positive numbers is exact.
    magnitude = a.abs() % b.abs()
    return torch.where(a < 0, -magnitude, magnitude)


@_arithmetic("remainder")
def _remainder(a: Tensor, b: Tensor) -> Tensor:
    return emit(aten.remainder.Tensor, a, b)


@_arithmetic("floor_divide")
def _floor_divide(a: Tensor, b: Tensor) -> Tensor:
    rest = a.fmod(b)
    if a.is_floating_point():
        quotient = torch.where(b == 0, a / b, ((a - rest) / b).round())
    else:
        quotient = _truncating_divide(a, b)
    return torch.where((rest != 0) & ((a < 0) != (b < 0)), quotient - 1, quotient)


def _truncating_divide(a: Tensor, b: Tensor) -> Tensor:
    if a.is_floating_point():
        return (a / b).trunc()
    return emit(aten.div.Tensor_mode, a, b, rounding_mode="trunc")


@define(aten.div, aten.true_divide)
def _div(a: Any, b: Any, *, rounding_mode: str | None = None) -> Tensor:
    if rounding_mode == "trunc":
        return _promoting(Promotion.DEFAULT, _truncating_divide)(a, b)
    return _floor_divide(a, b) if rounding_mode == "floor" else _divide(a, b)


@define(prims.div)
def _div_of_prims(a: Any, b: Any) -> Tensor:
    _, dtype = elementwise_dtypes(a, b, type_promotion_kind=Promotion.DEFAULT)
    return _div(a, b, rounding_mode=None if dtype.is_floating_point else "trunc")


_arithmetic("reciprocal", kind=Promotion.INT_TO_FLOAT)(lambda x: _divide(1, x))
_arithmetic("rsqrt", kind=Promotion.INT_TO_FLOAT)(lambda x: _divide(1, x.sqrt()))
_arithmetic("sigmoid", kind=Promotion.INT_TO_FLOAT)(lambda x: _divide(1, 1 + (-x).exp()))
_arithmetic("exp2", kind=Promotion.INT_TO_FLOAT)(lambda x: 2.0**x)
_arithmetic("relu")(_primitive("relu"))
_arithmetic("maximum")(lambda a, b: torch.where((a < b) | b.isnan(), b, a))
_arithmetic("minimum")(lambda a, b: torch.where((a > b) | b.isnan(), b, a))
_arithmetic("fmax")(lambda a, b: torch.where((a > b) | b.isnan(), a, b))
_arithmetic("fmin")(lambda a, b: torch.where((a < b) | b.isnan(), a, b))
_arithmetic("bitwise_left_shift", "shift_left", "__lshift__")(_primitive("bitwise_left_shift"))
_arithmetic("bitwise_right_shift", "shift_right_arithmetic", "__rshift__")(
    _primitive("bitwise_right_shift")
)


@_arithmetic("erfc", kind=Promotion.INT_TO_FLOAT)
def _erfc(x: Tensor) -> Tensor:
    """Where `1 - erf` would cancel, Laplace's continued fraction has converged."""
    x = fraction = x.double()
    for depth in range(20, 0, -1):
        fraction = x + depth / 2 / fraction
    return torch.where(x < 3, 1 - x.erf(), (-x * x).exp() / (math.sqrt(math.pi) * fraction))


@_arithmetic("hypot")
def _hypot(a: Tensor, b: Tensor) -> Tensor:
    """Squares neither side, which could overflow."""
    long, short = torch.fmax(a.abs(), b.abs()), torch.minimum(a.abs(), b.abs())
    is_all = (long == math.inf) | (short == 0)
    return torch.where(is_all, long, long * (1 + (short / long) ** 2).sqrt())


def _define_bound(
    op: Any, is_beyond: Callable[..., Tensor], general: Callable[..., Tensor]
) -> None:
    """A bound that is known to be no NaN takes one comparison."""
    known = _promoting(Promotion.DEFAULT, lambda x, bound: bound.where(is_beyond(x, bound), x))
    unknown = _promoting(Promotion.DEFAULT, general)

    @define(op)
    def _bound(x: Tensor, bound: Any) -> Tensor:
        is_known = isinstance(bound, int | float) and not math.isnan(bound)
        return (known if is_known else unknown)(x, bound)


_define_bound(aten.clamp_min, torch.lt, torch.maximum)
_define_bound(aten.clamp_max, torch.gt, torch.minimum)


@define(aten.clamp)
def _clamp(x: Tensor, min: Any = None, max: Any = None) -> Tensor:
    x = x if min is None else x.clamp_min(min)
    return x if max is None else x.clamp_max(max)


def _general_power(a: Tensor, b: Tensor, bits: int | None) -> Tensor:
    if a.is_floating_point():
        return emit(aten.pow.Tensor_Tensor, a, b)
    # By squaring, which wraps around as PyTorch does.
    result, square = torch.ones_like(a), a
    for bit in range(bits or 8 * a.element_size() - 1):
        result, square = torch.where(b & (1 << bit) != 0, result * square, result), square * square
    return torch.where((b < 0) & (a.abs() != 1), 0, result)


@define(aten.pow, prims.pow)
def _power(base: Any, exponent: Any) -> Tensor:
    if isinstance(exponent, int | float) and exponent in (-2, -1, -0.5, 0.5, 1, 2, 3, 4):

        def by_products(x: Tensor, _: Tensor) -> Tensor:
            count = int(abs(exponent))
            power = functools.reduce(torch.mul, [x] * count) if count else x.sqrt()
            return power if exponent > 0 else 1 / power

        return _promoting(Promotion.DEFAULT, by_products)(base, exponent)
    bits = max(exponent.bit_length(), 1) if isinstance(exponent, int) else None
    return _promoting(Promotion.DEFAULT, _general_power)(base, exponent, bits=bits)


@define(aten.where.self, prims.where)
def _where(condition: Tensor, a: Any, b: Any) -> Tensor:
    _, dtype = elementwise_dtypes(a, b, type_promotion_kind=Promotion.NO_OPMATH)
    operands = convert(condition, torch.bool), convert(a, dtype), convert(b, dtype)
    return emit(aten.where.self, *operands)


@define(aten.masked_fill)
def _masked_fill(x: Tensor, mask: Tensor, value: Any) -> Tensor:
    return _where(mask, convert(value, x.dtype), x)


@define(aten._assert_async)
def _assert(condition: Tensor, assert_msg: str = "an assertion failed") -> None:
    require(convert(condition, torch.bool).reshape([]), assert_msg)


define(aten._assert_tensor_metadata)(lambda *_, **__: None)
