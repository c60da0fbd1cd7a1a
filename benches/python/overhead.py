"""What a call from Python adds to the time of a kernel.

    python benches/python/overhead.py

Each function adds a few numbers, so all of a call's time is counted as overhead. That includes the
runtime's own share, such as allocating the result, which a caller in Rust pays too.
"""

import importlib.util
import statistics
import timeit

import numpy as np

import linsat

CALLS = 2000
ROUNDS = 51


def summing(count: int, ty: str) -> linsat.Function:
    """The sum of `count` arguments of type `ty`."""
    arguments = ", ".join(f"%x{at}: {ty}" for at in range(count))
    sums = ["%x0", *(f"%s{at}" for at in range(1, count))]
    ops = [f"{sums[at]} = arith.addf {sums[at - 1]}, %x{at} : {ty}" for at in range(1, count)]
    body = "\n".join([*ops, f"return {sums[-1]} : {ty}"])
    return linsat.compile(f"func.func @f({arguments}) -> {ty} {{ {body} }}")


def show(title: str, call: object, *arguments: object) -> None:
    timer = timeit.Timer("call(*arguments)", globals={"call": call, "arguments": arguments})
    times = sorted(1e6 * it / CALLS for it in timer.repeat(ROUNDS, CALLS))
    spread = f"{times[ROUNDS // 10]:.2f} to {times[-ROUNDS // 10]:.2f}"
    print(f"{title:36}{statistics.median(times):6.2f} µs  ({spread})")


def main() -> None:
    x, pair = np.ones(8, np.float32), summing(2, "tensor<8xf32>")
    print(f"{linsat._native.host_cpu()}: medians, with the first and last deciles")
    show("2 NumPy arrays", pair, x, x)
    show("2 NumPy arrays of dynamic size", summing(2, "tensor<?xf32>"), x, x)
    show("8 NumPy arrays", summing(8, "tensor<8xf32>"), *[x] * 8)
    show("2 Python floats", summing(2, "f32"), 1.0, 2.0)
    show("numpy.add, for comparison", np.add, x, x)
    if importlib.util.find_spec("torch"):
        import torch

        t = torch.ones(8)
        show("2 tensors, by dlpack", pair.dlpack, t, t)
        show("the same, and torch.from_dlpack", lambda: torch.from_dlpack(pair.dlpack(t, t)[0]))
        show("torch.add, for comparison", torch.add, t, t)


if __name__ == "__main__":
    main()
