"""Calling a compiled graph on PyTorch's tensors."""

import hashlib
import threading
from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor, fx

import linsat

from . import _fallback
from ._fallback import Refusal
from ._options import Options
from ._restate import Input, Output, Result, restate
from ._sizes import Sizes
from ._weights import Specializations

Arguments = Sequence[Any]
Call = Callable[[Arguments], Sequence[Any]]


class CompiledGraph:
    """A functional graph of ATen ops. Machine code is made by the first call, which has weights."""

    def __init__(self, module: fx.GraphModule, weights: Sequence[int], options: Options) -> None:
        examples = [node.meta.get("val") for node in module.graph.find_nodes(op="placeholder")]
        restated, sizes = restate(module), Sizes(examples)
        self._options, self._text, self._checks = options, restated.text, restated.checks
        self._sources, self._offsets = restated.sources, restated.offsets
        self._readers = [_reader(source, sizes) for source in restated.sources]
        self._builders = [_builder(output, sizes) for output in restated.outputs]
        self._eager = module.forward
        self._refused = False
        self._lock = threading.Lock()
        read = {source.at for source in restated.sources if isinstance(source, Input)}
        static = [at for at in weights if at in read and _is_static(examples[at])]
        self._calls = Specializations(static, self._compile)
        if options.dump:
            options.dump.mkdir(parents=True, exist_ok=True)
            name = hashlib.sha256(self._text.encode()).hexdigest()[:12]
            (options.dump / f"{name}.mlir").write_text(self._text)

    def run(self, *args: Any) -> Sequence[Any]:
        if self._refused:
            return self._eager(*args)
        for at, offset in self._offsets.items():
            if args[at].storage_offset() != offset:
                refusal = Refusal("aten.as_strided: an input starts elsewhere in its storage")
                _fallback.report(refusal, fallback=self._options.fallback)
                return self._eager(*args)
        try:
            with self._lock:
                call = self._calls.select(args)
        except linsat.UnsupportedError as error:
            _fallback.report(Refusal(f"a graph: {error}"), fallback=self._options.fallback)
            self._refused = True
            return self._eager(*args)
        results = call(args)
        for message, holds in zip(reversed(self._checks), reversed(results), strict=False):
            if not torch.from_dlpack(holds):
                raise RuntimeError(message)
        tensors = [_receive(result) for result in results[: len(results) - len(self._checks)]]
        return [build(args, tensors) for build in self._builders]

    def _compile(self, args: Arguments, frozen: Sequence[int]) -> Call:
        """Machine code in which the arguments at `frozen` are constants."""
        constants, readers = {}, []
        for at, (source, read) in enumerate(zip(self._sources, self._readers, strict=True)):
            if isinstance(source, Tensor) or isinstance(source, Input) and source.at in frozen:
                constants[at] = read(args)
            else:
                readers.append(read)
        function = linsat.compile(self._text, constants=constants, **self._options.compile)
        return lambda args: function.dlpack(*[read(args) for read in readers])


def _is_static(example: Any) -> bool:
    return isinstance(example, Tensor) and all(isinstance(size, int) for size in example.shape)


def _lend(tensor: Tensor) -> Tensor:
    """The tensor as the program takes it. torch-mlir's integers have no sign."""
    tensor = tensor.resolve_neg().contiguous()
    return tensor.view(torch.int8) if tensor.dtype is torch.uint8 else tensor


def _receive(result: Any) -> Tensor:
    return torch._C._from_dlpack(result.__dlpack__())


def _reader(source: Any, sizes: Sizes) -> Callable[[Arguments], Any]:
    """A function from the graph's arguments to one of the program's."""
    match source:
        case Input(at, None):
            return lambda args: _lend(args[at])
        case Input(at, order):
            return lambda args: _lend(args[at].permute(order))
        case Tensor():
            return lambda _: _lend(source)
        case _:
            return sizes.evaluator(source)


def _builder(output: Any, sizes: Sizes) -> Callable[[Arguments, Sequence[Tensor]], Any]:
    """A function from the graph's arguments and the program's results to one of the outputs."""
    if not isinstance(output, Output):
        number = sizes.evaluator(output)
        return lambda args, _: number(args)
    at, dtype, geometry = output.memory.at, output.dtype, sizes.evaluator(output.geometry)

    def of_input(args: Arguments, _: Sequence[Tensor]) -> Tensor:
        offset, shape, strides = geometry(args)
        return args[at].as_strided(shape, strides, args[at].storage_offset() + offset)

    def of_result(args: Arguments, results: Sequence[Tensor]) -> Tensor:
        # Unlike a view, this has no base, which would stop autograd from updating it in place.
        tensor = torch.empty(0, dtype=dtype, device="cpu")
        return tensor.set_(results[at].untyped_storage(), *geometry(args))

    return of_result if isinstance(output.memory, Result) else of_input
