"""The two kinds of entrant in a race: a peer's process, and the linsat binary."""

import json
import math
import os
import select
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

import arrays
import peers
from catalog import CACHE, HERE

PREPARE_LIMIT = 600
ROUND_LIMIT = 60
HOPELESS = 5
"""A peer's variant this many times slower than the best peer sits out the later rounds."""


class Failure(Exception):
    """An entrant crashed, ran out of time or gave a wrong result."""


@dataclass
class Result:
    ms: float | None = None
    compile_seconds: float | None = None
    variant: str | None = None
    errors: list[str] = field(default_factory=list)
    variants_ms: dict[str, float] = field(default_factory=dict)

    def record(self, seconds: float, compile_seconds: float, variant: str | None = None) -> None:
        if variant:
            self.variants_ms[variant] = min(seconds * 1e3, self.variants_ms.get(variant, math.inf))
        if self.ms is None or seconds * 1e3 < self.ms:
            self.ms, self.compile_seconds, self.variant = seconds * 1e3, compile_seconds, variant


class Peer:
    def __init__(self, name: str, threads: int, definitions: Path) -> None:
        self.name, self.threads, self.definitions = name, threads, definitions
        self.process: subprocess.Popen[str] | None = None
        self.result = Result()
        self.compile_seconds: dict[str, float] = {}

    def prepare(self, folder: Path) -> None:
        self.result, self.compile_seconds = Result(), {}
        try:
            self.ask(PREPARE_LIMIT, "release")
        except Failure:
            self.stop()  # The next request starts a new process.
        loaded: list[str] = []
        for variant in peers.variants(self.name, folder):
            try:
                self.load(folder, variant)
            except Failure as failure:
                self.result.errors.append(f"{variant}: {failure}")
                if not self.process:  # The earlier variants went down with it.
                    self.prepare_again(folder, loaded)
            loaded = list(self.compile_seconds)

    def prepare_again(self, folder: Path, variants: list[str]) -> None:
        for variant in variants:
            try:
                self.load(folder, variant)
            except Failure as failure:
                self.result.errors.append(f"{variant}: {failure}")

    def load(self, folder: Path, variant: str) -> None:
        compile_seconds, first_call = self.ask(PREPARE_LIMIT, "prepare", str(folder), variant)
        self.compile_seconds[variant] = compile_seconds
        if self.name in peers.NO_WARM_UP:
            self.result.record(first_call, compile_seconds, variant)

    def run_round(self, budget: float, leader_ms: float) -> None:
        for variant, compile_seconds in self.compile_seconds.items():
            if self.result.variants_ms.get(variant, 0) > HOPELESS * leader_ms:
                continue
            try:
                seconds = self.ask(ROUND_LIMIT, "time", variant, budget)
            except Failure as failure:
                self.result.errors.append(f"{variant}: {failure}")
                self.compile_seconds = {}
                return
            self.result.record(seconds, compile_seconds, variant)

    def ask(self, limit: float, *request: Any) -> Any:
        process = self.process = self.process or self.start()
        assert process.stdout
        with suppress(BrokenPipeError):  # A dead process is noticed below.
            print(json.dumps(request), file=process.stdin, flush=True)
        answered = select.select([process.stdout], [], [], limit)[0]
        line = process.stdout.readline() if answered else ""
        if not line:
            self.stop()
            raise Failure("the process died" if answered else f"no answer in {limit} s")
        reply = json.loads(line)
        if "error" in reply:
            raise Failure(reply["error"])
        return reply["value"]

    def start(self) -> subprocess.Popen[str]:
        environment = {
            **os.environ,
            "OMP_NUM_THREADS": str(self.threads),
            "MKL_NUM_THREADS": str(self.threads),
            # In ms: OpenMP's threads spin from one call to the next, but not into another's turn.
            "KMP_BLOCKTIME": "20",
            "TORCHINDUCTOR_CACHE_DIR": str(CACHE / "inductor"),
            # Compiler runs count as this process's time only if it starts them itself.
            "TORCHINDUCTOR_COMPILE_THREADS": "1",
            # Freed memory stays mapped, so that no call pays for fresh pages.
            "MALLOC_MMAP_MAX_": "0",
            "MALLOC_TRIM_THRESHOLD_": str(2**32),
        }
        arguments = (HERE / "peer_process.py", self.name, str(self.threads), self.definitions)
        with (CACHE / f"{self.name}.log").open("w") as log:
            return subprocess.Popen(
                [sys.executable, "-B", *arguments],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                text=True,
                env=environment,
            )

    def stop(self) -> None:
        if self.process:
            self.process.kill()
            self.process.wait()
            self.process = None
        self.compile_seconds = {}


