"""From MLIR to a function that Python can call."""

import json
from collections.abc import Mapping
from typing import Any, NoReturn, Unpack

from . import _native
from ._options import Cost, Options, count, settings
from ._program import Path, Signature, Source, as_program
from ._report import Report


class Function:
    """Native code, with its weights and its threads. Any number of threads may call it at once."""

    report: Report
    """What optimizing and compiling it did."""
    signature: Signature
    """What it takes and returns, without the arguments that were made constants."""

    def __init__(self, native: _native.Function) -> None:
        self._native = native
        self.report = Report._of(json.loads(native.report()))
        self.signature = Signature._of(*native.signature())

    def __call__(self, *arguments: object) -> Any:
        """Runs the function, and gives NumPy arrays: one result alone, and others as a tuple.

        An argument is a NumPy array, any object with `__dlpack__`, a number or a list. An array
        that is dense and in row-major order is read where it lies, and none is ever written.
        """
        results = self._native.numpy(arguments)
        return results[0] if len(results) == 1 else results

    def dlpack(self, *arguments: object) -> tuple[_native.Array, ...]:
        """Runs the function, and gives each result for any library's `from_dlpack` to take."""
        return self._native.dlpack(arguments)

    def __repr__(self) -> str:
        return f"<linsat.Function {self.signature}>"

    def __reduce__(self) -> NoReturn:
        raise TypeError(
            "a linsat.Function is machine code for one process, and cannot be pickled; "
            "send its Program, and compile that where it is needed"
        )


def compile(
    source: Source,
    *,
    constants: Mapping[int, object] | None = None,
    entry: str | None = None,
    threads: int | None = None,
    cache: bool | Path | None = True,
    saturate: bool = True,
    cost: Cost = "machine",
    verify: bool = False,
    explain: bool = False,
    **options: Unpack[Options],
) -> Function:
    """Optimizes one function, and compiles it in this process. This needs libLLVM.

    Args:
        source: MLIR text, a path, a `Program` or an MLIR module.
        constants: Values for some arguments, by position. They are copied, and folded and packed
            as weights are. The function takes the other arguments, in their order.
        entry: The function: by default the only public one, or else `main`.
        threads: How many threads a call runs on: by default one for each core.
        cache: Where to keep machine code for the next time: the user's cache, nowhere, or a folder.
        saturate: Whether to apply rules at all. Kernels are fused and tiled either way.
        cost: What to minimize: a model's name, a file of formulas, or a function of an `Operation`.
        verify: Whether to compare the function with the interpreter on random data.
        explain: Whether to fill in `report.rules_used`.
        options: See `Options`.

    Raises:
        UnsupportedError: If an op cannot be compiled.
        IoError: If no libLLVM is found. The message says how to get one.
    """
    chosen = settings(
        options,
        cost=cost,
        entry=entry,
        threads=threads,
        saturate=saturate,
        verify=verify,
        explain=explain,
    )
    if not isinstance(constants, Mapping | None):
        raise TypeError("constants must map the positions of arguments to their values")
    values = list((constants or {}).items())
    for position, _ in values:
        count("the position of a constant", position, 0)
    program = as_program(source)._native
    if values:
        program = program.bind(entry, values)
    return Function(_native.compile(program, chosen, cache or False))
