"""The numbers that a word processor or a browser puts before the items of a list."""

from collections.abc import Callable

from .lettering import in_font

ROMAN = dict(
    zip(
        "m cm d cd c xc l xl x ix v iv i".split(),
        (1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1),
        strict=True,
    )
)
TELLING_BULLETS = set("☐☑☒✓✔✗✘")


def numeral(count: int, style: str) -> str:
    """`style` is how the first item is written: 1, 01, a, A, i or I."""
    if style.lower() not in ("a", "i") or not 0 < count < 4000:
        return str(count).zfill(2 if style == "01" else 1)
    text = ""
    if style.lower() == "a":
        text = chr(ord("a") + (count - 1) % 26) * ((count + 25) // 26)
    else:
        for letters, value in ROMAN.items():
            text, count = text + letters * (count // value), count % value
    return text.upper() if style.isupper() else text


def bullet(sign: str, font: str = "") -> str:
    """A box or a tick says something about its item. Any other bullet does not."""
    sign = in_font(sign, font)
    return sign if sign in TELLING_BULLETS else ""


def marked(marker: str, text: str) -> str:
    return f"{marker} {text}" if marker and text.strip() else text


class Counters:
    """The counts of one list's levels. An item restarts the levels below its own."""

    def __init__(self) -> None:
        self.counts: dict[int, int] = {}

    def advance(self, level: int, start_of: Callable[[int], int]) -> None:
        above = {each: self.counts.get(each, start_of(each)) for each in range(level)}
        self.counts = above | {level: self.counts.get(level, start_of(level) - 1) + 1}
