"""Whether compiling functions and dropping them makes a process grow. It needs glibc.

    python benches/python/cycles.py [CYCLES]

Every other cycle compiles a program that none before it has. The rest compile one and the same.
"""

import ctypes
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

import linsat

# Cycles that run at once.
THREADS = 4


class Mallinfo(ctypes.Structure):
    """`struct mallinfo2`."""

    _fields_ = [("sizes", ctypes.c_size_t * 10)]


def cycle(number: int) -> None:
    """Compiles a function with a weight and two threads, checks its result, and drops it."""
    number = number if number % 2 else 0
    size, ty = 8 + number % 61, f"tensor<{8 + number % 61}xf32>"
    text = f"""func.func @f{number}(%x: {ty}, %weight{number}: {ty}) -> {ty} {{
      %offset = arith.constant dense<{number}.0> : {ty}
      %product = arith.mulf %x, %weight{number} : {ty}
      %sum = arith.addf %product, %offset : {ty}
      return %sum : {ty}
    }}"""
    x = np.arange(size, dtype=np.float32)
    function = linsat.compile(text, constants={1: x}, threads=2, cache=False)
    np.testing.assert_array_equal(function(x), x * x + number)


def usage() -> tuple[int, int, int, int]:
    """The bytes that are resident, those that `malloc` has handed out, threads and open files."""
    mallinfo = ctypes.CDLL(None).mallinfo2
    mallinfo.restype = Mallinfo
    sizes = mallinfo().sizes
    resident = int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")
    threads, files = (len(os.listdir(f"/proc/self/{it}")) for it in ("task", "fd"))
    mapped, in_arenas = sizes[4], sizes[7]
    return resident, mapped + in_arenas, threads, files


def main() -> None:
    count = int(sys.argv[1]) if sys.argv[1:] else 10_000
    step = max(count // 10, 1)
    print(" cycles  resident KiB  heap KiB  threads  files  mappings")
    with ThreadPoolExecutor(THREADS) as pool:
        for done in range(step, count + 1, step):
            list(pool.map(cycle, range(done - step, done)))
            resident, heap, threads, files = usage()
            mappings = len(Path("/proc/self/maps").read_text().splitlines())
            line = f"{done:7}{resident >> 10:14}{heap >> 10:10}{threads:9}{files:7}{mappings:10}"
            print(line, flush=True)


if __name__ == "__main__":
    main()
