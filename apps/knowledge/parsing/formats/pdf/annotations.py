"""What people have added to a page: the values of a form, typed text and strokes of a pen."""

from collections.abc import Iterator
from ctypes import POINTER, c_ushort, cast, create_string_buffer
from typing import Any

import pypdfium2 as pdfium
from pypdfium2 import raw

from ...blocks import UNREAD_COMMENTS, Gap
from ...lettering import box
from ...phrases import Phrase
from ...results import Location
from .drawing import Drawing
from .ruled_tables import Rule

UNSEEN = raw.FPDF_ANNOT_FLAG_HIDDEN | raw.FPDF_ANNOT_FLAG_NOVIEW
BOXES = (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON)
CHOICES = (raw.FPDF_FORMFIELD_COMBOBOX, raw.FPDF_FORMFIELD_LISTBOX)
LINE_HEIGHT = 14  # points


def strikes(page: Any) -> list[Rule]:
    rules, corners = [], raw.FS_QUADPOINTSF()
    for kind, annotation in _shown(page):
        if kind == raw.FPDF_ANNOT_STRIKEOUT:
            boxes = [
                (corners.x1, corners.y1, corners.x4, corners.y4)
                for index in range(raw.FPDFAnnot_CountAttachmentPoints(annotation))
                if raw.FPDFAnnot_GetAttachmentPoints(annotation, index, corners)
            ]
            for edges in boxes or [_rectangle(annotation)]:
                left, bottom, right, top = _as_shown(page, edges)
                rules.append(Rule((bottom + top) / 2, left, right))
    return rules


def fill_in(words: list[Phrase], document: Any, page: Any, location: Location) -> Iterator[Gap]:
    """Put each value among the page's words, at the place where it is seen."""
    for kind, annotation in _shown(page):
        text = ""
        if kind == raw.FPDF_ANNOT_WIDGET:
            text = _value(document.formenv, annotation)
        elif kind == raw.FPDF_ANNOT_FREETEXT:
            text = _text(raw.FPDFAnnot_GetStringValue, annotation, b"Contents")
        elif kind == raw.FPDF_ANNOT_TEXT:
            yield Gap(UNREAD_COMMENTS, location)
        elif kind in (raw.FPDF_ANNOT_INK, raw.FPDF_ANNOT_STAMP):
            yield Gap("Stamps or handwritten marks were not read", location)
        if text.strip():
            left, bottom, right, top = _as_shown(page, _rectangle(annotation))
            if top - bottom > 2 * LINE_HEIGHT:  # A tall field is filled from its top.
                bottom = top - LINE_HEIGHT
            _insert(words, Phrase(" ".join(text.split()), left, bottom, right, top))


def add_drawn_boxes(words: list[Phrase], drawing: Drawing) -> None:
    """A printed form has only small squares and circles beside its words."""
    for left, bottom, right, top in drawing.squares:
        square = Phrase("", left, bottom, right, top)
        level = [word for word in words if word.is_level_with(square)]
        gaps = [max(word.left - right, left - word.right) for word in level]
        if (
            gaps
            and -1 < min(gaps) < 2 * LINE_HEIGHT
            and (state := drawing.tick_in(square)) is not None
        ):
            square.text = box(state)
            _insert(words, square)


def _value(form: Any, field: Any) -> str:
    if not form:  # The file lists no fields, but a viewer shows them all the same.
        state = _text(raw.FPDFAnnot_GetStringValue, field, b"AS")
        return box(state != "Off") if state else _text(raw.FPDFAnnot_GetStringValue, field, b"V")
    kind = raw.FPDFAnnot_GetFormFieldType(form, field)
    if kind in BOXES:
        state = _text(raw.FPDFAnnot_GetStringValue, field, b"AS")
        return box(state != "Off" if state else bool(raw.FPDFAnnot_IsChecked(form, field)))
    if kind in CHOICES and (
        chosen := [
            _text(raw.FPDFAnnot_GetOptionLabel, form, field, index)
            for index in range(raw.FPDFAnnot_GetOptionCount(form, field))
            if raw.FPDFAnnot_IsOptionSelected(form, field, index)
        ]
    ):
        return ", ".join(chosen)
    is_masked = raw.FPDFAnnot_GetFormFieldFlags(form, field) & raw.FPDF_FORMFLAG_TEXT_PASSWORD
    if kind in CHOICES or (kind == raw.FPDF_FORMFIELD_TEXTFIELD and not is_masked):
        return _text(raw.FPDFAnnot_GetFormFieldValue, form, field)
    return ""


def _insert(words: list[Phrase], value: Phrase) -> None:
    """After the word to its left, or else before the one to its right, or else under a label."""
    level = [word for word in words if word.is_level_with(value)]
    above = [word for word in words if word.middle > value.middle]
    if before := [word for word in level if word.left <= value.left]:
        neighbour = max(before, key=lambda word: word.left)
        place = words.index(neighbour) + 1
    elif level:
        neighbour = min(level, key=lambda word: word.left)
        place = words.index(neighbour)
    else:
        over = [word for word in above if word.left < value.right] or above
        label = min(over, key=lambda word: (round(word.bottom), -word.left), default=None)
        words.insert(words.index(label) + 1 if label else 0, value)
        return
    value.bottom, value.top = neighbour.bottom, neighbour.top
    words.insert(place, value)


def _shown(page: Any) -> Iterator[tuple[int, Any]]:
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        if annotation := raw.FPDFPage_GetAnnot(page, index):
            if not raw.FPDFAnnot_GetFlags(annotation) & UNSEEN:
                yield raw.FPDFAnnot_GetSubtype(annotation), annotation
            raw.FPDFPage_CloseAnnot(annotation)


def _rectangle(annotation: Any) -> tuple[float, ...]:
    found = raw.FS_RECTF()
    raw.FPDFAnnot_GetRect(annotation, found)
    return found.left, found.bottom, found.right, found.top


def _as_shown(page: Any, edges: tuple[float, ...]) -> tuple[float, ...]:
    return tuple(pdfium.PdfMatrix().rotate(page.get_rotation()).on_rect(*edges))


def _text(getter: Any, *arguments: Any) -> str:
    size = getter(*arguments, None, 0)
    buffer = create_string_buffer(size)
    getter(*arguments, cast(buffer, POINTER(c_ushort)), size)
    return buffer.raw[:-2].decode("utf-16-le", "replace")
