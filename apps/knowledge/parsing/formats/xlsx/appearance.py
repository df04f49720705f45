"""What calamine does not tell of a sheet: formats, errors, hidden cells and what is drawn on it."""

from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

from lxml import etree

from ...archives import Archive, Element, attribute, number, tag
from ...blocks import UNREAD_COMMENTS, UNREAD_OBJECTS, Gap, Paragraph, Part, Picture
from ...drawing_text import text_of
from ...lettering import PLAIN, Look, box, is_symbol_font, shown
from ...number_formats import BUILT_IN, NumberFormat, hides, plain, read_code
from ...sheets import Sheet

WORKBOOK = "xl/workbook.xml"
TRUE = ("1", "true")
LAST_COLUMN = 16_384


class Style(NamedTuple):
    number_format: NumberFormat | None = None
    look: Look = PLAIN


UNSTYLED = Style()


class Appearance:
    def __init__(self, archive: Archive) -> None:
        self._archive = archive
        workbook, links = archive.xml(WORKBOOK), archive.links(WORKBOOK)
        self._parts = {
            sheet.get("name", ""): links.get(attribute(sheet, "id"), "")
            for sheet in workbook.iterfind("{*}sheets/{*}sheet")
        }
        self._asks_to_calculate = attribute(workbook.find("{*}calcPr"), "fullCalcOnLoad") in TRUE
        self._styles = dict(_styles(archive.xml("xl/styles.xml")))
        self._rich_texts: dict[str, Element] = {}
        if (strings := "xl/sharedStrings.xml") in archive:
            for index, text in enumerate(self._stream(strings, "{*}si")):
                if text.find("{*}r") is None:
                    text.clear()
                else:
                    self._rich_texts[str(index)] = text

    def apply(self, sheet: Sheet, values: list[list[Any]]) -> list[Part]:
        """Correct the sheet's cells, and return what is drawn over them."""
        part = self._parts.get(sheet.name, "")
        if part not in self._archive:
            return []
        zeros: list[tuple[int, int, str]] | None = [] if self._asks_to_calculate else None
        for y, x, cell in self._cells(part, sheet):
            style, kind = self._styles.get(cell.get("s", "0"), UNSTYLED), cell.get("t")
            inside = {tag(child): child for child in cell}
            stored = inside["v"].text if "v" in inside else None
            rich = self._rich_texts.get(stored or "") if kind == "s" else inside.get("is")
            if style.look.hidden or (style.look.struck and rich is None):
                sheet.put(y, x, "")
            elif kind == "e":
                sheet.put_error(y, x, stored or "#N/A")
            elif "f" in inside and not stored and not (kind == "str" and "v" in inside):
                sheet.put_formula(y, x, inside["f"].text or "")
            elif rich is not None and rich.find("{*}r") is not None:
                sheet.put(y, x, shown(_runs(rich, style.look)))
            elif style is not UNSTYLED and y < len(values) and x < len(values[y]):
                sheet.put(y, x, shown([(plain(values[y][x], style.number_format), style.look)]))
            if "f" in inside and stored and zeros is not None:
                zeros.append((y, x, inside["f"].text or ""))
                zeros = zeros if stored == "0" else None
        for place in zeros or []:  # Programs that cannot calculate store a zero for every formula.
            sheet.put_formula(*place)
        links = self._archive.links(part).values()
        return [found for link in links for found in self._drawn(link, sheet)]

    def _stream(self, part: str, *tags: str) -> Iterator[Element]:
        with self._archive.open(part) as file:
            for _, element in etree.iterparse(file, tag=tags, resolve_entities=False):
                yield element

    def _cells(self, part: str, sheet: Sheet) -> Iterator[tuple[int, int, Element]]:
        """Those that calamine may have read otherwise than they are shown."""
        y = -1
        for row in self._stream(part, "{*}row", "{*}col"):
            is_hidden = row.get("hidden") in TRUE or "0" in (row.get("ht"), row.get("width"))
            if tag(row) == "col":
                span = range(number(row.get("min"), 1) - 1, number(row.get("max"), 0, LAST_COLUMN))
                sheet.hidden_columns.update(span if is_hidden else ())
                continue
            y, x = number(row.get("r"), y + 2, 2**20) - 1, -1
            if is_hidden:
                sheet.hidden_rows.add(y)
            for cell in row:
                place = cell.get("r")
                x = _column(place.rstrip("0123456789")[:3]) if place else x + 1
                is_simple = len(cell) == 1 and cell[0].tag[-1] == "v" and cell.get("t") != "e"
                if not is_simple or self._rich_texts or cell.get("s", "0") in self._styles:
                    yield y, x, cell
            row.clear()

    def _drawn(self, part: str, sheet: Sheet) -> Iterator[Part]:
        if "omments" in part:
            yield Gap(UNREAD_COMMENTS, sheet.location)
        elif part.endswith(".vml"):
            _tick_boxes(self._archive.content(part), sheet)
        elif "drawings/" in part:
            drawing, links = self._archive.xml(part), self._archive.links(part)
            for each in drawing.iter("{*}sp", "{*}blip", "{*}chart"):
                if tag(each) == "chart":
                    yield Gap(UNREAD_OBJECTS, sheet.location)
                elif (link := links.get(attribute(each, "embed"), "")) in self._archive:
                    yield Picture(self._archive.content(link), sheet.location)
                elif attribute(each.find("*/{*}cNvPr"), "hidden") not in TRUE:
                    yield Paragraph(text_of(each), sheet.location)


