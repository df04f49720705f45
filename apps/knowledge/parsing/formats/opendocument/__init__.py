"""OpenDocument texts, spreadsheets and presentations, which share one markup."""

import re
from collections.abc import Iterator

from ... import equations
from ...archives import Archive, Element, attribute, number, resolve, tag
from ...blocks import (
    UNREAD_COMMENTS,
    UNREAD_OBJECTS,
    Block,
    Gap,
    Outline,
    Paragraph,
    Part,
    Picture,
    label,
)
from ...failures import ParseError, Reason
from ...lettering import PLAIN, Look, Run, box, shifted, shown
from ...lists import Counters, marked
from ...results import Location
from ...sheets import HIDDEN_SHEETS, Sheet
from ...tables import read_grid
from .cells import Cells
from .styles import Styles, marker, start_of

# Deleted text, definitions, descriptions of pictures, and pronunciation guides.
UNREAD = {"tracked-changes", "forms", "number", "desc", "title", "ruby-text", "binary-data"}
ANCHORED = {"frame", "custom-shape", "g", "rect", "ellipse", "annotation"}
CHARACTERS = {"tab": "\t", "line-break": "\n", "s": " "}
SPACES = re.compile(r"[ \t\r\n]+")


def read(data: bytes) -> Iterator[Part]:
    with Archive(data) as archive:
        if archive.xml("META-INF/manifest.xml").find(".//{*}encryption-data") is not None:
            raise ParseError(Reason.PASSWORD_PROTECTED)
        yield from _Document(archive).parts()


