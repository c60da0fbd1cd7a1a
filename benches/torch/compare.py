"""Checks `torch.compile(backend="linsat")` against eager PyTorch, and times it beside Inductor."""

import argparse
import math
import statistics
import sys
import time
from collections.abc import Callable
from typing import Any

import torch
import torch._inductor.config
from architectures import ARCHITECTURES, build
from torch.utils import _pytree as pytree

TOLERANCE = 2e-4
"""For the largest difference from eager PyTorch, as a share of the result's root mean square."""

LEAST_SENSITIVITY = 50 * TOLERANCE
"""Another input must change the result by this much, or agreement would show little."""

HEADER = """\
| model | eager, ms | Inductor, ms | linsat, ms | Inductor ÷ linsat | error |
| --- | ---: | ---: | ---: | ---: | ---: |"""


def distance(actual: Any, expected: Any) -> float:
    pairs = zip(pytree.tree_leaves(actual), pytree.tree_leaves(expected), strict=True)
    shares = [
        (ours - theirs).abs().max() / theirs.square().mean().sqrt()
        for ours, theirs in pairs
        if isinstance(theirs, torch.Tensor)
    ]
    return torch.stack(shares).max().item()


class Contest:
    """One model, and the ways to run it."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.model, self.inputs = build(name)
        self.runners: dict[str, Callable[..., Any]] = {"eager": self.model}
        self.error = math.nan

    def _enter(self, backend: str, **options: Any) -> Any:
        self.runners[backend] = torch.compile(
            self.model, backend=backend, options=options, fullgraph=True, dynamic=False
        )
        return self.runners[backend](**self.inputs)

    def enter_inductor(self) -> None:
        with torch._inductor.config.patch(freezing=True):
            self._enter("inductor")

    def enter_linsat(self) -> None:
        """Raises if linsat falls back or disagrees."""
        expected = self.model(**self.inputs)
        other = self.model(**{key: x.flip(-1) for key, x in self.inputs.items()})
        if not (change := distance(other, expected)) > LEAST_SENSITIVITY:
            raise AssertionError(f"another input changes the result by only {change:.0e}")
        self.error = distance(self._enter("linsat", fallback=False), expected)
        if not self.error < TOLERANCE:
            raise AssertionError(f"the result differs from eager PyTorch's by {self.error:.1e}")

    def measure(self, rounds: int) -> str:
        """A row of the table: median times, taken in turns after one round that warms up."""
        times: dict[str, list[float]] = {key: [] for key in self.runners}
        for _ in range(1 + rounds):
            for key, run in self.runners.items():
                start = time.perf_counter()
                run(**self.inputs)
                times[key].append(1e3 * (time.perf_counter() - start))
        eager, inductor, linsat = (
            statistics.median(times[key][1:]) for key in ("eager", "inductor", "linsat")
        )
        figures = f"{eager:.1f} | {inductor:.1f} | {linsat:.1f} | {inductor / linsat:.2f}"
        return f"| `{self.name}` | {figures} | {self.error:.0e} |"


@torch.no_grad()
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
        contest = Contest(name)
        try:
            contest.enter_linsat()
        except Exception as error:  # noqa: BLE001 - one failure must not cost the other results
            print(f"{name}: {error}", file=sys.stderr)
            failed = True
            continue
        if args.check:
            print(f"{name}: error {contest.error:.0e}", flush=True)
        else:
            contest.enter_inductor()
            print(contest.measure(args.rounds), flush=True)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
