"""What the library reports, as frozen objects with the keys of `--report` as attributes."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, fields
from typing import Any, Self


@dataclass(frozen=True, kw_only=True)
class Record:
    """A JSON object of the library's, with a type for each key."""

    @classmethod
    def _of(cls, values: Mapping[str, Any], **converted: Any) -> Self:
        values = {**values, **converted}
        return cls(**{field.name: values[field.name] for field in fields(cls)})

    @classmethod
    def _in_order(cls, values: Iterable[Any]) -> Self:
        return cls(**{field.name: it for field, it in zip(fields(cls), values, strict=True)})

    def to_dict(self) -> dict[str, Any]:
        """The attributes by name, with those of nested results as dicts too."""
        return asdict(self)


@dataclass(frozen=True, kw_only=True)
class Report(Record):
    """Figures summed over all the blocks of a program, and every way in which linsat fell back."""

    format: int
    """The version of these keys."""
    cost_model: str
    """The name of the cost model."""
    cost_before: float
    """The sum of the costs of the input's ops: by default, modelled cycles on one core."""
    cost_after: float
    """The same for the result. Never above `cost_before`, unless an op is forbidden."""
    score_before: float
    """The model's score of the input as a whole, such as its peak bytes under `memory`."""
    score_after: float
    """The same for the result."""
    overruled: int
    """In how many blocks that score preferred another program to the one that was extracted."""
    lower_bound: float
    """No program in the e-graphs costs less than this."""
    optimal: bool
    """Whether extraction proved that the e-graphs hold nothing cheaper."""
    enodes: int
    """The terms in the e-graphs when saturation ended."""
    eclasses: int
    """The sets of equal terms among those."""
    iterations: int
    """The most iterations that any block took."""
    stop_reason: str
    """`saturated`, `node_limit`, `match_limit`, `iteration_limit` or `not_run`."""
    seconds: float
    """The time that the whole call took."""
    extraction_seconds: float
    """The part of that for pricing terms and choosing among them."""
    rules_applied: dict[str, int]
    """How many equalities each rule added, whether or not the result uses them."""
    rules_used: dict[str, int]
    """With `explain=True`: how many steps from the input to the result use each rule."""
    opaque_ops: list[str]
    """The ops that were carried through without being understood."""
    skipped_functions: list[str]
    """The functions that were copied unchanged. A warning gives the reason for each."""
    fallbacks: list[str]
    """What runs on a slow path, or was left for run time though it is constant."""
    warnings: list[str]
    """What is doubtful in the input, each with its place."""
