"""From the axes of a sweep to its rows."""

import contextlib
import functools
import hashlib
import itertools
import os
from collections.abc import Iterator, Mapping
from concurrent.futures import Executor
from dataclasses import replace
from typing import Unpack, cast

from .. import _native
from .._errors import Error
from .._names import Costs, Sources, named_models, named_sources
from .._options import Cost, Model, Names, Options, RuleSource, count, names, rules_of, settings
from .._program import Path, as_text, read
from . import dispatch
from .case import Case, CostFile, Labels, Row, blank
from .fingerprint import fingerprint
from .results import opened

# What stands on an axis for making no choice.
DEFAULT = "default"


def sweep(
    sources: Sources,
    *,
    costs: Costs = "machine",
    extractors: Names = DEFAULT,
    rule_sets: Mapping[str, RuleSource] | None = None,
    executor: Executor | None = None,
    results: Path | None = None,
    repeat: int = 0,
    threads: int = 1,
    entry: str | None = None,
    **options: Unpack[Options],
) -> list[Row]:
    """Optimizes each program under each cost model, extractor and rule set.

    It gives one dict for each combination, which `pandas.DataFrame` takes as they are. A case that
    fails, or whose worker is lost for good, is a row with an `error`.

    Args:
        sources: One program, several, or a mapping from names to programs.
        costs: One cost model, several, or a mapping from names to models.
        extractors: Their names. `default` is what `optimize` does when none is chosen.
        rule_sets: A mapping from names to `Rules`, or to files that add to the built-in rules.
        executor: Where cases run: by default here, one after another. For Dask, give
            `client.get_executor(pure=False)`. Workers need linsat, and none of the files.
        results: A file that gets each row as it arrives. A case that has succeeded there, with the
            same program, model, rules and options, is not run again.
        repeat: How many calls of each optimized function to time, on seeded random arguments.
        threads: How many threads those calls run on.
        entry: The function that they call: by default the only public one, or else `main`.
        options: See `Options`. `progress` hears of each row as it arrives.
    """
    if executor is not None and not isinstance(executor, Executor):
        raise TypeError("expected a concurrent.futures.Executor, such as client.get_executor()")
    if not isinstance(rule_sets, Mapping | None):
        raise TypeError("rule_sets must map names to rules")
    for keyword, axis in (("extract", "extractors"), ("rules", "rule_sets")):
        if keyword in options:
            raise TypeError(f"sweep takes {axis}= in the place of {keyword}=")
    settings(options | {"disable": ()}, threads=threads)
    count("repeat", repeat, 0)
    progress = options.pop("progress", None)
    programs = named_sources(sources)
    variants = [
        Case(labels, b"", cost, chosen, entry, repeat, threads)
        for labels, cost, chosen in _variants(costs, extractors, rule_sets, options)
    ]
    # Before any case runs, since a cost model may change its own state as it does.
    prints = [fingerprint([_build(), variant]) for variant in variants]
    rows: dict[int, Row] = {}

    with opened(results) as kept:

        def record(at: int, key: str, row: Row) -> None:
            rows[at] = row
            kept.add(key, row)
            if progress is not None:
                case = "{file}, {cost_model}, {extractor}, {rule_set}".format_map(row)
                outcome = row["error"] or "done"
                progress(f"[{len(rows)}/{len(programs) * len(variants)}] {case}: {outcome}")

        def due() -> Iterator[tuple[tuple[int, str], Case]]:
            """The cases to run. Each file is read once, when its turn comes."""
            places = itertools.count()
            for name, source in programs.items():
                text, failure = b"", None
                try:
                    text = as_text(source)
                except Error as error:
                    failure = error
                contents = hashlib.sha256(text).hexdigest()
                for variant, mark, at in zip(variants, prints, places, strict=False):
                    case = replace(variant, labels=variant.labels | {"file": name}, text=text)
                    key = fingerprint([name, contents, mark])
                    if failure is not None:
                        record(at, key, blank(case.labels, failure))
                    elif key in kept.done:
                        rows[at] = kept.done[key]
                    else:
                        yield (at, key), case

        with contextlib.closing(dispatch.rows(due(), executor)) as arrivals:
            for (at, key), row in arrivals:
                record(at, key, row)
    return [rows[at] for at in sorted(rows)]


@functools.cache
def _build() -> str:
    """A hash of the native module. Two builds of one version may differ in rules or in costs."""
    with open(_native.__file__, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _variants(
    costs: Costs, extractors: Names, rule_sets: Mapping[str, RuleSource] | None, shared: Options
) -> Iterator[tuple[Labels, Cost | CostFile, Options]]:
    """What is done to each program, with every file read and nothing left that is a path."""
    models = {name: _portable(model) for name, model in named_models(costs).items()}
    disabled = names(shared.pop("disable", ()))
    libraries = {
        name: rules_of({"rules": rules, "disable": disabled})
        for name, rules in ({DEFAULT: None} if rule_sets is None else rule_sets).items()
    }
    for model, extractor, library in itertools.product(models, names(extractors), libraries):
        options = cast(Options, dict(sorted(shared.items())))
        options["rules"] = libraries[library]
        options["extract"] = None if extractor == DEFAULT else extractor
        labels = Labels(file="", cost_model=model, extractor=extractor, rule_set=library)
        yield labels, models[model], options


def _portable(model: Model) -> Cost | CostFile:
    if model.path is not None:
        return CostFile(os.path.basename(model.path), read(model.path))
    return model.name if model.function is None else model.function
