"""What a page draws besides its words: lines, pictures, and whatever may hide text."""

from collections.abc import Iterator
from ctypes import addressof, c_float, c_int, c_uint
from functools import cached_property
from itertools import pairwise
from typing import Any

import pypdfium2 as pdfium
from pypdfium2 import raw

from ...phrases import Phrase
from .ruled_tables import Rule

Box = tuple[float, float, float, float]  # left, bottom, right, top
THIN = 2.5  # points
MOST_STROKES = 20_000
MOST_SQUARES = 300
MOST_DEPTH = 8
PALE = 245
FAINTEST_CONTRAST = 16
UNPAINTED = (raw.FPDF_TEXTRENDERMODE_INVISIBLE, raw.FPDF_TEXTRENDERMODE_CLIP)


def address(pointer: Any) -> int:
    return addressof(pointer.contents) if pointer else 0


class Drawing:
    """Places are those of the page as it is shown, which may be turned."""

    def __init__(self, page: Any) -> None:
        self._page = page
        self.turn = pdfium.PdfMatrix().rotate(page.get_rotation())
        self.box: Box = self.turn.on_rect(*page.get_bbox())
        self.level: list[Rule] = []
        self.upright: list[Rule] = []
        self.squares: list[Box] = []
        self._colour = c_uint(), c_uint(), c_uint(), c_uint()
        self.strokes = 0
        self.pictured = 0.0  # the share of the page
        self._texts: list[tuple[Any, Any]] = []
        self._covers: list[tuple[int, Box]] = []  # each with how many texts were drawn before it
        self._dark_grounds: list[Box] = []
        self._visit(_children(page, raw.FPDFPage_CountObjects, raw.FPDFPage_GetObject), self.turn)
        self.has_ocr_layer = False
        self.doubtful: dict[int, Box] = {}  # the texts that may not be seen, by address
        self._find_doubtful()

    def shows_nothing_in(self, box: Box) -> bool:
        darkest, lightest = self._shades(box)
        return lightest - darkest < FAINTEST_CONTRAST

    def tick_in(self, square: Phrase) -> bool | None:
        """None for a patch of one colour, as in a chart's legend."""
        inset = square.height * 0.22
        darkest, lightest = self._shades(
            (square.left + inset, square.bottom + inset, square.right - inset, square.top - inset)
        )
        if lightest - darkest > 4 * FAINTEST_CONTRAST:
            return True
        return False if darkest > 220 else None

    def _shades(self, box: Box) -> tuple[int, int]:
        image, scale = self._rendering
        left, top = box[0] - self.box[0], self.box[3] - box[3]
        right, bottom = box[2] - self.box[0], self.box[3] - box[1]
        area = [round(edge * scale) for edge in (left, top, right, bottom)]
        return image.crop(area).getextrema() or (0, 255)

    @cached_property
    def _rendering(self) -> tuple[Any, float]:
        scale = min(1.5, 2000 / max(self._page.get_size()))
        return self._page.render(scale, grayscale=True).to_pil().convert("L"), scale

    def _visit(self, objects: Iterator[Any], matrix: Any, depth: int = 0) -> None:
        for each in objects:
            kind = raw.FPDFPageObj_GetType(each)
            if kind == raw.FPDF_PAGEOBJ_TEXT:
                self._texts.append((each, matrix))
            elif kind == raw.FPDF_PAGEOBJ_PATH:
                self._add_path(each, matrix)
            elif kind == raw.FPDF_PAGEOBJ_IMAGE:
                self.pictured += _area(_bounds(each, matrix)) / (_area(self.box) or 1)
            elif kind == raw.FPDF_PAGEOBJ_FORM and depth < MOST_DEPTH:
                inner = _children(each, raw.FPDFFormObj_CountObjects, raw.FPDFFormObj_GetObject)
                self._visit(inner, _matrix(each).multiply(matrix), depth + 1)

    def _add_path(self, path: Any, matrix: Any) -> None:
        count = raw.FPDFPath_CountSegments(path)
        self.strokes += count
        if self.strokes > MOST_STROKES:
            return
        is_filled, is_stroked = c_int(), c_int()
        raw.FPDFPath_GetDrawMode(path, is_filled, is_stroked)
        for points in _outlines(path, count, _matrix(path).multiply(matrix)):
            xs, ys = zip(*points, strict=True)
            box = min(xs), min(ys), max(xs), max(ys)
            if min(box[2] - box[0], box[3] - box[1]) <= THIN:
                self._add_rule(*box)
                continue
            width, height = box[2] - box[0], box[3] - box[1]
            if 7 <= width <= 18 and abs(width - height) < 0.5 and len(points) > 3:
                self.squares += [box] if len(self.squares) < MOST_SQUARES else []
            if is_filled:
                self._covers.append((len(self._texts), box))
                if len(points) <= 5 and not self._is_pale(path):
                    self._dark_grounds.append(box)
            if is_stroked:
                for (x0, y0), (x1, y1) in pairwise(points):
                    self._add_rule(min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1))

    def _add_rule(self, left: float, bottom: float, right: float, top: float) -> None:
        if top - bottom <= THIN < right - left:
            self.level.append(Rule((bottom + top) / 2, left, right))
        elif right - left <= THIN < top - bottom:
            self.upright.append(Rule((left + right) / 2, bottom, top))

    def _find_doubtful(self) -> None:
        """Text that is white, unpainted or painted over. Only a rendering can tell for sure."""
        covers = self._covers[-200:]
        last_covered = covers[-1][0] if covers else 0
        for index, (text, matrix) in enumerate(self._texts):
            if raw.FPDFTextObj_GetTextRenderMode(text) in UNPAINTED:
                if self.pictured > 0.5:  # A scanner's own reading, laid over the scan.
                    self.has_ocr_layer = True
                else:
                    self.doubtful[address(text)] = _bounds(text, matrix)
            elif (is_pale := self._is_pale(text)) or index < last_covered:
                box = _bounds(text, matrix)
                if (
                    is_pale and not any(_holds(it, box) for it in self._dark_grounds[-200:])
                ) or any(index < before and _meet(box, cover) for before, cover in covers):
                    self.doubtful[address(text)] = box

    def _is_pale(self, page_object: Any) -> bool:
        red, green, blue, alpha = self._colour
        has_colour = raw.FPDFPageObj_GetFillColor(page_object, red, green, blue, alpha)
        return bool(has_colour) and (
            min(red.value, green.value, blue.value) >= PALE or not alpha.value
        )


