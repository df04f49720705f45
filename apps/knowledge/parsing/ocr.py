"""Reads the text in a picture with RapidOCR, whose package holds its models."""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from importlib.resources import files
from statistics import median
from typing import Any, NamedTuple

import numpy as np
from PIL import Image, ImageOps
from rapidocr.main import RapidOCR, RapidOCRError

from . import layout
from .blocks import Gap, Part
from .phrases import Phrase, rows_of
from .results import Location

# Given by path, so that the library never looks for them on the network.
MODELS = {"Det": "PP-OCRv6_det_small.onnx", "Rec": "PP-OCRv6_rec_small.onnx"}
MOST_PIXELS = 4_000_000  # an A4 page at 200 dots to the inch
PIXELS_TO_FIND_LINES = 1_200_000
LEGIBLE = 0.8  # A script that the model does not know scores well below this.
BLANK_CONTRAST = 24
MARGIN = 16


class Line(NamedTuple):
    text: str
    corners: Any  # clockwise from the top left
    score: float

    @property
    def width(self) -> float:
        return math.dist(self.corners[0], self.corners[1])

    @property
    def height(self) -> float:
        return math.dist(self.corners[0], self.corners[3])


def read(image: Image.Image, location: Location) -> Iterator[Part]:
    image = _on_white(image)
    if np.ptp(np.asarray(image.convert("L"))) < BLANK_CONTRAST:
        return
    lines = _upright_lines(image)
    legible = [line for line in lines if line.score >= LEGIBLE and line.text.strip()]
    doubtful = [line for line in lines if line.score < LEGIBLE and line.width > 2 * line.height]
    if len(doubtful) > len(legible):  # The rest would be lucky guesses.
        legible = []
    if doubtful or not legible:
        what = "OCR could not read some lines" if legible else "OCR read no text in pictures"
        yield Gap(what, replace(location, ocr=False))
    yield from layout.read(_level(legible), location)


def _on_white(image: Image.Image) -> Image.Image:
    scale = min(math.sqrt(MOST_PIXELS / (image.width * image.height)), 1)
    size = math.ceil(image.width * scale), math.ceil(image.height * scale)
    if image.mode.startswith(("I", "F")):  # More than eight bits, which converting would clip.
        levels = np.asarray(image, dtype=np.float32)
        image = Image.fromarray((levels * (255 / max(levels.max(), 1))).astype(np.uint8))
    if image.has_transparency_data:
        image = image.convert("RGBA")
    elif image.mode not in ("L", "RGB"):
        image = image.convert("L" if image.mode == "1" else "RGB")
    image = ImageOps.exif_transpose(image.resize(size, reducing_gap=2)).convert("RGBA")
    page = Image.new("RGB", (image.width + 2 * MARGIN, image.height + 2 * MARGIN), "white")
    page.paste(image, (MARGIN, MARGIN), image)
    return page


def _upright_lines(image: Image.Image) -> list[Line]:
    """A page may have been scanned on its side or upside down."""
    lines = _lines(image)
    if sum(line.height for line in lines) > sum(line.width for line in lines):
        image = image.rotate(90, expand=True)
        lines = _lines(image)
    if lines and _confidence(lines) < 0.9:
        return max(lines, _lines(image.rotate(180)), key=_confidence)
    return lines


def _confidence(lines: list[Line]) -> float:
    return sum(line.score * line.width for line in lines) / (sum(line.width for line in lines) or 1)


def _lines(image: Image.Image) -> list[Line]:
    engine = _engine()
    scale = min(math.sqrt(PIXELS_TO_FIND_LINES / (image.width * image.height)), 1)
    engine._load_det_model().limit_side_len = max(image.size) * scale
    pixels = np.ascontiguousarray(np.asarray(image)[:, :, ::-1])
    # Step by step, since the whole would drop the lines that it makes nothing of without a word.
    unscaled = {"preprocess": {"ratio_h": 1.0, "ratio_w": 1.0}}
    try:
        crops, found = engine.detect_and_crop(pixels, unscaled)
        words = engine.recognize_txt(crops)
    except RapidOCRError:  # It found no lines.
        return []
    except Exception as error:
        if "alloc" in str(error).lower():  # onnxruntime has no error class for this.
            raise MemoryError from None
        raise
    lines = map(Line, words.txts, found.boxes, words.scores)
    # Of a script that the model does not know, it reads only the punctuation, and is sure of that.
    return [
        it._replace(score=0) if it.width > 2.5 * it.height * len(it.text) else it for it in lines
    ]


def _level(lines: list[Line]) -> list[Phrase]:
    """The lines' places on the page once it is turned straight, row by row."""
    slopes = [line.corners[1] - line.corners[0] for line in lines if line.width > 4 * line.height]
    angle = median([math.atan2(y, x) for x, y in slopes] or [0])
    phrases = []
    for line in lines:
        x, y = map(float, line.corners.mean(axis=0))
        x, y = x * math.cos(angle) + y * math.sin(angle), y * math.cos(angle) - x * math.sin(angle)
        # The boxes have a margin around the letters.
        across, up = max(line.width - line.height * 0.3, 1) / 2, line.height * 0.4
        phrases.append(Phrase(line.text, x - across, -y - up, x + across, -y + up))
    return [phrase for row in rows_of(phrases) for phrase in row]


@cache
def _engine() -> Any:
    folder = files("rapidocr") / "models"
    return RapidOCR(
        params={
            **{f"{step}.model_path": str(folder / name) for step, name in MODELS.items()},
            "Global.use_vertical_padding": False,
            "Global.log_level": "critical",
            "Det.limit_type": "max",
            "Rec.rec_batch_num": 1,
            "EngineConfig.onnxruntime.intra_op_num_threads": 1,
        }
    )
