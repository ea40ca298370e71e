"""The README's chart: each workload's rows a second, as a group of bars."""

from __future__ import annotations

import math

from report import NAMES, rate
from usage import Spec

COLOURS = {"weir": "#0969da", "duckdb": "#d4a72c", "spark": "#e16f24", "flink": "#a475f9"}
INK = "#7d8590"  # Legible on a light page and a dark one.
WIDTH, HEIGHT, TOP, BASE, BAR = 800, 260, 44, 236, 21


def _text(x: float, y: float, words: str, more: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}"{more}>{words}</text>'


def _box(x: float, y: float, width: float, height: float, colour: str) -> str:
    return f'<rect x="{x:.0f}" y="{y:.1f}" width="{width}" height="{height:.1f}" fill="{colour}"/>'


def svg(workloads: dict[str, Spec]) -> str:
    rates = {
        name: {engine: rate(engine, result) for engine in COLOURS if "seconds" in result["runs"].get(engine, {})}
        for name, result in workloads.items()
    }
    highest = math.ceil(max((value for group in rates.values() for value in group.values()), default=1))
    title = "Million rows a second, on two cores"
    parts = [f"<title>{title}</title>", _text(0, 16, title, ' text-anchor="start" font-weight="bold"')]
    x = WIDTH - 400
    for engine, colour in COLOURS.items():
        label = NAMES[engine] + (", as one batch" if engine == "duckdb" else "")
        parts += [_box(x, 6, 11, 11, colour), _text(x + 16, 16, label, ' text-anchor="start"')]
        x += 38 + 7 * len(label)
    for index, (name, group) in enumerate(rates.items()):
        middle = WIDTH * (index + 0.5) / len(rates)
        parts.append(_text(middle, BASE + 17, name))
        for place, (engine, value) in enumerate(group.items()):
            left, height = middle + BAR * (place - len(group) / 2), (BASE - TOP) * value / highest
            parts.append(_box(left, BASE - height, BAR - 2, height, COLOURS[engine]))
            parts.append(_text(left + BAR / 2 - 1, BASE - height - 4, f"{value:.1f}", ' font-size="10"'))
    style = f'font-family="sans-serif" font-size="13" text-anchor="middle" fill="{INK}"'
    opening = f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {HEIGHT}" role="img" {style}>'
    return "\n".join([opening, *parts, "</svg>", ""])
