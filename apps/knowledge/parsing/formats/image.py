from collections.abc import Iterator
from functools import partial

from PIL import Image

from ..blocks import Part, Scan
from ..failures import ParseError, Reason
from ..pictures import open_image
from ..results import Location

MOST_PIXELS = 120_000_000


def read(data: bytes) -> Iterator[Part]:
    too_large = ParseError(Reason.TOO_LARGE, f"a picture has over {MOST_PIXELS:,} pixels")
    try:
        image = open_image(data)
    except Image.DecompressionBombError:
        raise too_large from None
    pages = getattr(image, "n_frames", 1) if image.format == "TIFF" else 1
    for index in range(pages):
        image.seek(index)
        if image.width * image.height > MOST_PIXELS:
            raise too_large
        if not index:
            image.load()  # A file that is cut short is damaged, not a page without text.
        yield Scan(partial(_page, image, index), Location(page=index + 1 if pages > 1 else None))


def _page(image: Image.Image, index: int) -> Image.Image:
    image.seek(index)
    across, down = image.info.get("dpi", (1, 1))
    if across and down and 1.5 < across / down < 2.5:  # A fax has half as many rows.
        return image.resize((image.width, image.height * 2))
    return image
