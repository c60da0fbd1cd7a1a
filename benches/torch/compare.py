"""Checks `torch.compile(backend="linsat")` against eager PyTorch, and times it beside Inductor."""

import argparse
import statistics
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import torch
from architectures import ARCHITECTURES, build
from torch.utils import _pytree as pytree

TOLERANCE = 2e-4
"""For the largest difference from eager PyTorch, as a share of the result's root mean square."""

LEAST_SENSITIVITY = 50 * TOLERANCE
"""Another input must change the result by this much, or agreement would show little."""

HEADER = """\
| model | eager, ms | Inductor, ms | linsat, ms | Inductor ÷ linsat | error | first call, s |
| --- | ---: | ---: | ---: | ---: | ---: | ---: |"""


@dataclass
class Entry:
    name: str
    calls: dict[str, Callable[[], Any]]
    error: float
    compile_seconds: float


def distance(actual: Any, expected: Any) -> float:
    pairs = zip(pytree.tree_leaves(actual), pytree.tree_leaves(expected), strict=True)
    shares = [
        (ours - theirs).abs().max() / theirs.square().mean().sqrt()
        for ours, theirs in pairs
        if isinstance(theirs, torch.Tensor)
    ]
    return torch.stack(shares).max().item()


@torch.no_grad()
def prepare(name: str, *, inductor: bool) -> Entry:
    """Compiles a model as one graph, and raises if linsat falls back or disagrees."""
    model, inputs = build(name)
    expected = model(**inputs)
    other = {key: x.flip(-1) for key, x in inputs.items()}
    if not distance(model(**other), expected) > LEAST_SENSITIVITY:
        raise AssertionError("the result hardly depends on the input")

    whole: dict[str, Any] = {"fullgraph": True, "dynamic": False}
    runners = {"eager": model}
    start = time.perf_counter()
    runners["linsat"] = torch.compile(model, backend="linsat", options={"fallback": False}, **whole)
    error = distance(runners["linsat"](**inputs), expected)
    seconds = time.perf_counter() - start
    if not error < TOLERANCE:
        raise AssertionError(f"the result differs from eager PyTorch's by {error:.1e}")
    if inductor:
        runners["inductor"] = torch.compile(model, **whole)
        with torch._inductor.config.patch(freezing=True):
            runners["inductor"](**inputs)
    calls = {key: lambda run=run: run(**inputs) for key, run in runners.items()}
    return Entry(name, calls, error, seconds)  # type: ignore[arg-type]


@torch.no_grad()
def measure(entry: Entry, rounds: int) -> str:
    """A row of the table: median times, taken in turns after one round that warms up."""
    times: dict[str, list[float]] = {key: [] for key in entry.calls}
    for _ in range(1 + rounds):
        for key, call in entry.calls.items():
            start = time.perf_counter()
            call()
            times[key].append(1e3 * (time.perf_counter() - start))
    eager, inductor, linsat = (
        statistics.median(times[key][1:]) for key in ("eager", "inductor", "linsat")
    )
    return (
        f"| `{entry.name}` | {eager:.1f} | {inductor:.1f} | {linsat:.1f} | {inductor / linsat:.2f} "
        f"| {entry.error:.0e} | {entry.compile_seconds:.0f} |"
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*", metavar="MODEL", help=", ".join(ARCHITECTURES))
    parser.add_argument("--check", action="store_true", help="time nothing, and skip Inductor")
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--rounds", type=int, default=9)
    args = parser.parse_args()
    if unknown := set(args.models) - set(ARCHITECTURES):
        parser.error(f"no such model: {', '.join(sorted(unknown))}")

    torch.set_num_threads(args.threads)
    if not args.check:
        print(HEADER)
    failed = False
    for name in args.models or ARCHITECTURES:
        torch.compiler.reset()
        try:
            entry = prepare(name, inductor=not args.check)
        except Exception as error:  # noqa: BLE001 - one failure must not cost the other results
            print(f"{name}: {error}", file=sys.stderr)
            failed = True
            continue
        row = f"{name}: error {entry.error:.0e}" if args.check else measure(entry, args.rounds)
        print(row, flush=True)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
