"""One op as a cost model sees it."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True, kw_only=True)
class Operation:
    """One op on whole tensors. Shapes have no axes of size one, and a dynamic size is 128."""

    kind: str
    """`contract` for a matmul or a convolution, `map` for one scalar op at each position, `view`
    for a transpose, a broadcast, a slice or a window, or else `reduce`, `reshape`, `pad`,
    `concat`, `insert` or `gather`. Later versions may add kinds."""
    name: str
    """The scalar op of a `map`, such as `math.exp`, and otherwise the kind."""
    element_type: str
    """That of the result, as MLIR spells it."""
    shape: tuple[int, ...]
    """That of the result."""
    operand_shapes: tuple[tuple[int, ...], ...]
    """A convolution's image is seen through its windows."""
    operand_is_constant: tuple[bool, ...]
    """For each operand, whether it is known at compile time, as weights are."""
    is_constant: bool
    """Whether it depends on constants alone, and so runs once, at compile time."""
    matmul_sizes: tuple[int, int, int, int] | None
    """`(batch, m, n, k)` of a `contract`."""
    flops: float
    """Two for each product of a `contract`, and one for each element mapped or reduced."""
    bytes: float
    """Those of its operands and its result. Zero for a `view` or a `reshape`."""
    result_bytes: float
    """Those of its result."""