class _Document:
    def __init__(self, archive: Archive) -> None:
        self.archive = archive
        self.content, self.shared = archive.xml("content.xml"), archive.xml("styles.xml")
        self.styles = Styles(self.shared, self.content)
        controls = self.content.iterfind(".//{*}form//*")
        self.controls = {attribute(each, "id"): each for each in controls}
        self.outline, self.location = Outline(), Location()
        self.chapters = Counters()
        self.lists: dict[str, Counters] = {}  # by id and by style, for lists that count on
        self.marker = ""  # of the list item whose first paragraph comes next
        self.following: list[Part] = []  # notes and frames, which come after their paragraph
        self.cells = Cells(self._cell_text)

    def parts(self) -> Iterator[Part]:
        body = self.content.find("{*}body/*")
        if body is None:
            raise ParseError(Reason.DAMAGED)
        if tag(body) == "spreadsheet":
            for table in body.iterfind("{*}table"):
                yield from self._sheet(table)
        elif tag(body) == "presentation":
            for count, page in enumerate(body.iterfind("{*}page"), 1):
                yield from self._slide(page, count)
        else:
            yield from self._read(body)
            self.styles = Styles(self.shared)
            for heading in "Header", "Footer":
                margins = (it for it in self.shared.iter() if tag(it).startswith(heading.lower()))
                for text in dict.fromkeys(self._text(it, keep=False) for it in margins):
                    yield Paragraph(text, Location(heading=heading))

    def _sheet(self, table: Element) -> Iterator[Part]:
        if self._style(table, "table").get("display") == "false":
            yield HIDDEN_SHEETS
            return
        sheet = Sheet(attribute(table, "name"))
        self.location, self.following = sheet.location, []
        self.cells.fill(sheet, table)
        yield from sheet.parts()
        yield from self.following
        for shapes in table.iterfind("{*}shapes"):
            yield from self._read(shapes)

    def _slide(self, page: Element, count: int) -> Iterator[Part]:
        self.location = Location(slide=count)
        if self._style(page, "drawing-page").get("visibility") == "hidden":
            yield Gap("Hidden slides were left out", self.location)
            return
        titles = [frame for frame in page if attribute(frame, "class") == "title"]
        title = " ".join(map(self._text, titles))
        self.location = Location(slide=count, heading=label(title))
        yield Paragraph(title, self.location, is_heading=True)
        for frame in titles:
            page.remove(frame)
        yield from self._read(page)

    def _read(self, container: Element, look: Look = PLAIN) -> Iterator[Part]:
        for element in container.iterchildren("{*}*"):
            earlier, self.following = self.following, []
            parts = [*self._element(element, look), *self.following]
            self.following = earlier
            yield from parts

    def _element(self, element: Element, look: Look) -> Iterator[Part]:
        name = tag(element)
        if name in UNREAD or name.endswith("-source") or attribute(element, "display") == "none":
            return
        if name in ("p", "h"):
            yield self._paragraph(element, look)
        elif name == "list":
            yield from self._list(element, look)
        elif name == "table":
            self.cells.fill(sheet := Sheet(""), element)
            yield from read_grid(sheet.grid, self.location)
        elif name == "control":
            yield Paragraph(self._control(element), self.location)
        elif name == "annotation":
            yield Gap(UNREAD_COMMENTS, self.location)
        elif name in ("image", "object", "object-ole"):
            yield from self._embedded(element)
        else:
            yield from self._read(element, look)

    def _embedded(self, element: Element) -> Iterator[Part]:
        part = resolve("", attribute(element, "href"))
        if tag(element) == "image":
            # After a table or an object, a picture is only its preview.
            if element.getprevious() is None and part in self.archive:
                yield Picture(self.archive.content(part), self.location)
        elif tag(inner := self.archive.xml(f"{part}/content.xml")) == "math":
            yield Paragraph(equations.linear(inner), self.location)
        else:
            yield Gap(UNREAD_OBJECTS, self.location)

    def _paragraph(self, element: Element, look: Look) -> Paragraph:
        sign, self.marker = self.marker, ""
        look = self.styles.look("paragraph", attribute(element, "style-name"), look)
        text = shown(self._runs(element, look))
        is_heading = tag(element) == "h" and not (self.location.slide or self.location.sheet)
        if not is_heading:
            return Paragraph(marked(sign, text), self.location)
        depth = max(number(attribute(element, "outline-level"), 1, 10) - 1, 0)
        if not sign and attribute(element, "is-list-header") != "true":
            self.chapters.advance(depth, lambda at: start_of(self.styles.outline, at))
            sign = marker(self.styles.outline, depth, self.chapters.counts)
        heading = self.outline.enter(depth + 1, marked(sign, text))
        self.location = heading.location
        return heading

    def _runs(self, parent: Element, look: Look) -> Iterator[Run]:
        yield SPACES.sub(" ", parent.text or ""), look
        for element in parent:
            name = tag(element)
            if name in CHARACTERS:
                yield CHARACTERS[name], look._replace(font="")
            elif name == "note" and not (look.hidden or look.struck):
                mark = shifted(element.findtext("{*}note-citation", ""), 1)
                text = "\n".join(map(self._text, element.iterfind("{*}note-body")))
                self.following.append(Paragraph(marked(mark, text), self.location))
                yield mark, PLAIN
            elif name == "control":
                yield f" {self._control(element)} ", look._replace(font="")
            elif name == "fieldmark" and "CHECKBOX" in attribute(element, "type"):
                states = {attribute(each, "name"): attribute(each, "value") for each in element}
                yield box(states.get("Checkbox_Checked") == "true"), look._replace(font="")
            elif name == "content-control" and attribute(element, "checkbox") == "true":
                yield box(attribute(element, "checked") == "true"), look._replace(font="")
            elif name in ANCHORED:
                self.following += [] if look.hidden else list(self._element(element, PLAIN))
            elif name not in UNREAD and not _is_hidden_field(element):
                inner = self.styles.look("text", attribute(element, "style-name"), look)
                yield from self._runs(element, inner)
            yield SPACES.sub(" ", element.tail or ""), look

    def _list(
        self, element: Element, look: Look, outer: tuple[str, Counters, int] | None = None
    ) -> Iterator[Part]:
        name = attribute(element, "style-name")
        if outer:
            name, counters, depth = name or outer[0], outer[1], outer[2] + 1
        else:
            for first in element.findall("*/{*}p")[:1]:
                name = name or self._style(first, "paragraph").get("list-style-name", "")
            goes_on = attribute(element, "continue-numbering") == "true"
            earlier = attribute(element, "continue-list") or (name if goes_on else "")
            counters, depth = (self.lists.get(earlier) if earlier else None) or Counters(), 0
            self.lists[name] = self.lists[attribute(element, "id")] = counters
        style = self.styles.of_list(name)
        for item in element:
            if tag(item) == "list-item" and len(item) and tag(item[0]) != "list":
                counters.advance(depth, lambda at: start_of(style, at))
                count = counters.counts[depth]
                counters.counts[depth] = number(attribute(item, "start-value"), count)
                self.marker = marker(style, depth, counters.counts)
            for child in item:
                if tag(child) == "list":
                    yield from self._list(child, look, (name, counters, depth))
                else:
                    yield from self._element(child, look)

    def _control(self, element: Element) -> str:
        control = self.controls.get(attribute(element, "control"))
        if control is None or tag(control) in ("password", "hidden", "button"):
            return ""
        if tag(control) in ("checkbox", "radio"):
            state = attribute(control, "current-state") or attribute(control, "current-selected")
            return f"{box(state in ('checked', 'true'))} {attribute(control, 'label')}".strip()
        chosen = (each for each in control if attribute(each, "current-selected") == "true")
        labels = ", ".join(attribute(each, "label") for each in [control, *chosen]).strip(", ")
        return attribute(control, "current-value") or labels or attribute(control, "value")

    def _cell_text(self, cell: Element, style: str) -> str:
        return self._text(cell, self.styles.look("table-cell", style, PLAIN))

    def _text(self, container: Element, look: Look = PLAIN, *, keep: bool = True) -> str:
        """All its text as one. With `keep`, its pictures and gaps follow the current block."""
        parts = list(self._read(container, look))
        self.following += [part for part in parts if keep and not isinstance(part, Block)]
        return "\n".join(part.text for part in parts if isinstance(part, Block) and part.text)

    def _style(self, element: Element, family: str) -> dict[str, str]:
        return self.styles.properties(family, attribute(element, "style-name"))


def _is_hidden_field(element: Element) -> bool:
    is_hidden = attribute(element, "is-hidden", "true" if tag(element) == "hidden-text" else "")
    return is_hidden == "true" or attribute(element, "display") == "none"
