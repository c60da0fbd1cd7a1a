"""Other spellings for the uses of ONNX ops that torch-mlir lowers wrongly."""

from typing import Any

from onnx import TensorProto, helper

_FLOATS = (TensorProto.FLOAT16, TensorProto.BFLOAT16, TensorProto.FLOAT, TensorProto.DOUBLE)


def rewrite(graph: Any) -> None:
    """Changes a graph whose types have been inferred, and keeps it typed."""
    values = [*graph.input, *graph.value_info, *graph.output]
    types = {value.name: value.type.tensor_type for value in values}
    # Backwards, so that a new node moves none that is still to come.
    for at, node in reversed(list(enumerate(graph.node))):
        if node.domain not in ("", "ai.onnx") or not node.input or node.input[0] not in types:
            continue
        source = types[node.input[0]]
        if node.op_type == "Equal" and len(set(node.input)) == 1 and source.elem_type in _FLOATS:
            # It takes a tensor to equal itself, which a NaN does not.
            node.op_type = "GreaterOrEqual"
        elif node.op_type == "Reshape" and node.output[0] in types:
            sizes = _sizes(types[node.output[0]])
            # Where dynamic axes merge, it takes all but one to have size 1.
            if _sizes(source).count(-1) > 1 and sizes.count(-1) == 1 and 0 not in sizes:
                _flatten_first(graph, at, source.elem_type, sizes)


def _sizes(tensor: Any) -> list[int]:
    return [axis.dim_value if axis.HasField("dim_value") else -1 for axis in tensor.shape.dim]


def _flatten_first(graph: Any, at: int, element: int, sizes: list[int]) -> None:
    """Makes the reshape at `at` two: to one axis, and from there to `sizes`."""
    node = graph.node[at]
    flat, line, shape = (f"{node.output[0]}/linsat.{part}" for part in ("flat", "line", "shape"))
    for name, values in ((line, [-1]), (shape, sizes)):
        graph.initializer.append(helper.make_tensor(name, TensorProto.INT64, [len(values)], values))
    graph.value_info.append(helper.make_tensor_value_info(flat, element, [None]))
    first = helper.make_node("Reshape", [node.input[0], line], [flat])
    node.input[:] = [flat, shape]
    graph.node.insert(at, first)
