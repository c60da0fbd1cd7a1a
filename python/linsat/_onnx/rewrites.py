"""Other spellings for the uses of ONNX ops that torch-mlir lowers wrongly."""

from collections.abc import Iterable
from typing import Any

from onnx import TensorProto, helper, numpy_helper

from .._errors import UnsupportedError

_FLOATS = (TensorProto.FLOAT16, TensorProto.BFLOAT16, TensorProto.FLOAT, TensorProto.DOUBLE)

# What ONNX clamps to the end of any axis.
_END = 2**63 - 1


def rewrite(graph: Any) -> None:
    """Changes a graph whose types have been inferred, and keeps it typed."""
    values = [*graph.input, *graph.value_info, *graph.output]
    for it in graph.initializer:
        values.append(helper.make_tensor_value_info(it.name, it.data_type, it.dims))
    types = {value.name: value.type.tensor_type for value in values}
    constants = {it.name: it for it in graph.initializer}
    constants |= {it.output[0]: it.attribute[0].t for it in graph.node if it.op_type == "Constant"}
    # Backwards, so that a new node moves none that is still to come.
    for at, node in reversed(list(enumerate(graph.node))):
        if node.domain not in ("", "ai.onnx") or not node.input or node.input[0] not in types:
            continue
        source, place = types[node.input[0]], _Place(graph, at)
        match node.op_type, list(node.input):
            case "Equal", [a, b] if a == b and source.elem_type in _FLOATS:
                # It takes a tensor to equal itself, which a NaN does not.
                node.op_type = "GreaterOrEqual"
            case "Max" | "Min", [*firsts, _] if source.elem_type in _FLOATS:
                _keep_nans(place, firsts, types)
            case "Reshape", [_, _] if node.output[0] in types:
                _flatten_first(place, source, _sizes(types[node.output[0]]))
            case "Pad", [_, pads, *_] if pads in constants and constants[pads].dims:
                _crop_first(place, source, numpy_helper.to_array(constants[pads]).tolist())
            case "AveragePool", _:
                _count_no_overhang(node)


class _Place:
    """A node, before which others can go."""

    def __init__(self, graph: Any, at: int) -> None:
        self._graph, self._at, self.node = graph, at, graph.node[at]

    def _name(self, role: str) -> str:
        return f"{self.node.output[0]}/linsat.{role}"

    def integers(self, role: str, values: Iterable[int]) -> str:
        name, values = self._name(role), list(values)
        tensor = helper.make_tensor(name, TensorProto.INT64, [len(values)], values)
        self._graph.initializer.append(tensor)
        return name

    def add(self, op: str, operands: list[str], element: int, sizes: list[int]) -> str:
        """Puts `op` just before the node, and gives the name of its result, of these `sizes`."""
        name, shape = self._name(f"{op}{self._at}"), [None if it < 0 else it for it in sizes]
        self._graph.value_info.append(helper.make_tensor_value_info(name, element, shape))
        self._graph.node.insert(self._at, helper.make_node(op, operands, [name]))
        self._at += 1
        return name

    def precede(self, op: str, others: list[str], element: int, sizes: list[int]) -> None:
        """Passes the node's first operand through `op`, whose result has these `sizes`."""
        self.node.input[0] = self.add(op, [self.node.input[0], *others], element, sizes)


def _sizes(tensor: Any) -> list[int]:
    """With -1 for each that is dynamic."""
    return [axis.dim_value if axis.HasField("dim_value") else -1 for axis in tensor.shape.dim]


def _keep_nans(extreme: _Place, firsts: list[str], types: dict[str, Any]) -> None:
    """It compares and selects, which keeps a NaN of the last operand alone."""
    node = extreme.node
    if not all(name in types for name in [*firsts, *node.output]):
        return
    element, sizes = types[node.output[0]].elem_type, _sizes(types[node.output[0]])
    for operand in firsts:
        so_far = extreme.add(node.op_type, list(node.input), element, sizes)
        is_nan = extreme.add("IsNaN", [operand], TensorProto.BOOL, _sizes(types[operand]))
        node.op_type, node.input[:] = "Where", [is_nan, operand, so_far]


def _flatten_first(reshape: _Place, source: Any, sizes: list[int]) -> None:
    """Where dynamic axes merge, it takes all but one to have size 1, unless all axes do."""
    if _sizes(source).count(-1) > 1 and sizes.count(-1) == 1 and 0 not in sizes:
        reshape.node.input[1] = reshape.integers("shape", sizes)
        reshape.precede("Reshape", [reshape.integers("line", [-1])], source.elem_type, [-1])


def _crop_first(pad: _Place, source: Any, amounts: list[int]) -> None:
    """It cannot pad by a negative amount, and does nothing if the shape stays the same."""
    sizes, cuts = _sizes(source), [max(-amount, 0) for amount in amounts]
    if not any(cuts):
        return
    if any(pad.node.input[3:]) or len(cuts) != 2 * len(sizes):
        raise UnsupportedError("torch-mlir cannot lower a Pad that crops chosen axes")
    low, high = cuts[: len(sizes)], cuts[len(sizes) :]
    pad.node.input[1] = pad.integers("pads", (max(amount, 0) for amount in amounts))
    bounds = [
        pad.integers("starts", low),
        pad.integers("ends", (-cut or _END for cut in high)),
        pad.integers("axes", range(len(sizes))),
    ]
    left = [size - a - b for size, a, b in zip(sizes, low, high, strict=True)]
    pad.precede("Slice", bounds, source.elem_type, left)


def _count_no_overhang(pool: Any) -> None:
    """It counts as padding what the last window under `ceil_mode` covers beyond that."""
    given = {it.name: it for it in pool.attribute}
    if not all(name in given and given[name].i for name in ("ceil_mode", "count_include_pad")):
        return
    is_automatic = "auto_pad" in given and given["auto_pad"].s.startswith(b"SAME")
    if is_automatic or "pads" in given and any(given["pads"].ints):
        raise UnsupportedError("torch-mlir miscounts the padding of an AveragePool with ceil_mode")
    given["count_include_pad"].i = 0
