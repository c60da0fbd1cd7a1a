"""From AOTAutograd's graph to MLIR text, with a plan for its arguments and results.

linsat passes tensors in row-major order. One that lies densely in any other order of its axes, such
as channels last, crosses the boundary transposed and so without a copy.
"""

import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, fx
from torch._dispatch.python import enable_python_dispatcher
from torch._guards import detect_fake_mode
from torch._ops import OpOverload
from torch._subclasses import FakeTensorMode
from torch.fx.experimental.symbolic_shapes import statically_known_true
from torch.multiprocessing.reductions import StorageWeakRef
from torch.utils import _pytree as pytree

from ._fallback import Refusal
from ._lower import lower
from ._ops import convert, memory_order, read_strided
from ._trace import Tracer, check_representable

aten = torch.ops.aten


@dataclass(frozen=True)
class Input:
    """The graph's argument `at`, with its axes in `order` if there is one."""

    at: int
    order: tuple[int, ...] | None


@dataclass(frozen=True)
class Result:
    """The memory of the program's result `at`."""

    at: int


@dataclass(frozen=True)
class Output:
    """A tensor that the graph returns: some memory, under an offset, sizes and strides."""

    memory: Input | Result
    dtype: torch.dtype
    geometry: tuple[Any, Any, Any]


@dataclass(frozen=True)
class Restated:
    text: str
    sources: list[Any]
    """For each argument of the program: an `Input`, a constant tensor or a symbolic expression."""
    outputs: list[Any]
    """For each output of the graph: an `Output`, a number or `None`."""
    checks: list[str]
    """The program's last results are conditions, and these are the messages if they fail."""
    offsets: dict[int, int]
    """Where in their storages some of the graph's arguments must start."""


def restate(module: fx.GraphModule) -> Restated:
    graph = module.graph
    mode = detect_fake_mode([node.meta.get("val") for node in graph.nodes]) or FakeTensorMode()
    tracer = Tracer()
    with (
        mode,
        enable_python_dispatcher(),
        torch._C._AutoDispatchBelowADInplaceOrView(),
        torch._C._DisableAutocast(),
    ):
        values: dict[fx.Node, Any] = {}
        for at, node in enumerate(graph.nodes):
            if node.op == "output":
                break
            tracer.origin = node
            try:
                values[node] = _evaluate(tracer, module, at, node, values)
            except Refusal as refusal:
                culprit = node if node.op == "call_function" else next(iter(node.users), node)
                raise refusal.at(culprit) from refusal.__cause__
        with tracer:
            results, outputs = _plan_outputs(graph, values)
        primitives = tracer.finish(results)
    sources = [node.meta["source"] for node in primitives.find_nodes(op="placeholder")]
    checks = [text for _, text in tracer.checks]
    return Restated(lower(primitives), sources, outputs, checks, _offsets(graph))


def _viewed_input(node: fx.Node) -> fx.Node | None:
    """The input that `node` is a view of.

    Storages alone do not tell, since inputs that share one in this call need not in the next.
    """
    storage = StorageWeakRef(node.meta["val"].untyped_storage())
    while node.all_input_nodes:
        node = node.all_input_nodes[0]
    example = node.meta.get("val")
    is_input = node.op == "placeholder" and isinstance(example, Tensor)
    return node if is_input and StorageWeakRef(example.untyped_storage()) == storage else None


def _offsets(graph: fx.Graph) -> dict[int, int]:
    """`as_strided` may count from the start of a storage, and Dynamo guards no input's offset."""
    inputs, offsets = graph.find_nodes(op="placeholder"), {}
    for node in graph.find_nodes(op="call_function", target=aten.as_strided.default):
        given = node.args[3] if len(node.args) > 3 else node.kwargs.get("storage_offset")
        base = None if given is None else _viewed_input(node)
        if base and isinstance(offset := base.meta["val"].storage_offset(), int):
            offsets[inputs.index(base)] = offset
    return offsets


