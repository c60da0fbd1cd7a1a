"""Reading ONNX models through torch-mlir's importer."""

import contextlib
import io
import math
import os
import re
import subprocess
import sys
from collections.abc import Iterator, Mapping
from typing import Any

import onnx
import onnx.inliner
from google.protobuf.message import DecodeError  # type: ignore[import]
from onnx import external_data_helper

from .._errors import InvalidError, IoError, UnsupportedError
from .._program import Program
from .._torch_mlir import new_context, pipeline, require_torch_mlir
from .rewrites import rewrite

__all__ = ["from_onnx"]

# torch-mlir reads many ops only in their forms of this version or later.
_OLDEST_OPSET = 17

# Shape inference reads the values of tensors up to this size. It copies the model, which must then
# be under 2 GB, so larger ones are attached afterwards.
_SHAPE_DATA_ELEMENTS = 1024


def from_onnx(
    model: str | os.PathLike[str] | onnx.ModelProto, *, sizes: Mapping[str, int] | None = None
) -> Program:
    """An ONNX model as a program, whose function `main` has the model's inputs and outputs.

    Args:
        model: A file, with any external data beside it, or a model that is wholly in memory.
        sizes: Values for named dynamic axes. The others stay dynamic.

    Raises:
        IoError: If a file cannot be read.
        InvalidError: If the model is malformed, or has no axis of a name in `sizes`.
        UnsupportedError: If torch-mlir cannot lower an op. The message names it.
    """
    require_torch_mlir()
    if isinstance(model, onnx.ModelProto):
        name, folder, proto = "<onnx>", None, onnx.ModelProto()
        proto.CopyFrom(model)
    else:
        name, folder, proto = os.fspath(model), os.path.dirname(model), _read(model)
    if not proto.graph.output:
        raise InvalidError(f"{name} is not an ONNX model with outputs")
    _fix_sizes(proto.graph, sizes or {})
    return Program(_lower(_import(_prepare(proto, name, folder), name), name), name=name)


def _read(path: str | os.PathLike[str]) -> onnx.ModelProto:
    try:
        return onnx.load(os.fspath(path), format="protobuf", load_external_data=False)
    except OSError as error:
        raise IoError(f"cannot read {path}: {error.strerror}") from None
    except DecodeError:
        raise InvalidError(f"{path} is not an ONNX model") from None


def _fix_sizes(graph: onnx.GraphProto, sizes: Mapping[str, int]) -> None:
    def axes(*lists: Any) -> Iterator[Any]:
        return (axis for each in lists for it in each for axis in it.type.tensor_type.shape.dim)

    names = {axis.dim_param for axis in axes(graph.input)} - {""}
    for name, size in sizes.items():
        if name not in names:
            raise InvalidError(f"no input has an axis named {name!r}; there are {sorted(names)}")
        if size < 0:
            raise InvalidError(f"the size of {name!r} must not be negative")
    for axis in axes(graph.input, graph.value_info, graph.output):
        if axis.dim_param in sizes:
            axis.dim_value = sizes[axis.dim_param]


def _load_external(model: onnx.ModelProto, folder: str | None, *, only_small: bool) -> None:
    for tensor in external_data_helper._get_all_tensors(model):
        is_wanted = not only_small or math.prod(tensor.dims) <= _SHAPE_DATA_ELEMENTS
        if not external_data_helper.uses_external_data(tensor) or not is_wanted:
            continue
        if folder is None:
            raise InvalidError(f"the data of {tensor.name!r} is external: pass the model's path")
        try:
            external_data_helper.load_external_data_for_tensor(tensor, folder)
        except (OSError, ValueError, onnx.checker.ValidationError) as error:
            raise IoError(f"cannot read the data of {tensor.name!r}: {error}") from None
        tensor.ClearField("data_location")
        tensor.ClearField("external_data")


def _prepare(model: onnx.ModelProto, name: str, folder: str | None) -> onnx.ModelProto:
    """The model as the importer needs it: recent, without functions, and typed throughout."""
    _load_external(model, folder, only_small=True)
    if model.functions:
        model = onnx.inliner.inline_local_functions(model, convert_version=True)
    opset = next((it.version for it in model.opset_import if it.domain in ("", "ai.onnx")), None)
    if opset is not None and opset < _OLDEST_OPSET:
        # The importer may still read what the converter cannot.
        with contextlib.suppress(RuntimeError, onnx.version_converter.ConvertError):
            model = onnx.version_converter.convert_version(model, _OLDEST_OPSET)
    try:
        model = onnx.shape_inference.infer_shapes(model, data_prop=True)
    except (onnx.shape_inference.InferenceError, onnx.checker.ValidationError) as error:
        raise InvalidError(f"{name}: {error}") from None
    rewrite(model.graph)
    _load_external(model, folder, only_small=False)
    model.graph.name = "main"
    return model


def _import(model: onnx.ModelProto, name: str) -> bytes:
    """The model in torch-mlir's dialect, as bytecode."""
    from torch_mlir.extras import onnx_importer

    try:
        info = onnx_importer.ModelInfo(model)
        module = info.create_module(context=new_context()).operation
        onnx_importer.NodeImporter.define_function(info.main_graph, module).import_all()
    except onnx_importer.OnnxImportError as error:
        raise UnsupportedError(f"{name}: torch-mlir cannot import it: {error}") from None
    bytecode = io.BytesIO()
    module.write_bytecode(bytecode)
    return bytecode.getvalue()


def _lower(bytecode: bytes, name: str) -> bytes:
    """Runs torch-mlir in a process of its own, since some models make it abort."""
    passes = pipeline("torch-onnx-to-torch-backend-pipeline")
    command = [sys.executable, "-P", "-m", "torch_mlir.tools.opt", f"--pass-pipeline={passes}"]
    done = subprocess.run(command, input=bytecode, capture_output=True, check=False)
    if done.returncode == 0:
        return done.stdout
    messages = done.stderr.decode(errors="replace")
    if op := re.search(r"error: .*torch\.operator.*?\"onnx\.(\w+)\"", messages, re.DOTALL):
        raise UnsupportedError(f"{name}: torch-mlir cannot lower this use of the op {op[1]}")
    complaint = re.search(r"error: (.{1,300})", messages)
    reason = complaint[1] if complaint else "it crashed"
    raise UnsupportedError(f"{name}: torch-mlir cannot lower it: {reason}")
