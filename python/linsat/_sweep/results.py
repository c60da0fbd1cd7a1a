"""The results file: JSON Lines, to which each row is added as it arrives.

A line holds `linsat_sweep`, which is the version of the format, then the `key` of its case, and
then the row. Nothing is ever removed but a last line that a crash has torn.
"""

import contextlib
import fcntl
import json
from collections.abc import Iterator
from typing import BinaryIO, cast

from .._errors import InvalidError, IoError
from .._program import Path, label
from .case import Row

FORMAT = 1
_START = b'{"linsat_sweep": '


class Results:
    """The rows of the cases that have succeeded so far, and the file that keeps them."""

    def __init__(self, file: BinaryIO | None = None, name: str = "") -> None:
        self.done: dict[str, Row] = {}
        self._file, self._name = file, name
        if file is not None:
            self._load(file)

    def _load(self, file: BinaryIO) -> None:
        file.seek(0)
        *lines, torn = file.read().split(b"\n")
        for number, line in enumerate(lines, 1):
            self._take(line, f"{self._name}:{number}")
        # A machine that loses power can leave zeros where it had yet to write.
        if not _START.startswith(torn.rstrip(b"\0")[: len(_START)]):
            raise InvalidError(f"{self._name} does not hold the results of a sweep")
        file.truncate(file.tell() - len(torn))

    def _take(self, line: bytes, place: str) -> None:
        if line.strip() and not line.startswith(_START):
            raise InvalidError(f"{place}: this is not a row of a sweep")
        try:
            entry = json.loads(line)
        except ValueError:
            return  # Its case runs again.
        if entry["linsat_sweep"] != FORMAT:
            found = entry["linsat_sweep"]
            raise InvalidError(f"{place}: the format is {found}, and this linsat reads {FORMAT}")
        if entry.keys() >= {"key", *Row.__annotations__} and entry["error"] is None:
            self.done[entry["key"]] = cast(Row, {key: entry[key] for key in Row.__annotations__})

    def add(self, key: str, row: Row) -> None:
        """Writes a row, which from then on outlives this process."""
        if self._file is not None:
            line = json.dumps({"linsat_sweep": FORMAT, "key": key, **row}) + "\n"
            with _explained(f"cannot write {self._name}"):
                self._file.write(line.encode())
                self._file.flush()


@contextlib.contextmanager
def opened(path: Path | None) -> Iterator[Results]:
    """The results at `path`, which no other process may use meanwhile, or none."""
    if path is None:
        yield Results()
        return
    with contextlib.ExitStack() as stack:
        with _explained(f"cannot open {label(path)}"):
            file = stack.enter_context(open(path, "a+b"))
        try:
            # Unlike `flock`, this is not inherited by forked workers, which may outlive the sweep.
            fcntl.lockf(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except (BlockingIOError, PermissionError):
            raise IoError(f"another sweep is writing {label(path)}") from None
        except OSError:
            pass  # Some network file systems have no locks.
        with _explained(f"cannot read {label(path)}"):
            results = Results(file, label(path))
        yield results


@contextlib.contextmanager
def _explained(failure: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise IoError(f"{failure}: {error.strerror or error}") from None
