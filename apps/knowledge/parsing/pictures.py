"""Decides which pictures are scans, and has those read within the limits on OCR."""

import signal
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from io import BytesIO

from PIL import Image

from .blocks import UNREAD_PICTURES, Block, Gap, Part, Picture, Scan
from .results import Limits

FORMATS = ("PNG", "JPEG", "TIFF", "GIF", "BMP", "WEBP")
# With less text than this beside each, pictures are what a page or a document has to say.
CAPTION_CHARACTERS = 200
ICON_PIXELS = 60_000
MOST_SLOW_PAGES = 3


class _TimeUp(BaseException):
    """Not an Exception, which the libraries in between would catch."""


def open_image(data: bytes) -> Image.Image:
    return Image.open(BytesIO(data), formats=FORMATS)


def pick_scans(parts: list[Part]) -> Iterator[Part]:
    """Each picture becomes a scan or a gap, and an icon beside text is dropped."""
    characters: Counter[int | None] = Counter()
    for part in parts:
        if isinstance(part, Block):
            characters[part.location.slide] += len(part.text)
    pixels = {part.data: _pixels(part.data) for part in parts if isinstance(part, Picture)}
    pictures = Counter(
        part.location.slide
        for part in parts
        if isinstance(part, Picture) and (pixels[part.data] or 0) > ICON_PIXELS
    )
    for part in parts:
        if not isinstance(part, Picture):
            yield part
        elif part.data in pixels:  # A logo on every slide counts once.
            size, slide = pixels.pop(part.data), part.location.slide
            if size is not None and size <= ICON_PIXELS and characters:
                continue
            if size and characters[slide] < CAPTION_CHARACTERS * max(pictures[slide], 1):
                yield Scan(partial(open_image, part.data), part.location)
            else:
                yield Gap(UNREAD_PICTURES, part.location)


def read_scans(
    parts: list[Part], limits: Limits, on_scan: Callable[[int, int], None]
) -> Iterator[Part]:
    total = min(sum(isinstance(part, Scan) for part in parts), limits.ocr_pages)
    done = slow = 0
    for part in parts:
        if not isinstance(part, Scan):
            yield part
        elif done >= total or slow >= MOST_SLOW_PAGES:
            yield Gap("Scanned pages were not read", part.location)
        else:
            from . import ocr

            on_scan(done, total)
            done += 1
            try:
                with _time_limit(limits.ocr_page_seconds):
                    found = list(ocr.read(part.draw(), replace(part.location, ocr=True)))
            except _TimeUp:
                slow += 1
                found = [Gap("Scanned pages took too long and were not read", part.location)]
            except OSError:  # The picture's data is broken.
                found = [Gap(UNREAD_PICTURES, part.location)]
            yield from found


def _pixels(data: bytes) -> int | None:
    """None for a picture that cannot be opened, such as a vector drawing."""
    try:
        image = open_image(data)
    except (OSError, ValueError, Image.DecompressionBombError):
        return None
    return image.width * image.height


@contextmanager
def _time_limit(seconds: float) -> Iterator[None]:
    def stop(*_: object) -> None:
        raise _TimeUp

    signal.signal(signal.SIGPROF, stop)
    signal.setitimer(signal.ITIMER_PROF, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
