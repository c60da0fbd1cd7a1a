"""What Dynamo calls."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import torch
from torch import fx
from torch._dynamo.backends.common import aot_autograd
from torch._functorch.aot_autograd import make_boxed_func
from torch._functorch.partitioners import default_partition

from . import _fallback
from ._fallback import Refusal
from ._graph import CompiledGraph
from ._options import Options


def backend(
    module: fx.GraphModule,
    example_inputs: Sequence[Any],
    *,
    options: Mapping[str, Any] | None = None,
    mode: str | None = None,
) -> Callable[..., Any]:
    """Compiles a graph for `torch.compile`. Inductor's `mode` has no meaning here."""
    parsed = Options.parse(options or {})

    def compile_graph(graph: fx.GraphModule, weights: Sequence[int]) -> Callable[..., Any]:
        try:
            return make_boxed_func(CompiledGraph(graph, weights, parsed).run)
        except Refusal as refusal:
            _fallback.report(refusal, fallback=parsed.fallback)
            return make_boxed_func(graph.forward)

    return aot_autograd(
        inference_compiler=lambda graph, _: compile_graph(
            graph, _weights() if parsed.freeze else []
        ),
        # A graph that needs gradients is being trained, so its weights are about to change.
        fw_compiler=lambda graph, _: compile_graph(graph, []),
        bw_compiler=lambda graph, _: make_boxed_func(graph.forward),
        partition_fn=default_partition,
    )(module, example_inputs)


# `torch.compiler.reset` calls this.
backend.reset = _fallback.forget_reports  # type: ignore[attr-defined]


def _weights() -> list[int]:
    """Which inputs of the graph being compiled are parameters or buffers that it only reads."""
    metadata = torch._guards.TracingContext.get().fw_metadata
    if metadata is None:
        return []
    return [at for at in metadata.static_input_indices if not metadata.input_info[at].mutates_data]
