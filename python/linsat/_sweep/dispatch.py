"""Running cases here or on an executor, with a row for each whatever happens to it."""

import queue
from collections.abc import Generator, Iterable
from concurrent.futures import Executor, Future
from typing import TypeVar

from .case import Case, Row, blank, run

Tag = TypeVar("Tag")

# An executor may hold a copy of the program for each case that it has been given.
MAX_BYTES_IN_FLIGHT = 2 << 30


def rows(
    cases: Iterable[tuple[Tag, Case]], executor: Executor | None
) -> Generator[tuple[Tag, Row], None, None]:
    """The row of each case, as it arrives. Closing the iterator cancels what has not started."""
    if executor is None:
        yield from ((tag, run(case)) for tag, case in cases)
        return

    pending: dict[Future[Row], tuple[Tag, Case]] = {}
    finished: queue.SimpleQueue[Future[Row]] = queue.SimpleQueue()
    in_flight = 0

    def take() -> tuple[Tag, Row]:
        nonlocal in_flight
        future = finished.get()
        tag, case = pending.pop(future)
        in_flight -= len(case.text)
        try:
            return tag, future.result()
        except Exception as error:  # noqa: BLE001
            return tag, blank(case.labels, error)

    try:
        for tag, case in cases:
            try:
                future = executor.submit(run, case)
            except Exception as error:  # noqa: BLE001 (a pool that has lost a process refuses)
                yield tag, blank(case.labels, error)
                continue
            pending[future] = tag, case
            in_flight += len(case.text)
            future.add_done_callback(finished.put)
            while in_flight > MAX_BYTES_IN_FLIGHT or not finished.empty():
                yield take()
        while pending:
            yield take()
    finally:
        for future in pending:
            future.cancel()
