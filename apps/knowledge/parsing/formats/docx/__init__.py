"""Word files, read from their XML: python-docx skips footnotes, text boxes and tracked text."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator

from lxml import etree

from ... import equations
from ...archives import Archive, Element, attribute, number, tag
from ...blocks import (
    UNREAD_COMMENTS,
    UNREAD_OBJECTS,
    Block,
    Gap,
    Outline,
    Paragraph,
    Part,
    Picture,
)
from ...failures import ParseError, Reason
from ...lettering import PLAIN, Look, Run, box, is_symbol_font, shifted, shown
from ...lists import marked, numeral
from ...results import Location
from ...tables import AS_ABOVE, AS_LEFT, read_grid
from .styles import Numbering, Properties, Styles, is_on, value

BODY = re.compile(r"word/document\d*\.xml")
MARGINS = {
    "Header": re.compile(r"word/header\d*\.xml"),
    "Footer": re.compile(r"word/footer\d*\.xml"),
}
NOTES = {"footnote": "word/footnotes.xml", "endnote": "word/endnotes.xml"}
# The second copy of a text box, pronunciation guides, and formatting as it was before a change.
UNREAD = ("{*}Fallback", "{*}rt", "{*}pPrChange", "{*}rPrChange", "{*}tabs")
CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
ANCHORED = ("txbxContent", "blip", "imagedata", "relIds", "chart", "OLEObject", "commentReference")
MAX_SPAN = 63


def read(data: bytes) -> Iterator[Part]:
    with Archive(data) as archive:
        yield from _Document(archive).parts()


class _Document:
    def __init__(self, archive: Archive) -> None:
        self.archive = archive
        self.outline = Outline()
        self.styles = Styles(self._part("word/styles.xml"))
        self.numbering = Numbering(self._part("word/numbering.xml"))
        self.notes = {
            (kind, attribute(note, "id")): note
            for kind, name in NOTES.items()
            for note in self._part(name)
        }
        self.notes_cited: Counter[str] = Counter()
        self.links: dict[str, str] = {}
        self.is_white = False
        # Notes, text boxes and pictures follow the paragraph or table that they stand in.
        self.following: list[Part] = []

    def parts(self) -> Iterator[Part]:
        name = min(filter(BODY.fullmatch, self.archive.namelist()), default=None)
        if name is None:
            raise ParseError(Reason.DAMAGED)
        body, self.links = self._part(name), self.archive.links(name)
        self.is_white = next(body.iter("{*}background", "{*}anchor", "{*}pict"), None) is None
        yield from self._read(body)
        self.links, self.is_white = {}, False
        for note in list(self.notes.values()):
            yield Paragraph(self._all_text(note), Location(heading="Notes"))
        for heading, pattern in MARGINS.items():
            names = sorted(filter(pattern.fullmatch, self.archive.namelist()))
            for text in dict.fromkeys(self._all_text(self._part(name)) for name in names):
                yield Paragraph(text, Location(heading=heading))

    def _part(self, name: str) -> Element:
        root = self.archive.xml(name)
        etree.strip_elements(root, *UNREAD)
        return root

    def _read(self, container: Element) -> Iterator[Part]:
        for element in _outermost(container, "p", "tbl", "altChunk"):
            earlier, self.following = self.following, []
            if tag(element) == "p":
                blocks: list[Part] = [self._paragraph(element)]
            elif tag(element) == "tbl":
                blocks = list(read_grid(self._grid(element), self.outline.location))
            else:
                blocks = [Gap(UNREAD_OBJECTS, self.outline.location)]
            blocks, self.following = blocks + self.following, earlier
            yield from blocks

    def _paragraph(self, paragraph: Element) -> Paragraph:
        properties = self.styles.of_paragraph(paragraph)
        on_white = self.is_white and tag(paragraph.getparent()) == "body"
        text = shown(self._runs(paragraph, properties, PLAIN, on_white))
        mark = paragraph.find("{*}pPr/{*}rPr")
        is_gone = mark is not None and (
            self.styles.look(mark, properties, on_white=False).hidden
            or any(tag(each) in ("del", "moveFrom") for each in mark)
        )
        if "numId" in properties and (text or not is_gone):
            text = marked(self.numbering.next_marker(properties), text)
        level = self.styles.heading_level(properties)
        if level and next(paragraph.iterancestors("{*}tc", "{*}hdr", "{*}ftr"), None) is None:
            return self.outline.enter(level, text)
        return Paragraph(text, self.outline.location)

    def _runs(
        self, parent: Element, paragraph: Properties, look: Look, on_white: bool
    ) -> Iterator[Run]:
        for element in parent.iterchildren("{*}*"):
            name = tag(element)
            if name == "r":
                inner = self.styles.look(element.find("{*}rPr"), paragraph, on_white=on_white)
                if not inner.hidden:
                    yield from self._runs(element, paragraph, inner, on_white)
            elif name == "t":
                yield element.text or "", look
            elif name in CHARACTERS:
                yield CHARACTERS[name], look._replace(font="")
            elif name == "sym":
                yield _symbol(element, look)
            elif name == "oMath":
                yield equations.linear(element), PLAIN
            elif name == "ffData":
                yield _field_value(element), look._replace(font="")
            elif name == "sdt" and (state := element.find("{*}sdtPr/{*}checkbox")) is not None:
                yield box(is_on(state.find("{*}checked"))), PLAIN
            elif name in ("footnoteReference", "endnoteReference") and not look.struck:
                yield self._cite(element), PLAIN
            elif name in ANCHORED:
                self.following += list(self._anchored(element))
            elif name not in ("del", "moveFrom", "pPr", "rPr") and not _is_hidden_drawing(element):
                yield from self._runs(element, paragraph, look, on_white)

    def _cite(self, reference: Element) -> str:
        """A note follows the text that cites it, so that the two share a passage."""
        kind, mark = tag(reference).removesuffix("Reference"), ""
        if attribute(reference, "customMarkFollows") not in ("1", "true"):
            self.notes_cited[kind] += 1
            count = self.notes_cited[kind]
            mark = shifted(numeral(count, "i" if kind == "endnote" else "1"), 1)
        if (note := self.notes.pop((kind, attribute(reference, "id")), None)) is not None:
            text = marked(mark, self._all_text(note).strip())
            self.following.append(Paragraph(text, self.outline.location))
        return mark

    def _anchored(self, element: Element) -> Iterator[Part]:
        name, location = tag(element), self.outline.location
        if name == "txbxContent":
            yield from self._read(element)
        elif name == "relIds":  # SmartArt
            diagram = self.archive.xml(self.links.get(attribute(element, "dm"), ""))
            texts = (text.text or "" for text in diagram.iterfind(".//{*}r/{*}t"))
            yield Paragraph("\n".join(texts), location)
        elif name in ("blip", "imagedata"):
            link = self.links.get(attribute(element, "embed") or attribute(element, "id"), "")
            if link in self.archive:
                yield Picture(self.archive.content(link), location)
        else:
            yield Gap(UNREAD_COMMENTS if name == "commentReference" else UNREAD_OBJECTS, location)

    def _grid(self, table: Element) -> Iterator[list[str]]:
        for row in _outermost(table, "tr"):
            cells = [""] * number(value(row, "{*}trPr/{*}gridBefore"), 0, MAX_SPAN)
            for cell in _outermost(row, "tc"):
                text = self._text(self._paragraph(each) for each in _outermost(cell, "p"))
                for name, cover in ("vMerge", AS_ABOVE), ("hMerge", AS_LEFT):
                    merge = cell.find(f"{{*}}tcPr/{{*}}{name}")
                    if merge is not None and value(merge) != "restart" and not text.strip():
                        text = cover
                span = number(value(cell, "{*}tcPr/{*}gridSpan"), 1, MAX_SPAN)
                cells += [text] + [AS_LEFT] * (span - 1)
            yield cells

    def _all_text(self, container: Element) -> str:
        return self._text(self._read(container))

    def _text(self, parts: Iterable[Part]) -> str:
        return "\n".join(part.text for part in parts if isinstance(part, Block) and part.text)


def _symbol(element: Element, look: Look) -> Run:
    font, code = attribute(element, "font"), int(attribute(element, "char", "FFFD")[:4], 16)
    is_private = 0xF000 <= code <= 0xF0FF and not is_symbol_font(font)
    return "\ufffd" if is_private else chr(code), look._replace(font=font)


def _field_value(field: Element) -> str:
    """Of a box or a menu in an older form. A text field's value is ordinary text."""
    if (state := field.find("{*}checkBox")) is not None:
        checked = state.find("{*}checked")
        return box(is_on(state.find("{*}default") if checked is None else checked))
    entries = [value(entry) for entry in field.iterfind("{*}ddList/{*}listEntry")]
    chosen = value(field, "{*}ddList/{*}result") or value(field, "{*}ddList/{*}default")
    return "".join(entries[number(chosen, 0) :][:1])


def _is_hidden_drawing(element: Element) -> bool:
    return attribute(element.find("{*}docPr"), "hidden") in ("1", "true")


def _outermost(parent: Element, *names: str) -> Iterator[Element]:
    for child in parent.iterchildren("{*}*"):
        if tag(child) in names:
            yield child
        elif len(child):
            yield from _outermost(child, *names)
