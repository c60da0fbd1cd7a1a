"""Names for the programs and the models of a study, which takes one, several or a mapping."""

import os
from collections.abc import Iterable, Mapping
from typing import Any, TypeAlias, TypeVar

from ._errors import InvalidError
from ._options import Cost, Model
from ._program import Program, Source, as_path, label

T = TypeVar("T")

Sources: TypeAlias = Source | Iterable[Source] | Mapping[str, Source]
Costs: TypeAlias = Cost | Iterable[Cost] | Mapping[str, Cost]


def named_sources(sources: Sources) -> dict[str, Source]:
    """A file goes by its path, a `Program` by its file, and anything else by its position."""
    if isinstance(sources, Mapping):
        return {str(name): source for name, source in sources.items()}

    def name(at: int, source: Source) -> str:
        if isinstance(source, Program) and source.name != "<string>":
            return source.name
        path = as_path(source)
        return f"program {at}" if path is None else label(path)

    return _unique("programs", [(name(*it), it[1]) for it in enumerate(_several(sources))])


def named_models(costs: Costs) -> dict[str, Model]:
    """A file goes by its stem, and a function by its `__name__`."""
    if isinstance(costs, Mapping):
        return {str(name): Model.of(cost) for name, cost in costs.items()}
    return _unique("cost models", [(it.name, it) for it in map(Model.of, _several(costs))])


def _several(given: Any) -> list[Any]:
    is_one = isinstance(given, str | bytes | os.PathLike) or hasattr(given, "operation")
    return [given] if is_one or callable(given) or not isinstance(given, Iterable) else list(given)


def _unique(what: str, pairs: list[tuple[str, T]]) -> dict[str, T]:
    named: dict[str, T] = {}
    for name, value in pairs:
        if name in named:
            raise InvalidError(f"two {what} are called {name!r}; name them with a mapping")
        named[name] = value
    return named
