"""Times linsat and its peers side by side on the exported workloads.

The speed-up is the fastest peer's time over linsat's: above 1, linsat wins.
"""

import argparse
import json
import math
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from dataclasses import asdict
from pathlib import Path

sys.dont_write_bytecode = True

from catalog import CACHE, HERE, Entry, add_selection, linsat_binary, select
from entrants import Linsat, Peer
from peers import PEERS
from table import Row, group_speedups, render


def peak() -> dict[str, float]:
    """One core's ceilings, as peak.c measures them."""
    flags = ("-O2", "-march=native", "-mprefer-vector-width=512", "-ffp-contract=fast")
    with tempfile.TemporaryDirectory() as scratch:
        program = Path(scratch, "peak")
        subprocess.run(["clang-22", *flags, HERE / "peak.c", "-o", program], check=True)
        compute, memory = map(float, subprocess.check_output([program]).split())
    return {"gflops": compute, "read_gb_per_second": memory}


def race(workload: Entry, entrants: list[Peer | Linsat], args: argparse.Namespace) -> Row:
    for entrant in entrants:
        entrant.prepare(workload.folder)
    row = Row(workload.name, workload.group, {each.name: each.result for each in entrants})
    for turn in range(args.rounds):
        shift = turn % len(entrants)
        for entrant in entrants[shift:] + entrants[:shift]:
            entrant.run_round(args.budget, row.best_peer_ms() or math.inf)
            row.results[entrant.name] = entrant.result
    return row


def race_all(
    workloads: list[Entry], threads: int, linsat: Path | None, args: argparse.Namespace
) -> list[Row]:
    entrants: list[Peer | Linsat] = [Peer(name, threads, args.definitions) for name in args.peers]
    if linsat:
        entrants.insert(0, Linsat(linsat, threads, shlex.split(args.linsat_flags)))
    rows = []
    try:
        for workload in workloads:
            print(f"{workload.name}, {threads} thread(s)", file=sys.stderr, flush=True)
            rows.append(race(workload, entrants, args))
    finally:
        for entrant in entrants:
            entrant.stop()
    return rows


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return int(text)


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=__doc__)
    add_selection(parser)
    add = parser.add_argument
    add("--peers", nargs="+", choices=list(PEERS), default=list(PEERS))
    add("--threads", nargs="+", type=positive, default=[1, 2])
    add("--rounds", type=positive, default=3)
    add("--budget", type=float, default=0.15, metavar="SECONDS", help="for a variant in one round")
    add("--linsat-flags", default="", metavar="TEXT", help="as in --linsat-flags='--fp fast'")
    add("--recompile", action="store_true", help="drop the peers' compiled code first")
    add("--json", type=Path, metavar="FILE", help="also write every result here")
    add("--at-least", type=float, metavar="RATIO", help="the speed-up that each group must reach")
    return parser


def main() -> int:
    parser = make_parser()
    args = parser.parse_args()
    workloads = select(parser, args)
    if missing := [w.name for w in workloads if not w.exported]:
        parser.error(f"not exported yet (run setup.sh): {', '.join(missing)}")
    cores = sorted(os.sched_getaffinity(0))
    if max(args.threads) > len(cores):
        parser.error(f"only {len(cores)} cores are available")
    if args.recompile:
        for folder in [CACHE / "inductor", *(w.folder / "build" for w in workloads)]:
            shutil.rmtree(folder, ignore_errors=True)

    linsat: Path | None = linsat_binary()
    if not linsat_binary().is_file():
        if args.at_least is not None:
            print(f"FAIL: no binary at {linsat} (build it, or set LINSAT)")
            return 1
        print(f"linsat is skipped: no binary at {linsat} (build it, or set LINSAT)")
        linsat = None

    ceilings = peak()
    print(
        f"peak, one core: {ceilings['gflops']} GFLOP/s of f32 FMA, "
        f"{ceilings['read_gb_per_second']} GB/s read from memory",
        flush=True,
    )
    report, shortfalls = [], []
    for threads in args.threads:
        os.sched_setaffinity(0, cores[-threads:])  # Every entrant inherits these cores.
        rows = race_all(workloads, threads, linsat, args)
        print(render(rows, threads), flush=True)
        speedups = group_speedups(rows)
        described = [{**asdict(row), "speedup": row.speedup()} for row in rows]
        report.append(
            {"threads": threads, "peak": ceilings, "speedups": speedups, "workloads": described}
        )
        if args.json:
            args.json.write_text(json.dumps(report, indent=1) + "\n")
        where = f"at {threads} thread(s)"
        if linsat:
            failed = [row.name for row in rows if row.ms("linsat") is None]
            shortfalls += [f"linsat failed on {name} {where}" for name in failed]
        for group, speedup in speedups.items() if args.at_least is not None else ():
            if speedup is None or speedup < args.at_least:
                found = "missing" if speedup is None else f"{speedup:.3f}"
                shortfalls.append(f"{group} {where}: speed-up {found}, {args.at_least} needed")
    for shortfall in shortfalls:
        print(f"FAIL: {shortfall}")
    return 1 if shortfalls else 0


if __name__ == "__main__":
    sys.exit(main())
