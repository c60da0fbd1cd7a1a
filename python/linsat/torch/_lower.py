"""From a graph of primitives to the text of linalg on tensors, through torch-mlir."""

from typing import Any

import torch
from torch import fx
from torch_mlir import ir
from torch_mlir.extras.fx_importer import FxImporter, GraphNodeImporter
from torch_mlir.passmanager import PassManager

from .._torch_mlir import new_context, pipeline
from ._fallback import Refusal


def lower(graph: fx.Graph) -> str:
    context = new_context()
    importer = FxImporter(context=context, graph_node_importer_cls=_NodeImporter)
    module = importer.module.operation
    # Dynamo guards that a dynamic size is never broadcast, so no code need allow for that.
    module.attributes["torch.assume_strict_symbolic_shapes"] = ir.UnitAttr.get(context)
    passes = PassManager.parse(pipeline("torchdynamo-export-to-torch-backend-pipeline"), context)
    # Only a pass can load the dialect `torch_c`, so they first run on the empty module.
    passes.run(module)
    importer.import_stateless_graph(graph)
    try:
        passes.run(module)
    except ir.MLIRError as error:
        complaint = next(iter(error.error_diagnostics), error).message.partition(": %")[0]
        raise Refusal(f"a graph that torch-mlir does not lower: {complaint}") from None
    return module.get_asm()


class _NodeImporter(GraphNodeImporter):
    """Writes a dynamic view as a `tensor.reshape`.

    torch-mlir guesses which axes it merges, and takes one of two dynamic ones to have size 1.
    """

    def _import_torch_op_overload(self, loc: Any, node: fx.Node, target: Any = None) -> None:
        if node.target is not torch.ops.aten.view.default:
            return super()._import_torch_op_overload(loc, node, target)
        source: Any
        sizes: Any
        source, sizes = node.args
        if all(isinstance(size, int) for it in (source, node) for size in it.meta["val"].shape):
            return super()._import_torch_op_overload(loc, node, target)

        def create(name: str, operands: list[Any], result: str) -> Any:
            results = [ir.Type.parse(result, self._c)]
            return ir.Operation.create(name, results, operands, loc=loc).result

        def builtin(op: str, operand: Any, result: str) -> Any:
            return create(f"torch_c.{op}", [self._import_argument(loc, operand)], result)

        tensor = builtin("to_builtin_tensor", source, _tensor_type(source))
        numbers = [builtin("to_i64", size, "i64") for size in sizes]
        shape = create("tensor.from_elements", numbers, f"tensor<{len(sizes)}xi64>")
        reshaped = create("tensor.reshape", [tensor, shape], _tensor_type(node))
        result = str(self._cc.node_val_to_type(node))
        return self.bind_node_value(node, create("torch_c.from_builtin_tensor", [reshaped], result))


def _tensor_type(node: fx.Node) -> str:
    shape, dtype = node.meta["val"].shape, node.meta["val"].dtype
    kind = "bf" if dtype == torch.bfloat16 else "f" if dtype.is_floating_point else "i"
    sizes = "".join(f"{size}x" if isinstance(size, int) else "?x" for size in shape)
    return f"tensor<{sizes}{kind}{1 if dtype == torch.bool else 8 * dtype.itemsize}>"