def _tick_boxes(markup: bytes, sheet: Sheet) -> None:
    """Put each check box and option button in the cell that it lies on."""
    root = etree.fromstring(
        markup or b"<xml/>", etree.XMLParser(recover=True, resolve_entities=False)
    )
    for control in () if root is None else root.iter("{*}ClientData"):
        anchor = [number(each, 0, 2**20) for each in control.findtext("{*}Anchor", "").split(",")]
        if control.get("ObjectType") in ("Checkbox", "Radio") and len(anchor) == 8:
            y, x = (anchor[2] + anchor[6]) // 2, min(anchor[0], LAST_COLUMN)
            caption = control.getparent().find("{*}textbox")
            words = [] if caption is None else "".join(caption.itertext()).split()
            beside = [cell for row in sheet.grid[y : y + 1] for cell in row[x : x + 1] if cell]
            state = box(control.findtext("{*}Checked", "0").strip() == "1")
            sheet.put(y, x, " ".join([*beside, state, *words]))


def _styles(root: Element) -> Iterator[tuple[str, Style]]:
    codes = BUILT_IN | {
        each.get("numFmtId", ""): each.get("formatCode", "")
        for each in root.iterfind("{*}numFmts/{*}numFmt")
    }
    looks = dict(enumerate(map(_look, root.iterfind("{*}fonts/{*}font"))))
    for index, each in enumerate(root.iterfind("{*}cellXfs/{*}xf")):
        code = codes.get(each.get("numFmtId", ""), "")
        look = looks.get(number(each.get("fontId"), 0), PLAIN)._replace(hidden=hides(code))
        if (style := Style(read_code(code), look)) != UNSTYLED:
            yield str(index), style


def _look(font: Element) -> Look:
    found = {tag(each): each.get("val", "1") for each in font}
    name = found.get("name") or found.get("rFont", "")
    return Look(
        struck=found.get("strike") in TRUE,
        shift={"superscript": 1, "subscript": -1}.get(found.get("vertAlign", ""), 0),
        font=name if is_symbol_font(name) else "",
    )


def _runs(text: Element, of_cell: Look) -> Iterator[tuple[str, Look]]:
    yield text.findtext("{*}t", ""), of_cell
    for run in text.iterfind("{*}r"):
        font = run.find("{*}rPr")
        yield (
            run.findtext("{*}t", "").replace("_x000D_", ""),
            of_cell if font is None else _look(font),
        )


@cache
def _column(letters: str) -> int:
    return sum((ord(it) - ord("@")) * 26**power for power, it in enumerate(letters[::-1])) - 1
