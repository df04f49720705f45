from collections.abc import Iterable, Iterator
from io import BytesIO
from typing import Any

from pptx import Presentation
from pptx.opc.constants import RELATIONSHIP_TYPE
from pptx.oxml import parse_xml
from pptx.shapes.group import GroupShape
from pptx.slide import Slide

from ..archives import attribute
from ..blocks import UNREAD_COMMENTS, UNREAD_OBJECTS, Gap, Paragraph, Part, Picture, label
from ..drawing_text import text_of
from ..results import Location
from ..tables import AS_ABOVE, AS_LEFT, read_grid

TRUE = ("1", "true")


def read(data: bytes) -> Iterator[Part]:
    presentation = Presentation(BytesIO(data))
    size = presentation.slide_width, presentation.slide_height
    for number, slide in enumerate(presentation.slides, 1):
        if slide.element.get("show") in ("0", "false"):
            yield Gap("Hidden slides were left out", Location(slide=number))
        else:
            yield from _slide(slide, number, size)


def _slide(slide: Slide, number: int, size: tuple[Any, Any]) -> Iterator[Part]:
    # A shape that holds an equation comes wrapped, and python-pptx would pass over it.
    for choice in slide.element.findall(".//{*}AlternateContent/{*}Choice/{*}sp"):
        choice.getparent().getparent().addprevious(choice)
    title = slide.shapes.title
    heading = _text(title) if title is not None and title.has_text_frame else ""
    location = Location(slide=number, heading=label(heading))
    yield Paragraph(heading, location, is_heading=True)
    shapes = (shape for shape in slide.shapes if shape != title and _is_on_slide(shape, *size))
    yield from _shapes(shapes, location)
    for link in slide.part.rels.values():
        if link.reltype == RELATIONSHIP_TYPE.DIAGRAM_DATA:  # SmartArt
            bodies = parse_xml(link.target_part.blob).iterfind(".//{*}pt/{*}t")
            yield Paragraph("\n".join(filter(None, map(text_of, bodies))), location)
        elif link.reltype.endswith("/comments"):
            yield Gap(UNREAD_COMMENTS, location)
    if slide.has_notes_slide and (notes := slide.notes_slide.notes_placeholder) is not None:
        yield Paragraph(_text(notes), location)


def _is_on_slide(shape: Any, width: int | None, height: int | None) -> bool:
    if None in (width, height, shape.left, shape.top, shape.width, shape.height):
        return True
    return bool(-shape.width <= shape.left <= width and -shape.height <= shape.top <= height)


def _shapes(shapes: Iterable[Any], location: Location) -> Iterator[Part]:
    for shape in sorted(shapes, key=lambda shape: (shape.top or 0, shape.left or 0)):
        if _is_hidden(shape):
            continue
        if isinstance(shape, GroupShape):
            yield from _shapes(shape.shapes, location)
        elif shape.has_text_frame:
            yield Paragraph(_text(shape), location)
        elif getattr(shape, "has_table", False):
            rows = shape.element.iterfind(".//{*}tr")
            yield from read_grid((map(_cell, row.iterfind("{*}tc")) for row in rows), location)
        elif getattr(shape, "has_chart", False):
            yield from _chart(shape.chart, location)
        elif shape.element.find(".//{*}oleObj") is not None:
            yield Gap(UNREAD_OBJECTS, location)
        elif (link := attribute(shape.element.find(".//{*}blip"), "embed")) in shape.part.rels:
            yield Picture(shape.part.related_part(link).blob, location)


def _is_hidden(shape: Any) -> bool:
    return attribute(shape.element.find("*/{*}cNvPr"), "hidden") in TRUE


def _text(shape: Any) -> str:
    """A placeholder takes its list numbers from the slide's layout."""
    body = shape.element.find("{*}txBody")
    if body is None or _is_hidden(shape):
        return ""
    base = getattr(shape, "_base_placeholder", None)
    return text_of(body, None if base is None else base.element.find("{*}txBody"))


def _cell(cell: Any) -> str:
    if cell.get("hMerge") in TRUE:
        return AS_LEFT
    return AS_ABOVE if cell.get("vMerge") in TRUE else text_of(cell)


def _chart(chart: Any, location: Location) -> Iterator[Part]:
    if chart.has_title and chart.chart_title.has_text_frame:
        yield Paragraph(chart.chart_title.text_frame.text, location, is_heading=True)
    try:
        grids = [_plot(plot) for plot in chart.plots]
    except (ValueError, NotImplementedError):  # A kind of chart that python-pptx cannot read.
        yield Gap(UNREAD_OBJECTS, location)
        return
    for grid in grids:
        yield from read_grid(grid, location)


def _plot(plot: Any) -> list[list[str]]:
    columns = [
        [series.name, *("" if value is None else f"{value:.15g}" for value in series.values)]
        for series in plot.series
    ]
    return [list(row) for row in zip(["", *plot.categories], *columns, strict=False)]
