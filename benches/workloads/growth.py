"""How linsat's time and memory grow when a program is made ten times as large.

Time is that of all cores, the system's included. Memory is the peak resident size, mapped input
included. Each is the least of three runs.
"""

import argparse
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

sys.dont_write_bytecode = True

from catalog import linsat_binary
from families import FAMILIES

RUNS = 3


def measure(command: list[str | Path]) -> tuple[float, float]:
    """Seconds and megabytes. A child of this process would count the memory of PyTorch too."""
    timed = ["/usr/bin/time", "--format=%U %S %M", *command]
    done = subprocess.run(timed, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, check=False)
    if done.returncode:
        sys.exit(done.stderr.decode())
    user, system, kibibytes = map(float, done.stderr.split()[-3:])
    return user + system, kibibytes * 1024 / 1e6


def least(words: list[str], make: Callable[[int], str], size: int) -> tuple[float, float]:
    with tempfile.NamedTemporaryFile("w", suffix=".mlir") as file:
        file.write(make(size))
        file.flush()
        runs = [measure([linsat_binary(), *words, file.name]) for _ in range(RUNS)]
    return min(seconds for seconds, _ in runs), min(megabytes for _, megabytes in runs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help=f"of {', '.join(FAMILIES)}; default: all")
    parser.add_argument("--command", default="opt", help="such as 'compile --emit llvm'")
    args = parser.parse_args()
    if unknown := set(args.names) - set(FAMILIES):
        parser.error(f"no such family: {', '.join(sorted(unknown))}")
    larger = f"{'at 10×':>9}{'ratio':>7}"
    print(f"{'size':>22}{'seconds':>9}{larger}{'MB':>7}{larger}")
    for name in args.names or FAMILIES:
        make, size = FAMILIES[name]
        time, memory = least(args.command.split(), make, size)
        long, large = least(args.command.split(), make, 10 * size)
        times = f"{time:9.2f}{long:9.2f}{long / time:7.1f}"
        print(f"{name:16}{size:6}{times}{memory:7.0f}{large:9.0f}{large / memory:7.1f}", flush=True)


if __name__ == "__main__":
    main()
