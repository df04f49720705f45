"""Charts as SVG. Widths are percentages, so a chart fits any screen and its text stays legible."""

from collections.abc import Iterable, Sequence
from datetime import date
from itertools import count
from typing import Any

from django import template

register = template.Library()

TOP, BASELINE = 10, 160  # in pixels
LEFT = 9  # the percentage kept for the scale


@register.inclusion_tag("components/chart.html")
def chart(
    title: str, days: Sequence[date], running: bool = False, **series: Sequence[int]
) -> dict[str, Any]:
    """Columns by day, for one series or two: ``{% chart "Notes" days learned=counts %}``.

    The legend adds each series up, or gives its last value if it is a ``running`` total.
    """
    highest = max((value for values in series.values() for value in values), default=0)
    ceiling = _ceiling(highest)
    slot = (100 - LEFT) / len(days)
    width = slot * 0.76 / len(series)
    columns = []
    for number, (name, values) in enumerate(series.items()):
        for place, (day, value) in enumerate(zip(days, values, strict=True)):
            if value:
                height = max(round((BASELINE - TOP) * value / ceiling), 2)
                x = LEFT + slot * (place + 0.12) + width * number
                box = {"x": f"{x:.2f}", "y": BASELINE - height, "height": height}
                columns.append({"series": number, "name": name, "day": day, "value": value, **box})
    return {
        "title": title,
        "days": days,
        "middle_day": days[len(days) // 2],
        "totals": [(name, each[-1] if running else sum(each)) for name, each in series.items()],
        "scale": [(TOP, ceiling), ((TOP + BASELINE) // 2, ceiling // 2), (BASELINE, 0)],
        "left": LEFT,
        "width": f"{width:.2f}",
        "columns": columns,
        "rows": zip(days, zip(*series.values(), strict=True), strict=True),
    }


@register.inclusion_tag("components/bars.html")
def bars(counts: Iterable[tuple[str, int]]) -> dict[str, Any]:
    """A labelled bar for each pair: ``{% bars kinds.items %}``."""
    pairs = list(counts)
    highest = max((value for _, value in pairs), default=0) or 1
    return {"rows": [(label, value, f"{100 * value / highest:.1f}") for label, value in pairs]}


def _ceiling(highest: int) -> int:
    """A round number, at least ``highest``, whose half is whole."""
    round_numbers = (first * 10**power for power in count() for first in (2, 4, 6, 8, 10))
    return next(number for number in round_numbers if number >= highest)
