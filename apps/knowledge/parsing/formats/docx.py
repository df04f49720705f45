"""Word files, read from their XML: python-docx skips footnotes, text boxes and tracked text."""

import re
from collections.abc import Iterator
from io import BytesIO
from typing import TypeAlias
from zipfile import ZipFile

from lxml import etree

from ..blocks import Block, Outline, Paragraph
from ..failures import ParseError, Reason
from ..results import Location
from ..tables import read_grid

Element: TypeAlias = etree._Element

BODY = re.compile(r"word/document\d*\.xml")
MARGINS = {
    "Header": re.compile(r"word/header\d*\.xml"),
    "Footer": re.compile(r"word/footer\d*\.xml"),
}
NOTES = {"footnote": "word/footnotes.xml", "endnote": "word/endnotes.xml"}
# Deleted or moved-away text, the second copy of a text box, and pronunciation guides.
UNREAD = ("{*}del", "{*}moveFrom", "{*}Fallback", "{*}rt", "{*}pPrChange", "{*}tabs")
CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
HEADING_STYLE = re.compile(r"heading ([1-9])", re.IGNORECASE)
MAX_SPAN = 63


def read(data: bytes) -> list[Block]:
    with ZipFile(BytesIO(data)) as archive:
        blocks = list(_Document(archive).blocks())
        has_pictures = any(name.startswith("word/media/") for name in archive.namelist())
    if has_pictures and not any(block.text.strip() for block in blocks):
        raise ParseError(Reason.NO_TEXT)
    return blocks


class _Document:
    def __init__(self, archive: ZipFile) -> None:
        self.archive = archive
        self.outline = Outline()
        self.heading_levels = {
            _attribute(style, "styleId"): _heading_level(style)
            for style in self._part("word/styles.xml").iterfind("{*}style")
        }
        self.notes = {
            (kind, _attribute(note, "id")): _all_text(note)
            for kind, name in NOTES.items()
            for note in self._part(name)
        }

    def blocks(self) -> Iterator[Block]:
        bodies = self._parts(BODY)
        if not bodies:
            raise ParseError(Reason.DAMAGED)
        yield from self._read(bodies[0])
        for text in self.notes.values():
            yield Paragraph(text, Location(heading="Notes"))
        for name, pattern in MARGINS.items():
            for text in dict.fromkeys(map(_all_text, self._parts(pattern))):
                yield Paragraph(text, Location(heading=name))

    def _parts(self, pattern: re.Pattern[str]) -> list[Element]:
        names = sorted(filter(pattern.fullmatch, self.archive.namelist()))
        return [self._part(name) for name in names]

    def _part(self, name: str) -> Element:
        if name not in self.archive.namelist():
            return etree.Element("missing")
        parser = etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True)
        try:
            with self.archive.open(name) as part:
                root = etree.parse(part, parser).getroot()
        except etree.XMLSyntaxError as error:
            if error.code == etree.ErrorTypes.ERR_NO_MEMORY:
                raise MemoryError from None
            raise
        etree.strip_elements(root, *UNREAD)
        return root

    def _read(self, container: Element) -> Iterator[Block]:
        for element in container.iterchildren("{*}*"):
            if _name(element) == "p":
                yield from self._paragraph(element)
            elif _name(element) == "tbl":
                yield from read_grid(_grid(element), self.outline.location)
                yield from self._notes_cited_in(element)
            else:
                yield from self._read(element)

    def _paragraph(self, paragraph: Element) -> Iterator[Block]:
        text = _own_text(paragraph)
        style = _attribute(paragraph.find("{*}pPr/{*}pStyle"), "val")
        level = _heading_level(paragraph) or self.heading_levels.get(style)
        if level:
            yield self.outline.enter(level, text)
        else:
            yield Paragraph(text, self.outline.location)
        for box in _outermost(paragraph, "txbxContent"):
            yield from self._read(box)
        yield from self._notes_cited_in(paragraph)

    def _notes_cited_in(self, element: Element) -> Iterator[Block]:
        """A note follows the text that cites it, so that the two share a passage."""
        for mark in element.iter("{*}footnoteReference", "{*}endnoteReference"):
            key = _name(mark).removesuffix("Reference"), _attribute(mark, "id")
            yield Paragraph(self.notes.pop(key, ""), self.outline.location)


def _heading_level(element: Element) -> int | None:
    """Of a style or a paragraph. Style names are English in every language's Word."""
    if found := HEADING_STYLE.fullmatch(_attribute(element.find("{*}name"), "val")):
        return int(found[1])
    level = _attribute(element.find("{*}pPr/{*}outlineLvl"), "val")
    return int(level) + 1 if level in tuple("012345678") else None


def _grid(table: Element) -> Iterator[list[str]]:
    """A cell merged downwards is repeated in each row, so that every row stands on its own."""
    above: list[str] = []
    for row in _outermost(table, "tr"):
        cells = [""] * _count(row.find("{*}trPr/{*}gridBefore"), default=0)
        for cell in _outermost(row, "tc"):
            text = _all_text(cell)
            merge = cell.find("{*}tcPr/{*}vMerge")
            if merge is not None and _attribute(merge, "val") != "restart" and not text.strip():
                text = above[len(cells)] if len(cells) < len(above) else ""
            cells += [text] + [""] * (_count(cell.find("{*}tcPr/{*}gridSpan"), default=1) - 1)
        yield cells
        above = cells


def _count(element: Element | None, default: int) -> int:
    value = _attribute(element, "val")
    return min(int(value), MAX_SPAN) if value.isdecimal() else default


def _outermost(parent: Element, *names: str) -> Iterator[Element]:
    for child in parent.iterchildren("{*}*"):
        if _name(child) in names:
            yield child
        elif len(child):
            yield from _outermost(child, *names)


def _own_text(paragraph: Element) -> str:
    """Without the text boxes anchored in it."""
    return "".join(
        (element.text or "") if _name(element) == "t" else CHARACTERS.get(_name(element), "")
        for element in _outermost(paragraph, "t", "txbxContent", *CHARACTERS)
    )


def _all_text(element: Element) -> str:
    return "\n".join(filter(None, map(_own_text, element.iter("{*}p"))))


def _name(element: Element) -> str:
    return str(element.tag).rpartition("}")[2]


def _attribute(element: Element | None, name: str) -> str:
    """Whatever the namespace, which differs between Word's usual and strict formats."""
    if element is None:
        return ""
    return element.get(f"{{{etree.QName(element).namespace}}}{name}", "")
