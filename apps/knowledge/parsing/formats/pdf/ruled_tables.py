"""Reads the tables of a page whose cells have lines drawn around them."""

from bisect import bisect
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

from ...phrases import Phrase, rows_of
from ...tables import AS_ABOVE, AS_LEFT, FIGURE

SLACK = 2.5  # points by which lines that are meant to meet may miss
MOST_RULES = 400


class Rule(NamedTuple):
    """A level line at the height `at`, or an upright one at that distance from the left."""

    at: float
    start: float
    end: float

    def reaches(self, place: float) -> bool:
        return self.start - SLACK <= place <= self.end + SLACK


class Frame:
    """Lines that cross each other."""

    def __init__(self, level: list[Rule], upright: list[Rule]) -> None:
        self.level, self.upright = level, upright
        # The outer borders may be missing.
        self.xs = _places(upright, level)
        self.ys = _places(level, upright)

    def holds(self, word: Phrase) -> bool:
        return self.xs[0] < _centre(word) < self.xs[-1] and self.ys[0] < word.middle < self.ys[-1]

    def cells(self, words: list[Phrase]) -> list[list[str]]:
        """Empty if the lines make no table, as those of a chart or around a page do not."""
        owners = self._owners()
        held: dict[tuple[int, int], list[Phrase]] = {}
        for word in words:
            place = bisect(self.ys, word.middle) - 1, bisect(self.xs, _centre(word)) - 1
            held.setdefault(owners[place], []).append(word)
        if min(len({y for y, _ in held}), len({x for _, x in held})) < 2:
            return []
        grid = []
        for y in reversed(range(len(self.ys) - 1)):
            places = [(y, x) for x in range(len(self.xs) - 1)]
            lines = [_lines(held.get(place, [])) for place in places]
            if _is_several_rows(lines):
                return []
            grid.append(
                [
                    " ".join(text) if owners[at] == at else _cover(at, owners[at])
                    for at, text in zip(places, lines, strict=True)
                ]
            )
        return grid if len(held) >= len(set(owners.values())) / 4 else []

    def _owners(self) -> dict[tuple[int, int], tuple[int, int]]:
        """For each place in the grid, the top left one of the merged cell that it is in."""
        owners: dict[tuple[int, int], tuple[int, int]] = {}
        walls, roofs = _by_place(self.upright, self.xs), _by_place(self.level, self.ys)
        for y, (bottom, top) in reversed(list(enumerate(pairwise(self.ys)))):
            for x, (left, right) in enumerate(pairwise(self.xs)):
                if x and not any(it.reaches((bottom + top) / 2) for it in walls[x]):
                    owners[y, x] = owners[y, x - 1]
                elif not any(it.reaches((left + right) / 2) for it in roofs[y + 1]):
                    owners[y, x] = owners.get((y + 1, x), (y, x))
                else:
                    owners[y, x] = y, x
        return owners


def frames(level: list[Rule], upright: list[Rule]) -> Iterator[Frame]:
    level, upright = joined(level), joined(upright)
    if max(len(level), len(upright)) > MOST_RULES:
        return
    groups: list[tuple[list[Rule], set[Rule]]] = []
    for rule in level:
        rules, crossed = (
            [rule],
            {it for it in upright if rule.reaches(it.at) and it.reaches(rule.at)},
        )
        for group in [group for group in groups if group[1] & crossed]:
            groups.remove(group)
            rules, crossed = rules + group[0], crossed | group[1]
        if crossed:
            groups.append((rules, crossed))
    for rules, crossed in groups:
        frame = Frame(rules, list(crossed))
        if len(frame.xs) > 2 and len(frame.ys) > 2:
            yield frame


def joined(rules: Iterable[Rule]) -> list[Rule]:
    """A border is often drawn cell by cell."""
    lines: list[list[Rule]] = []
    for rule in sorted(rules):
        if not lines or rule.at - lines[-1][0].at > SLACK / 2:
            lines.append([])
        lines[-1].append(rule)
    whole: list[Rule] = []
    for line in lines:
        for rule in sorted(line, key=lambda rule: rule.start):
            if whole and whole[-1].at == line[0].at and whole[-1].reaches(rule.start):
                whole[-1] = whole[-1]._replace(end=max(whole[-1].end, rule.end))
            else:
                whole.append(rule._replace(at=line[0].at))
    return whole


def _places(rules: list[Rule], crossing: list[Rule]) -> list[float]:
    ends = min(rule.start for rule in crossing), max(rule.end for rule in crossing)
    places: list[float] = []
    for place in sorted([*ends, *(rule.at for rule in rules)]):
        if not places or place - places[-1] > 2 * SLACK:
            places.append(place)
    return places


def _by_place(rules: list[Rule], places: list[float]) -> list[list[Rule]]:
    return [[rule for rule in rules if 0 <= rule.at - place <= 2 * SLACK] for place in places]


def _cover(place: tuple[int, int], owner: tuple[int, int]) -> str:
    return AS_LEFT if owner[1] < place[1] else AS_ABOVE


def _lines(words: list[Phrase]) -> list[str]:
    rows = rows_of(words)
    return [" ".join(it.text for it in sorted(row, key=lambda it: it.order)) for row in rows]


def _is_several_rows(cells: list[list[str]]) -> bool:
    """Figures stacked in a cell are rows with no lines between, which their places tell apart."""
    stacked = [lines for lines in cells if len(lines) > 1]
    return len(stacked) > 1 and any(all(map(FIGURE.match, lines)) for lines in stacked)


def _centre(word: Phrase) -> float:
    return (word.left + word.right) / 2
