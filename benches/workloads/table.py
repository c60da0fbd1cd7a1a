"""The results of a race: ratios, geometric means and the printed tables."""

from dataclasses import dataclass
from statistics import geometric_mean

from entrants import Result


@dataclass
class Row:
    name: str
    group: str
    results: dict[str, Result]

    def ms(self, entrant: str) -> float | None:
        return self.results[entrant].ms if entrant in self.results else None

    def best_peer_ms(self) -> float | None:
        times = [result.ms for name, result in self.results.items() if name != "linsat"]
        return min(filter(None, times), default=None)

    def speedup(self) -> float | None:
        best, own = self.best_peer_ms(), self.ms("linsat")
        return best / own if best and own else None


def mean(values: list[float | None]) -> float | None:
    """None if any value is missing: a failure must not improve a mean."""
    return geometric_mean(filter(None, values)) if all(values) else None


def by_group(rows: list[Row]) -> dict[str, list[Row]]:
    return {row.group: [other for other in rows if other.group == row.group] for row in rows}


def group_speedups(rows: list[Row]) -> dict[str, float | None]:
    return {group: mean([row.speedup() for row in part]) for group, part in by_group(rows).items()}


def number(value: float | None) -> str:
    if value is None:
        return "-"
    return f"{value:.0f}" if value >= 100 else f"{value:#.3g}".rstrip(".")


def time_cell(result: Result) -> str:
    return "failed" if result.ms is None and result.errors else number(result.ms)


def compile_cell(result: Result) -> str:
    return "-" if result.compile_seconds is None else f"{result.compile_seconds:.2f}"


def columns(lines: list[list[str]]) -> list[str]:
    first = max(len(line[0]) for line in lines)
    return [line[0].ljust(first) + "".join(cell.rjust(10) for cell in line[1:]) for line in lines]


def render(rows: list[Row], threads: int) -> str:
    names = list(rows[0].results)
    times = [[f"ms, {threads} thread(s)", *names, "best peer", "speed-up"]]
    for group, part in by_group(rows).items():
        for row in part:
            cells = [time_cell(row.results[name]) for name in names]
            times.append([row.name, *cells, number(row.best_peer_ms()), number(row.speedup())])
        means = [mean([row.ms(name) for row in part]) for name in names]
        means += [mean([row.best_peer_ms() for row in part]), group_speedups(part)[group]]
        times.append([f"= {group}, geomean", *map(number, means)])

    compiles = [["compile seconds", *names]]
    compiles += [[row.name, *(compile_cell(row.results[name]) for name in names)] for row in rows]
    errors = [
        f"{name} on {row.name}: {error}"
        for row in rows
        for name in names
        for error in row.results[name].errors
    ]
    return "\n".join(["", *columns(times), "", *columns(compiles), "", *errors])
