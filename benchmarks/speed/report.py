"""Print each target beside its figure, and draw the latencies.

python -m benchmarks.speed.report speed.json [--chart FILE]
"""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import click

WIDTH, LABEL_WIDTH, BAR_WIDTH, ROW_HEIGHT, TOP = 720, 300, 290, 28, 44


class Target(NamedTuple):
    name: str
    figure: float
    bound: float
    at_least: bool = False

    def __str__(self) -> str:
        met = self.figure >= self.bound if self.at_least else self.figure <= self.bound
        bound = f"{'≥' if self.at_least else '≤'} {self.bound:,.1f}"
        return f"{self.name:58}{self.figure:9,.1f}{bound:>11}  {'met' if met else 'MISSED'}"


def targets(results: dict[str, Any]) -> Iterator[Target]:
    peer, ours, load = results["peer"], results["conversations"], results["load"]
    pace, rate = peer["search"]["p50"], peer["messages_per_second"]
    yield Target("search p50, ms", ours["search"]["p50"], pace / 4)
    full = results["full_context"]["context"]
    yield Target("context p50 with every store filled, ms", full["p50"], pace / 2)
    yield Target("context p95 with every store filled, ms", full["p95"], pace)
    for name, key in ("a thread", ""), ("a turn", "_by_turn"):
        figure = ours[f"messages_per_second{key}"]
        yield Target(f"Messages a second, {name} in each call", figure, 2 * rate, at_least=True)
    crowd = results["crowd"]
    for key in "among_others", "first_request_of_others":
        name = f"Uncached context p50, {key.replace('_', ' ')}, ms"
        yield Target(name, crowd[key]["p50"], 1.5 * crowd["alone"]["p50"])
    for route in "search", "context":
        small, large = (results["growth"][size][route]["p50"] for size in ("small", "large"))
        yield Target(f"{route} p50 with ten times the items, ms", large, 3 * small)
    for route in "search", "context":
        figure = results["knowledge"][route]["p95"]
        yield Target(f"{route} p95 in a large knowledge base, ms", figure, pace)
    yield Target("Errors under load", sum(load["errors"].values()) + load["failed_jobs"], 0)
    yield Target("Memory when idle, MB", load["idle_megabytes"], 700)
    yield Target("Memory under load, MB", load["peak_megabytes"], 1200)


def chart(results: dict[str, Any]) -> str:
    bars = {
        "mem0 search, LoCoMo": results["peer"]["search"],
        "search, LoCoMo": results["conversations"]["search"],
        "context, LoCoMo": results["conversations"]["context"],
        "context, every store filled": results["full_context"]["context"],
        "context, uncached, among 1,000,000 items": results["crowd"]["among_others"],
        "context, 100,000 items being written to": results["growth"]["large"]["context"],
        "search, 200,000 passages": results["knowledge"]["search"],
    }
    scale = BAR_WIDTH / max(each["p95"] for each in bars.values())
    height = TOP + ROW_HEIGHT * len(bars) + 8
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}" role="img"'
        ' font-family="system-ui, sans-serif" font-size="13" fill="#1f2933">',
        "<title>Latency of memoryhub and mem0</title>",
        '<rect width="100%" height="100%" fill="#fff"/>',
        '<text x="12" y="24" font-weight="600">Milliseconds: p50 solid, p95 pale</text>',
    ]
    for row, (name, times) in enumerate(bars.items()):
        y, colour = TOP + ROW_HEIGHT * row, "#2563eb" if row else "#6b7280"
        p50, p95 = times["p50"], times["p95"]
        bar = f'<rect x="{LABEL_WIDTH}" y="{y}" height="18" fill="{colour}"'
        parts += [
            f'<text x="{LABEL_WIDTH - 8}" y="{y + 14}" text-anchor="end">{name}</text>',
            f'{bar} width="{p95 * scale:.0f}" opacity="0.25"/>{bar} width="{p50 * scale:.0f}"/>',
            f'<text x="{LABEL_WIDTH + p95 * scale + 6:.0f}" y="{y + 14}">'
            f"{p50:.1f} / {p95:.1f}</text>",
        ]
    return "\n".join([*parts, "</svg>\n"])


@click.command(help=__doc__)
@click.argument("path", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--chart", "chart_path", type=click.Path(dir_okay=False, path_type=Path))
def main(path: Path, chart_path: Path | None) -> None:
    results = json.loads(path.read_text())
    try:
        click.echo("\n".join(map(str, targets(results))))
    except KeyError as missing:
        raise click.ClickException(f"{path} lacks {missing}. Run that measure first.") from None
    if chart_path:
        chart_path.write_text(chart(results), encoding="utf-8")


if __name__ == "__main__":
    main()
