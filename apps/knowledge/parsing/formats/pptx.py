from collections.abc import Iterable, Iterator
from io import BytesIO
from typing import Any

from pptx import Presentation
from pptx.opc.constants import RELATIONSHIP_TYPE
from pptx.oxml import parse_xml
from pptx.shapes.group import GroupShape
from pptx.slide import Slide

from ..blocks import Block, Paragraph, label
from ..failures import ParseError, Reason
from ..results import Location
from ..tables import read_grid


def read(data: bytes) -> list[Block]:
    slides = list(Presentation(BytesIO(data)).slides)
    blocks = [block for number, slide in enumerate(slides, 1) for block in _slide(slide, number)]
    if not any(block.text.strip() for block in blocks) and any(map(_has_picture, slides)):
        raise ParseError(Reason.NO_TEXT)
    return blocks


def _has_picture(slide: Slide) -> bool:
    return any(link.reltype == RELATIONSHIP_TYPE.IMAGE for link in slide.part.rels.values())


def _slide(slide: Slide, number: int) -> Iterator[Block]:
    title = slide.shapes.title
    heading = title.text if title is not None and title.has_text_frame else ""
    location = Location(slide=number, heading=label(heading))
    yield Paragraph(heading, location, is_heading=True)
    yield from _shapes((shape for shape in slide.shapes if shape != title), location)
    for link in slide.part.rels.values():
        if link.reltype == RELATIONSHIP_TYPE.DIAGRAM_DATA:  # SmartArt
            texts = parse_xml(link.target_part.blob).iterfind(".//{*}r/{*}t")
            yield Paragraph("\n".join(text.text or "" for text in texts), location)
    if slide.has_notes_slide and (notes := slide.notes_slide.notes_text_frame) is not None:
        yield Paragraph(notes.text, location)


def _shapes(shapes: Iterable[Any], location: Location) -> Iterator[Block]:
    for shape in sorted(shapes, key=lambda shape: (shape.top or 0, shape.left or 0)):
        if isinstance(shape, GroupShape):
            yield from _shapes(shape.shapes, location)
        elif shape.has_text_frame:
            yield Paragraph(shape.text_frame.text, location)
        elif getattr(shape, "has_table", False):
            grid = ([cell.text for cell in row.cells] for row in shape.table.rows)
            yield from read_grid(grid, location)
        elif getattr(shape, "has_chart", False):
            yield from _chart(shape.chart, location)


def _chart(chart: Any, location: Location) -> Iterator[Block]:
    if chart.has_title and chart.chart_title.has_text_frame:
        yield Paragraph(chart.chart_title.text_frame.text, location, is_heading=True)
    try:
        grids = [_plot(plot) for plot in chart.plots]
    except (ValueError, NotImplementedError):  # A kind of chart that python-pptx cannot read.
        return
    for grid in grids:
        yield from read_grid(grid, location)


def _plot(plot: Any) -> list[list[str]]:
    columns = [
        [series.name, *("" if value is None else f"{value:.15g}" for value in series.values)]
        for series in plot.series
    ]
    return [list(row) for row in zip(["", *plot.categories], *columns, strict=False)]