def _children(parent: Any, count: Any, get: Any) -> Iterator[Any]:
    return (get(parent, index) for index in range(count(parent)))


def _outlines(path: Any, count: int, matrix: Any) -> Iterator[list[tuple[float, float]]]:
    points: list[tuple[float, float]] = []
    x, y = c_float(), c_float()
    for index in range(count):
        segment = raw.FPDFPath_GetPathSegment(path, index)
        if points and raw.FPDFPathSegment_GetType(segment) == raw.FPDF_SEGMENT_MOVETO:
            yield points
            points = []
        raw.FPDFPathSegment_GetPoint(segment, x, y)
        points.append(matrix.on_point(x.value, y.value))
    if points:
        yield points


def _matrix(page_object: Any) -> Any:
    matrix = raw.FS_MATRIX()
    raw.FPDFPageObj_GetMatrix(page_object, matrix)
    return pdfium.PdfMatrix.from_raw(matrix)


def _bounds(page_object: Any, matrix: Any) -> Box:
    edges = c_float(), c_float(), c_float(), c_float()
    raw.FPDFPageObj_GetBounds(page_object, *edges)
    return matrix.on_rect(*(edge.value for edge in edges))


def _area(box: Box) -> float:
    return (box[2] - box[0]) * (box[3] - box[1])


def _holds(outer: Box, inner: Box) -> bool:
    return (
        outer[0] <= inner[0]
        and outer[1] <= inner[1]
        and inner[2] <= outer[2]
        and inner[3] <= outer[3]
    )


def _meet(one: Box, other: Box) -> bool:
    return one[0] < other[2] and other[0] < one[2] and one[1] < other[3] and other[1] < one[3]
