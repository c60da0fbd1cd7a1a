"""The ``options`` of ``torch.compile``."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch


@dataclass(frozen=True)
class Options:
    fallback: bool
    freeze: bool
    dump: Path | None
    compile: Mapping[str, Any]
    """The keywords for `linsat.compile`."""

    @staticmethod
    def parse(options: Mapping[str, Any]) -> "Options":
        rest = {"threads": torch.get_num_threads(), **options}
        fallback, freeze = rest.pop("fallback", True), rest.pop("freeze", True)
        dump = rest.pop("dump", None)
        if reserved := rest.keys() & {"source", "constants", "entry"}:
            raise TypeError(f"the linsat back end sets {min(reserved)!r} itself")
        return Options(fallback, freeze, None if dump is None else Path(dump), rest)
