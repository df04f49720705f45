"""The number formats of a workbook that change what a number means.

Percentages, currencies, units and leading zeros are applied. Rounding is not, so no digit is lost.
"""

import re
from dataclasses import dataclass
from datetime import datetime, time
from functools import cache

BUILT_IN = {"9": "0%", "10": "0.00%"}
_CURRENCY_TAG = re.compile(r"\[\$([^\]-]{0,8})[^\]]{0,40}\]")
_NOT_SHOWN = re.compile(r"\[[^\]]{0,40}\]|[_*].")  # colours, conditions and padding
_LITERAL = re.compile(r'"[^"]*"|\\.')
_CURRENCY = re.compile("[$£¥\u20a0-\u20bf]")
_DIGIT = re.compile("[0#?]")
_UNIT = re.compile(r'[0#?](?:\\? )?"([^"]*)"$')
_LONGEST_CODE = 255


@dataclass(frozen=True)
class NumberFormat:
    scale: int = 1
    digits: int = 0
    before: str = ""
    after: str = ""

    def show(self, value: float) -> str:
        number = f"{abs(value) * self.scale:.15g}".zfill(self.digits)
        return f"{'-' if value < 0 else ''}{self.before}{number}{self.after}"


@cache
def read_code(code: str) -> NumberFormat | None:
    positive = code[:_LONGEST_CODE].partition(";")[0]
    shown = _NOT_SHOWN.sub("", _CURRENCY_TAG.sub(r"\1", positive))
    if "%" in shown:
        return NumberFormat(100 if "%" in _LITERAL.sub("", shown) else 1, after="%")
    tag, symbol = _CURRENCY_TAG.search(positive), _CURRENCY.search(shown)
    if currency := (tag and tag[1]) or (symbol and symbol[0]):
        follows_number = currency.isalpha() or _DIGIT.search(shown.partition(currency)[0])
        return (
            NumberFormat(after=f" {currency}") if follows_number else NumberFormat(before=currency)
        )
    if (unit := _UNIT.search(shown)) and unit[1].strip():
        return NumberFormat(after=f" {unit[1].strip()}")
    return NumberFormat(digits=len(shown)) if re.fullmatch("00+", shown) else None


def hides(code: str) -> bool:
    """Whether a format shows nothing of any value."""
    return code.strip() in (";;", ";;;")


def plain(value: object, number_format: NumberFormat | None = None) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    if number_format and isinstance(value, int | float):
        return number_format.show(value)
    if isinstance(value, float):
        return f"{value:.15g}"  # Excel's own precision: 0.1 + 0.2 shows as 0.3, and 4.0 as 4.
    if isinstance(value, datetime) and value.time() == time.min:
        return str(value.date())
    return str(value)
