"""What the rewrites are worth, on one thread: in linsat's own back end, and in IREE's.

linsat runs with `--no-opt` and without. IREE runs each file as exported, and as `linsat opt` prints
it. The two of a pair take turns.
"""

import argparse
import math
import os
import shutil
import subprocess
import sys
from pathlib import Path

sys.dont_write_bytecode = True

from catalog import Entry, add_selection, linsat_binary, select
from entrants import Linsat, Peer
from table import mean

ROUNDS = 4
BUDGET_SECONDS = 0.15


def optimized(workload: Entry, linsat: Path) -> Path:
    """A folder like the workload's whose program is optimized. It is kept until that changes."""
    folder = workload.folder / "build" / "optimized"
    model = folder / "model.mlir"
    text = subprocess.check_output([linsat, "opt", workload.folder / "model.mlir"])
    if not model.exists() or model.read_bytes() != text:
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        for array in workload.folder.glob("*.npy"):
            shutil.copy(array, folder)
        model.write_bytes(text)
    return folder


def duel(pair: list[tuple[Peer | Linsat, Path]]) -> list[float]:
    """The milliseconds of each entrant on its folder."""
    for entrant, folder in pair:
        entrant.prepare(folder)
    for _ in range(ROUNDS):
        for entrant, _ in pair:
            entrant.run_round(BUDGET_SECONDS, math.inf)
    for entrant, folder in pair:
        if entrant.result.ms is None:
            sys.exit(f"{entrant.name} failed on {folder}: {entrant.result.errors}")
    return [entrant.result.ms or math.nan for entrant, _ in pair]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_selection(parser)
    parser.add_argument("--back-end", choices=["linsat", "iree"], default="linsat")
    args = parser.parse_args()
    linsat, in_iree = linsat_binary(), args.back_end == "iree"
    os.sched_setaffinity(0, [max(os.sched_getaffinity(0))])
    before, after = (
        Peer("iree", 1, args.definitions) if in_iree else Linsat(linsat, 1, flags)
        for flags in (["--no-opt"], [])
    )
    gains: dict[str, list[float | None]] = {}
    print(f"{'':20}{'before, ms':>12}{'after, ms':>12}{'speed-up':>10}")
    try:
        for workload in select(parser, args):
            folder = optimized(workload, linsat) if in_iree else workload.folder
            slow, fast = duel([(before, workload.folder), (after, folder)])
            gains.setdefault(workload.group, []).append(slow / fast)
            print(f"{workload.name:20}{slow:12.4g}{fast:12.4g}{slow / fast:10.2f}", flush=True)
    finally:
        before.stop()
        after.stop()
    for group, ratios in gains.items():
        print(f"{'= ' + group:44}{mean(ratios):10.2f}")


if __name__ == "__main__":
    main()
