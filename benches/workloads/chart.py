"""Draws the speed-ups in the JSON that `race --json` writes, as SVG on standard output."""

import argparse
import json
import math
from html import escape
from pathlib import Path
from typing import Any

WIDTH, ROW = 720, 19
PARITY_X, PIXELS_PER_DOUBLING = 250, 220
LONGEST_BAR = 380
COLOURS = ("#1f5fbf", "#8db4ec")


def text(x: float, y: float, words: str, style: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" {style}>{escape(words)}</text>'


def bars(y: float, name: str, speedups: list[float], style: str = "") -> list[str]:
    """One bar for each thread count, from parity, on a logarithmic scale."""
    parts: list[str] = []
    ends = [0.0]
    for nth, (speedup, colour) in enumerate(zip(speedups, COLOURS, strict=False)):
        length = PIXELS_PER_DOUBLING * math.log2(speedup)
        ends.append(min(length, LONGEST_BAR))
        left, top = PARITY_X + min(length, 0), y + 1 + 7 * nth
        size = f'width="{max(abs(ends[-1]), 1):.1f}" height="7"'
        parts.append(f'<rect x="{left:.1f}" y="{top}" {size} fill="{colour}"/>')
        if length > LONGEST_BAR:
            gap = PARITY_X + LONGEST_BAR - 20
            parts.append(f'<path d="M{gap} {top + 7}l3 -7h5l-3 7z" fill="#fff"/>')
    label = " · ".join(f"{speedup:.{2 if speedup < 10 else 0}f}" for speedup in speedups)
    parts.append(text(PARITY_X + max(ends) + 6, y + 12, label, style))
    return [*parts, text(16, y + 12, name, style)]


def chart(races: list[dict[str, Any]]) -> str:
    bold = 'font-weight="bold"'
    parts = [text(16, 24, "Speed against the fastest of ONNX Runtime, PyTorch, XLA and IREE", bold)]
    for nth, (race, colour) in enumerate(zip(races, COLOURS, strict=False)):
        x, label = 540 + 84 * nth, f"{race['threads']} thread{'s' * (race['threads'] > 1)}"
        parts.append(f'<rect x="{x}" y="16" width="12" height="7" fill="{colour}"/>')
        parts.append(text(x + 16, 24, label))
    y = 56
    for group in races[0]["speedups"]:
        means = [race["speedups"][group] for race in races]
        parts += bars(y, f"{group}, geometric mean", means, bold)
        for rows in zip(*(race["workloads"] for race in races), strict=True):
            if rows[0]["group"] == group:
                y += ROW
                parts += bars(y, rows[0]["name"], [row["speedup"] for row in rows])
        y += ROW + 10
    lines = [f'<rect width="{WIDTH}" height="{y}" fill="#fff"/>']
    for ratio, colour in ((1, "#555"), (1.5, "#e4e4e4"), (2, "#e4e4e4"), (3, "#e4e4e4")):
        x = PARITY_X + round(PIXELS_PER_DOUBLING * math.log2(ratio))
        lines.append(f'<path d="M{x} 52V{y - 8}" stroke="{colour}"/>')
        lines.append(text(x, 46, f"{ratio}×", 'text-anchor="middle" fill="#555"'))
    head = f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {y}" width="{WIDTH}"'
    return "\n".join([f'{head} font-family="sans-serif" font-size="12">', *lines, *parts, "</svg>"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path, metavar="RACE.json")
    print(chart(json.loads(parser.parse_args().results.read_text())))


if __name__ == "__main__":
    main()
