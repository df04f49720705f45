import re
from base64 import b64decode
from collections.abc import Callable, Iterator

from lxml import etree, html

from ... import equations
from ...archives import Element, number
from ...blocks import UNREAD_PICTURES, Block, Gap, Outline, Paragraph, Part, Picture
from ...lettering import PLAIN, Look, Run, box, shown
from ...lists import numeral
from ...tables import AS_ABOVE, AS_LEFT, read_grid
from .styles import Style, Styles, look_of

HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
BLOCKS = {
    *HEADINGS,
    *("address", "article", "aside", "blockquote", "body", "caption", "dd", "details", "div"),
    *("dl", "dt", "fieldset", "figcaption", "figure", "footer", "form", "header", "hr", "li"),
    *("main", "ol", "p", "pre", "section", "summary", "table", "td", "th", "title", "tr", "ul"),
}
UNREAD = {"script", "style", "template", "noscript", "svg", "iframe", "nav", "datalist", "rt", "rp"}
UNREAD_INPUTS = {"hidden", "password", "submit", "reset", "button", "image", "file"}
NUMERALS = {
    "lower-alpha": "a",
    "lower-latin": "a",
    "upper-alpha": "A",
    "upper-latin": "A",
    "lower-roman": "i",
    "upper-roman": "I",
    "decimal": "1",
    "decimal-leading-zero": "01",
    **dict.fromkeys(["none", "disc", "circle", "square"], ""),
}
SPACES = re.compile(r"\s+")
# XHTML closes an empty element in its opening tag, which HTML would take as left open.
SELF_CLOSED = re.compile(r"<(title|script|style|textarea|iframe)\b([^<>]*)/>", re.IGNORECASE)
MAX_SPAN = 100
NOTABLE_CHARACTERS = 500


def read(
    text: str, fetch: Callable[[str], bytes] = lambda address: b"", outline: Outline | None = None
) -> Iterator[Part]:
    """`fetch` gives the pictures and style sheets that came with the page."""
    parser = html.HTMLParser(
        encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True
    )
    root = etree.fromstring(SELF_CLOSED.sub(r"<\1\2></\1>", text).encode(errors="replace"), parser)
    if root is not None:
        yield from _Page(root, fetch, outline or Outline()).walk(root, PLAIN)


def text_of(markup: str) -> str:
    return "\n".join(part.text for part in read(markup) if isinstance(part, Block) and part.text)


