"""The back end of ``torch.compile(model, backend="linsat")``.

Dynamo's graph goes in, and a callable with the same results comes out. AOTAutograd first makes the
graph functional, and itself applies mutations and tracks gradients. Then ``_ops`` and ``_trace``
restate it in a few primitives, torch-mlir lowers those, and ``_graph`` compiles and calls the
result. Whatever cannot take that path runs in PyTorch, after a warning.
"""

from ._backend import backend
from ._fallback import FallbackWarning

__all__ = ["FallbackWarning", "backend"]
