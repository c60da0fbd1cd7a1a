"""Telling the user that a graph stays with PyTorch."""

import re
import warnings

from torch import fx

import linsat


class FallbackWarning(UserWarning):
    """A graph runs in PyTorch, since linsat cannot take it."""


class Refusal(Exception):
    """Why linsat cannot take a graph."""

    def at(self, node: fx.Node) -> "Refusal":
        """The refusal, with the op of `node` and the user's line that it comes from."""
        frames = re.findall(r'File "(.+)", line (\d+)', node.stack_trace or "")
        place = f" at {':'.join(frames[-1])}" if frames else ""
        name = getattr(node.target, "__name__", node.target)
        if namespace := getattr(node.target, "namespace", None):
            name = f"{namespace}.{name}"
        return Refusal(f"{name}{place}: {self}")


# Dynamo compiles a frame again for new sizes, and that should not repeat its warning.
_reported: set[str] = set()


def report(refusal: Refusal, *, fallback: bool) -> None:
    """Warns once of each refusal, or raises if falling back is not allowed."""
    message = f"linsat cannot compile {refusal}"
    if not fallback:
        raise linsat.UnsupportedError(message) from refusal.__cause__
    if message not in _reported:
        warnings.warn(f"{message}. This graph runs in PyTorch.", FallbackWarning, stacklevel=2)
        _reported.add(message)


def forget_reports() -> None:
    _reported.clear()