def _evaluate(
    tracer: Tracer, module: fx.GraphModule, at: int, node: fx.Node, values: dict[fx.Node, Any]
) -> Any:
    """The value of `node`, which is number `at` in its graph, under the tracer."""
    example = node.meta.get("val")
    if node.op == "get_attr":
        example = operator.attrgetter(str(node.target))(module)
        if not isinstance(example, Tensor):
            raise Refusal("control flow is not supported")
    pytree.tree_map_only((Tensor, torch.SymInt, torch.SymFloat), check_representable, example)
    if node.op == "get_attr":
        return tracer.argument(example, example.shape, example.dtype)
    if node.op == "placeholder":
        return _receive(tracer, at, example) if isinstance(example, Tensor) else example
    if isinstance(example, int | float | torch.SymInt | torch.SymFloat | torch.SymBool):
        return example
    args, kwargs = fx.map_arg((node.args, node.kwargs), values.__getitem__)
    if node.target is operator.getitem:
        return args[0][args[1]]
    if not isinstance(node.target, OpOverload):
        raise Refusal("this op is not supported")
    if node.target is aten.as_strided.default:
        operand: Any = node.args[0]
        with tracer:
            return read_strided(args[0], operand.meta["val"], example)
    if example is None and node.target.namespace != "aten":
        raise Refusal("this op is not supported")
    with tracer:
        return _apply(node.target, args, kwargs, example)


def _apply(op: Callable[..., Any], args: Any, kwargs: Any, example: Any) -> Any:
    if isinstance(example, Tensor) and statically_known_true(example.numel() == 0):
        return torch.zeros(example.shape, dtype=example.dtype, device="cpu")
    try:
        result = op(*args, **kwargs)
    except Refusal:
        raise
    except Exception as error:
        # PyTorch's definitions raise all kinds of error for the cases that they do not cover.
        reason = str(error).partition("\n")[0]
        raise Refusal(f"this case is not supported ({type(error).__name__}: {reason})") from error

    def conform(value: Any, expected: Any) -> Any:
        is_tensor = isinstance(value, Tensor) and isinstance(expected, Tensor)
        return convert(value, expected.dtype) if is_tensor else value

    if isinstance(example, list | tuple):
        return [conform(*pair) for pair in zip(result, example, strict=True)]
    return conform(result, example)


def _receive(tracer: Tracer, at: int, example: Tensor) -> Tensor:
    order = memory_order(example)
    if order is None or order == sorted(order):
        return tracer.argument(Input(at, None), example.shape, example.dtype)
    shape = [example.shape[axis] for axis in order]
    transposed = tracer.argument(Input(at, tuple(order)), shape, example.dtype)
    with tracer:
        return transposed.permute([order.index(axis) for axis in range(len(order))])


def _plan_outputs(graph: fx.Graph, values: dict[fx.Node, Any]) -> tuple[list[Tensor], list[Any]]:
    """The program's results, and how each output comes from them with PyTorch's own strides.

    Outputs that share memory in PyTorch, with each other or with an input, do so here too.
    """
    owners: dict[StorageWeakRef, fx.Node] = {}
    for node in values:
        if isinstance(example := node.meta.get("val"), Tensor):
            owners.setdefault(StorageWeakRef(example.untyped_storage()), node)

    def owner(node: Any) -> fx.Node | None:
        if not isinstance(node, fx.Node) or not isinstance(values[node], Tensor):
            return None
        return _viewed_input(node) or owners[StorageWeakRef(node.meta["val"].untyped_storage())]

    returned: Sequence[Any] = graph.output_node().args[0]  # type: ignore[assignment]
    bases = [owner(node) for node in returned]
    inputs = graph.find_nodes(op="placeholder")
    results: dict[fx.Node, Tensor] = {}
    outputs = []
    for node, base in zip(returned, bases, strict=True):
        if base is None:
            outputs.append(values[node] if isinstance(node, fx.Node) else node)
            continue
        example = node.meta["val"]
        memory: Input | Result
        if base.op == "placeholder":
            memory = Input(inputs.index(base), None)
        else:
            if bases.count(base) == 1 and memory_order(example) is not None:
                base = node
            order = memory_order(base.meta["val"])
            if order is None:
                raise Refusal("its result has gaps in memory").at(base)
            if base not in results:
                results[base] = values[base].permute(order)
            memory = Result(list(results).index(base))
        offset = example.storage_offset() - base.meta["val"].storage_offset()
        outputs.append(Output(memory, example.dtype, (offset, example.shape, example.stride())))
    return list(results.values()), outputs