@dataclass(frozen=True)
class Run:
    wall_seconds: float
    compile_seconds: float
    run_seconds: list[float]

    def unreported_seconds(self) -> float:
        return self.wall_seconds - self.compile_seconds - sum(self.run_seconds)

    def fastest(self, budget: float) -> float:
        """Of the last calls that fill the budget: no more chances than a peer gets."""
        best, spent = math.inf, 0.0
        for seconds in reversed(self.run_seconds):
            best, spent = min(best, seconds), spent + seconds
            if spent >= budget:
                break
        return best


class Linsat:
    name = "linsat"

    def __init__(self, binary: Path, threads: int, flags: list[str]) -> None:
        self.binary, self.threads, self.flags = binary, threads, flags
        self.result = Result()
        self.folder = Path()
        self.first: Run | None = None

    def prepare(self, folder: Path) -> None:
        self.result, self.folder = Result(), folder
        try:
            self.first = self.run(repeat=3)
        except Failure as failure:
            self.disqualify(failure)

    def run_round(self, budget: float, leader_ms: float) -> None:
        if self.first is None:
            return
        # The longer the calls last beside the compilation, the sharper the wall-clock check.
        length = max(budget, 0.5, min(self.first.wall_seconds / 2, 3.0))
        repeat = min(max(3, math.ceil(length / min(self.first.run_seconds))), 1_000_000)
        try:
            run = self.run(repeat)
            if self.outlasts_its_report(run):
                run = self.run(repeat)  # Once may be noise.
                if self.outlasts_its_report(run):
                    raise Failure(
                        f"{repeat} calls were reported as {sum(run.run_seconds):.2f} s but added "
                        f"{run.wall_seconds - self.overhead():.2f} s of wall clock"
                    )
        except Failure as failure:
            self.disqualify(failure)
            return
        self.result.record(run.fastest(budget), run.compile_seconds)

    def overhead(self) -> float:
        """Start-up, compilation and file traffic, by the wall clock of the short first run."""
        assert self.first
        return self.first.wall_seconds - sum(self.first.run_seconds)

    def outlasts_its_report(self, run: Run) -> bool:
        assert self.first
        slack = 0.25 * sum(run.run_seconds) + 0.1
        return (
            run.wall_seconds - sum(run.run_seconds) > 1.5 * self.overhead() + slack
            or run.unreported_seconds() > 1.5 * self.first.unreported_seconds() + slack
        )

    def run(self, repeat: int) -> Run:
        with tempfile.TemporaryDirectory() as scratch:
            output, report = Path(scratch, "output.npy"), Path(scratch, "report.json")
            command: list[str | Path] = [self.binary, "run", self.folder / "model.mlir"]
            command += self.flags
            for path in arrays.input_paths(self.folder):
                command += ["--input", path]
            command += ["--output", output, "--report", report]
            command += ["--threads", str(self.threads), "--repeat", str(repeat)]
            try:
                start = time.perf_counter()
                done = subprocess.run(
                    command, capture_output=True, text=True, timeout=PREPARE_LIMIT, check=False
                )
                wall = time.perf_counter() - start
                if done.returncode:
                    raise Failure(f"exit status {done.returncode}: {done.stderr.strip()[-200:]}")
                arrays.verify(np.load(output), self.folder)
                times = json.loads(report.read_text())
                calls = [float(seconds) for seconds in times["run_seconds"]]
                run = Run(wall, float(times["compile_seconds"]), calls)
            except subprocess.TimeoutExpired as error:
                raise Failure(f"no result in {PREPARE_LIMIT} s") from error
            except (KeyError, TypeError) as error:
                raise Failure(f"malformed report: {error!r}") from error
            except (OSError, ValueError, EOFError) as error:
                raise Failure(str(error)) from error
        if len(calls) != repeat or not all(seconds > 0 for seconds in calls):
            raise Failure(f"run_seconds must hold {repeat} positive times")
        if (claimed := run.compile_seconds + sum(calls)) > wall:
            raise Failure(f"the report adds up to {claimed:.2f} s, the process took {wall:.2f} s")
        return run

    def disqualify(self, failure: Failure) -> None:
        self.result, self.first = Result(errors=[str(failure)]), None

    def stop(self) -> None:
        """No process outlives a call."""
