"""What the PyTorch back end and the ONNX reader both need of torch-mlir."""

import importlib.util
from typing import Any


def require_torch_mlir() -> None:
    if importlib.util.find_spec("torch_mlir") is None:
        raise ModuleNotFoundError(
            "linsat reads PyTorch and ONNX models through torch-mlir: pip install torch-mlir",
            name="torch_mlir",
        )


def new_context() -> Any:
    from torch_mlir import ir
    from torch_mlir.dialects import torch as torch_dialect

    context = ir.Context()
    # There is one function to lower, and a pool of threads would not survive a fork.
    context.enable_multithreading(False)
    torch_dialect.register_dialect(context)
    return context


def pipeline(front: str) -> str:
    """The passes that lower to linalg what the pipeline `front` gives."""
    return f"builtin.module({front}, torch-backend-to-linalg-on-tensors-backend-pipeline)"
