"""Draws time ratios as an SVG, in colours that read on light and on dark pages."""

import math
from statistics import geometric_mean

GREY, BLUE, ORANGE = "#7d8590", "#2f81f7", "#db6d28"
LEFT, TOP, PANEL, GAP, ROW = 126, 62, 168, 22, 30
TICKS = {0.25: "¼", 0.5: "½", 1: "1", 2: "2", 4: "4"}
OCTAVES = 2.5  # on each side of 1; a ratio beyond them is drawn at the edge
TITLE = "pyopt's time ÷ mlir-opt's. A dot is a pass or a job, a bar their geometric mean; left of 1 is faster."


def text(x: float, y: float, words: str, anchor: str = "middle", weight: str = "normal") -> str:
    return f'<text x="{x:.0f}" y="{y}" text-anchor="{anchor}" font-weight="{weight}">{words}</text>'


def upright(x: float, top: float, bottom: float, colour: str, width: float) -> str:
    return f'<path d="M{x:.1f} {top}V{bottom}" stroke="{colour}" stroke-width="{width}"/>'


def panel(left: int, heading: str, groups: dict[str, list[float]]) -> list[str]:
    def x(ratio: float) -> float:
        return left + PANEL / 2 * (1 + max(-1, min(1, math.log2(ratio) / OCTAVES)))

    def colour(ratio: float) -> str:
        return BLUE if ratio <= 1 else ORANGE

    bottom = TOP + ROW * len(groups)
    shapes = [text(x(1), TOP - 12, heading, weight="bold")]
    for tick, label in TICKS.items():
        shapes.append(upright(x(tick), TOP, bottom, GREY, 1.2 if tick == 1 else 0.3))
        shapes.append(text(x(tick), bottom + 17, label))
    for row, ratios in enumerate(groups.values()):
        y = TOP + ROW * row + ROW // 2
        for number, ratio in enumerate(ratios):
            place = f'cx="{x(ratio):.1f}" cy="{y + number % 3 * 4 - 4}"'
            shapes.append(f'<circle {place} r="2.8" fill="{colour(ratio)}" opacity=".55"/>')
        if ratios:
            mean = geometric_mean(ratios)
            shapes.append(upright(x(mean), y - 12, y + 12, colour(mean), 3))
    return shapes


def chart(panels: dict[str, dict[str, list[float]]]) -> str:
    """A panel for each size of input, with a row of ratios for each group of workloads."""
    groups = next(iter(panels.values()))
    width, height = LEFT + len(panels) * (PANEL + GAP), TOP + ROW * len(groups) + 28
    shapes = [text(4, 18, TITLE, "start")]
    shapes += [text(4, TOP + ROW * row + 20, group, "start") for row, group in enumerate(groups)]
    for column, (heading, ratios) in enumerate(panels.items()):
        shapes += panel(LEFT + column * (PANEL + GAP), heading, ratios)
    head = (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" width="{width}"'
        f' height="{height}" font-family="sans-serif" font-size="14" fill="{GREY}">'
    )
    return "\n".join([head, *shapes, "</svg>\n"])