class _Page:
    def __init__(self, root: Element, fetch: Callable[[str], bytes], outline: Outline) -> None:
        self.fetch, self.outline = fetch, outline
        links = root.xpath("//link[@rel='stylesheet']/@href")
        self.styles = Styles(root, [fetch(link).decode(errors="replace") for link in links])
        self.counts: dict[Element, int] = {}  # of each list, the number of its last item
        self.marker = ""  # of the list item whose text comes next
        self.following: list[Part] = []

    def walk(self, root: Element, outer: Look, *, as_text: bool = False) -> Iterator[Part]:
        """With `as_text`, headings and tables inside are only paragraphs."""
        runs: list[Run] = []
        looks = [outer]
        walker = etree.iterwalk(root, events=("start", "end"))
        for event, element in walker:
            if element.tag in BLOCKS and runs:
                yield self._paragraph(runs)
                runs = []
            if event == "end":
                looks.pop()
                self.marker = "" if element.tag == "li" else self.marker
                runs += (
                    [] if element is root else [_run(element.tail, looks[-1], element.getparent())]
                )
                continue
            style = self.styles.of(element)
            looks.append(look := look_of(element, style, looks[-1]))
            if self._is_unseen(element, style):
                walker.skip_subtree()
            elif not as_text and (whole := self._read_whole(element, look)) is not None:
                yield from whole
                walker.skip_subtree()
            elif (text := self._stand_in(element)) is not None:
                runs.append((text, look._replace(font="")))
                walker.skip_subtree()
            else:
                if element.tag == "li":
                    self.marker = self._marker(element, style)
                runs.append(_run(element.text, look, element))
            if self.following and not as_text:
                yield from self.following
                self.following = []
        yield self._paragraph(runs)

    def _paragraph(self, runs: list[Run]) -> Paragraph:
        lines = shown(runs).split("\n")
        text = "\n".join(" ".join(filter(None, line.split(" "))) for line in lines)
        text = text.replace("\0", " ")
        if text.strip():
            text, self.marker = self.marker + text, ""
        return Paragraph(text, self.outline.location)

    def _is_unseen(self, element: Element, style: Style) -> bool:
        is_icon = element.tag in ("a", "i") and element.get("aria-hidden") == "true"
        if element.tag in UNREAD or is_icon:
            return True
        is_hidden = self.styles.is_hidden(element, style)
        if is_hidden and len(element.text_content()) > NOTABLE_CHARACTERS:
            self.following.append(Gap("Hidden text was left out", self.outline.location))
        return is_hidden

    def _read_whole(self, element: Element, look: Look) -> list[Block] | None:
        """The blocks of an element that is read in one piece; None for any other."""
        if element.tag in HEADINGS:
            return [self.outline.enter(int(element.tag[1]), self._text(element, look))]
        if element.tag == "title":
            return [Paragraph(self._text(element, look), self.outline.location, is_heading=True)]
        if element.tag == "table" and _holds_data(element):
            caption = " ".join(self._text(caption, look) for caption in element.iter("caption"))
            title = Paragraph(caption, self.outline.location, is_heading=True)
            return [title, *read_grid(self._grid(element, look), self.outline.location)]
        return None

    def _stand_in(self, element: Element) -> str | None:
        """The words for an element that shows something other than its own text."""
        kind = element.get("type", "").lower()
        if element.tag == "br":
            return "\n"
        if element.tag == "math":
            return equations.linear(element)
        if element.tag == "img":
            self._add_picture(element)
            return f" {element.get('alt', '')} "
        if element.tag == "select":
            options = element.findall(".//option")
            chosen = [each for each in options if each.get("selected") is not None] or options[:1]
            return f" {', '.join(each.text_content().strip() for each in chosen)} "
        if element.tag == "input" and kind in ("checkbox", "radio"):
            return f" {box(element.get('checked') is not None)} "
        if element.tag == "input":
            return "" if kind in UNREAD_INPUTS else f" {element.get('value', '')} "
        return None

    def _add_picture(self, element: Element) -> None:
        address = element.get("src", "")
        if inline := re.match(r"data:image/[\w+]+;base64,", address):
            try:
                data = b64decode(address[inline.end() :])
            except ValueError:
                self.following.append(Gap(UNREAD_PICTURES, self.outline.location))
                return
        else:
            data = self.fetch(address)
        if data:
            self.following.append(Picture(data, self.outline.location))

    def _marker(self, item: Element, style: Style) -> str:
        parent = next(item.iterancestors("ol", "ul"), None)
        if parent is None:
            return ""
        step = 1 if parent.get("reversed") is None else -1
        if parent not in self.counts:
            first = number(parent.get("start"), 1 if step > 0 else len(parent.findall("li")))
            self.counts[parent] = first - step
        self.counts[parent] = number(item.get("value"), self.counts[parent] + step)
        kind = item.get("type") or parent.get("type", "1") if parent.tag == "ol" else ""
        for each in self.styles.of(parent), style:
            for name in f"{each.get('list-style', '')} {each.get('list-style-type', '')}".split():
                kind = NUMERALS.get(name, kind)
        return f"{numeral(self.counts[parent], kind)}. " if kind else ""

    def _grid(self, table: Element, look: Look) -> Iterator[list[str]]:
        spanning: dict[int, int] = {}  # for each column, the last row that a cell above covers
        for y, (row, row_look) in enumerate(self._seen(table, look, "tr")):
            cells: dict[int, str] = {x: AS_ABOVE for x, last in spanning.items() if last >= y}
            x = 0
            for cell, cell_look in self._seen(row, row_look, "td", "th"):
                while x in cells:
                    x += 1
                for step in range(max(number(cell.get("colspan"), 1, MAX_SPAN), 1)):
                    cells[x] = AS_LEFT if step else self._text(cell, cell_look)
                    spanning[x] = y + number(cell.get("rowspan"), 1, MAX_SPAN) - 1
                    x += 1
            yield [cells.get(index, "") for index in range(max(cells, default=-1) + 1)]

    def _seen(self, parent: Element, outer: Look, *tags: str) -> Iterator[tuple[Element, Look]]:
        for child in parent.iterchildren("*"):
            if not self._is_unseen(child, style := self.styles.of(child)):
                look = look_of(child, style, outer)
                yield from [(child, look)] if child.tag in tags else self._seen(child, look, *tags)

    def _text(self, element: Element, look: Look) -> str:
        parts = self.walk(element, look, as_text=True)
        return "\n".join(part.text for part in parts if isinstance(part, Block) and part.text)


def _run(text: str | None, look: Look, parent: Element) -> Run:
    """Spaces that are to be kept travel as NUL, which no parsed page holds."""
    if text and next(parent.iterancestors("pre"), parent).tag in ("pre", "textarea"):
        return text.replace(" ", "\0"), look._replace(font="")
    return SPACES.sub(" ", text or ""), look


def _holds_data(table: Element) -> bool:
    """A table with headings or other tables inside, or with no cells, only lays out the page."""
    has_cells = next(table.iterfind(".//tr/*"), None) is not None
    return has_cells and next(table.iterdescendants("table", *HEADINGS), None) is None
