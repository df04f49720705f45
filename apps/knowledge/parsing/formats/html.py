import re
from collections.abc import Iterator

from lxml import etree, html

from ..blocks import Block, Outline, Paragraph
from ..tables import read_grid

HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
BLOCKS = {
    *HEADINGS,
    *("address", "article", "aside", "blockquote", "body", "caption", "dd", "details", "div"),
    *("dl", "dt", "fieldset", "figcaption", "figure", "footer", "form", "header", "hr", "li"),
    *("main", "ol", "option", "p", "pre", "section", "summary", "table", "td", "th", "title"),
    *("tr", "ul"),
}
UNREAD = etree.XPath(
    "//script | //style | //template | //noscript | //svg | //iframe | //nav"
    " | //body//*[@aria-hidden='true'][self::a or self::i]"
)
SPACES = re.compile(r"\s+")
MAX_SPAN = 100


def read(text: str) -> Iterator[Block]:
    parser = html.HTMLParser(
        encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True
    )
    root = etree.fromstring(text.encode(errors="replace"), parser)
    if root is None:
        return
    for element in UNREAD(root):
        element.drop_tree()
    yield from _walk(root)


def _walk(root: html.HtmlElement) -> Iterator[Block]:
    outline = Outline()
    inline: list[str] = []
    walker = etree.iterwalk(root, events=("start", "end"))
    for event, element in walker:
        if element.tag in BLOCKS and inline:
            lines = "".join(inline).split("\n")
            yield Paragraph("\n".join(" ".join(line.split()) for line in lines), outline.location)
            inline = []
        if event == "end":
            inline.append(SPACES.sub(" ", element.tail or ""))
        elif (whole := _read_whole(element, outline)) is not None:
            yield from whole
            walker.skip_subtree()
        elif element.tag == "br":
            inline.append("\n")
        elif element.tag == "img":
            inline.append(f" {element.get('alt', '')} ")
        else:
            inline.append(SPACES.sub(" ", element.text or ""))
    yield Paragraph("".join(inline), outline.location)


def _read_whole(element: html.HtmlElement, outline: Outline) -> list[Block] | None:
    """The blocks of an element that is read in one piece; None for any other."""
    if element.tag in HEADINGS:
        return [outline.enter(int(element.tag[1]), _text(element))]
    if element.tag == "title":
        return [Paragraph(" ".join(_text(element).split()), outline.location, is_heading=True)]
    if element.tag == "pre":
        return [Paragraph(_text(element), outline.location)]
    if element.tag == "table" and _holds_data(element):
        caption = " ".join(_text(caption) for caption in element.iter("caption"))
        title = Paragraph(caption, outline.location, is_heading=True)
        return [title, *read_grid(_grid(element), outline.location)]
    return None


def _holds_data(table: html.HtmlElement) -> bool:
    """A table with headings or other tables inside, or with no cells, only lays out the page."""
    has_cells = next(table.iterfind(".//tr/*"), None) is not None
    return has_cells and next(table.iterdescendants("table", *HEADINGS), None) is None


def _grid(table: html.HtmlElement) -> Iterator[list[str]]:
    """A cell that spans rows is repeated in each, so that every row stands on its own."""
    spanning: dict[int, tuple[str, int]] = {}  # column: text, and the last row it covers
    for number, row in enumerate(table.iter("tr")):
        cells = {column: text for column, (text, last) in spanning.items() if last >= number}
        column = 0
        for cell in row.iter("td", "th"):
            while column in cells:
                column += 1
            cells[column] = _text(cell)
            if (height := _span(cell, "rowspan")) > 1:
                spanning[column] = cells[column], number + height - 1
            column += _span(cell, "colspan")
        yield [cells.get(index, "") for index in range(max(cells, default=-1) + 1)]


def _span(cell: html.HtmlElement, attribute: str) -> int:
    value = cell.get(attribute, "").strip()[:4]
    return min(max(int(value), 1), MAX_SPAN) if value.isdecimal() else 1


def _text(element: html.HtmlElement) -> str:
    for inner in element.iterdescendants("br", *BLOCKS):
        inner.text = f"\n{inner.text or ''}"
        if inner.tag != "br":
            inner.tail = f"\n{inner.tail or ''}"
    return str(element.text_content())
