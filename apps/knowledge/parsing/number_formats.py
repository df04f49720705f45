"""The number formats of a workbook that change what a number means. Calamine reads none.

Percentages, currencies and leading zeros are applied. Rounding is not, so no digit is lost.
"""

import posixpath
import re
from dataclasses import dataclass
from zipfile import ZipFile

from lxml import etree

BUILT_IN = {"9": "0%", "10": "0.00%"}
_CURRENCY_TAG = re.compile(r"\[\$([^\]-]{0,8})[^\]]{0,40}\]")
_NOT_SHOWN = re.compile(r"\[[^\]]{0,40}\]|[_*].")  # colours, conditions and padding
_LITERAL = re.compile(r'"[^"]*"|\\.')
_CURRENCY = re.compile("[$£¥\u20a0-\u20bf]")
_DIGIT = re.compile("[0#?]")
_CELL = re.compile(r"([A-Z]{1,3})(\d{1,7})")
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


class NumberFormats:
    def __init__(self, archive: ZipFile) -> None:
        self._archive = archive
        styles = self._part("xl/styles.xml")
        codes = BUILT_IN | {
            each.get("numFmtId", ""): each.get("formatCode", "")
            for each in styles.iterfind("{*}numFmts/{*}numFmt")
        }
        self._by_style = {
            str(number): found
            for number, style in enumerate(styles.iterfind("{*}cellXfs/{*}xf"))
            if (found := _read_code(codes.get(style.get("numFmtId", ""), "")))
        }
        self._parts = self._sheet_parts() if self._by_style else {}

    def of_sheet(self, name: str) -> dict[tuple[int, int], NumberFormat]:
        """By row and column, counted from zero."""
        found: dict[tuple[int, int], NumberFormat] = {}
        if self._parts.get(name) not in self._archive.namelist():
            return found
        with self._archive.open(self._parts[name]) as part:
            for _, row in etree.iterparse(part, tag="{*}row", resolve_entities=False):
                for cell in row.iterfind("{*}c"):
                    style = self._by_style.get(cell.get("s", "0"))
                    if style and (place := _CELL.fullmatch(cell.get("r", ""))):
                        found[int(place[2]) - 1, _column(place[1])] = style
                row.clear()
        return found

    def _sheet_parts(self) -> dict[str, str]:
        paths = {
            link.get("Id"): posixpath.join("/xl", link.get("Target", "")).lstrip("/")
            for link in self._part("xl/_rels/workbook.xml.rels").iterfind("{*}Relationship")
        }
        return {
            sheet.get("name", ""): paths.get(link, "")
            for sheet in self._part("xl/workbook.xml").iterfind("{*}sheets/{*}sheet")
            for attribute, link in sheet.items()
            if attribute.endswith("}id")
        }

    def _part(self, name: str) -> etree._Element:
        if name not in self._archive.namelist():
            return etree.Element("missing")
        return etree.fromstring(self._archive.read(name), etree.XMLParser(resolve_entities=False))


def _read_code(code: str) -> NumberFormat | None:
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
    return NumberFormat(digits=len(shown)) if re.fullmatch("00+", shown) else None


def _column(letters: str) -> int:
    return sum((ord(it) - ord("@")) * 26**power for power, it in enumerate(letters[::-1])) - 1
