"""The back end of ``torch.compile(model, backend="linsat")``.

Dynamo's graph goes in, and a callable with the same results comes out. AOTAutograd first makes the
graph functional, and itself applies mutations and tracks gradients. Then ``_ops`` and ``_trace``
restate it in a few primitives, torch-mlir lowers those, and ``_graph`` compiles and calls the
result. Whatever cannot take that path runs in PyTorch, after a warning.
"""

from .._torch_mlir import require_torch_mlir

# Before the imports that would fail without saying what to install.
require_torch_mlir()

from ._backend import backend  # noqa: E402
from ._fallback import FallbackWarning  # noqa: E402

__all__ = ["FallbackWarning", "backend"]
