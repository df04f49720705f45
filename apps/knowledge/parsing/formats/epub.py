from collections.abc import Iterator
from functools import partial

from ..archives import Archive, attribute, resolve
from ..blocks import Gap, Outline, Part
from ..encodings import decode
from ..failures import ParseError, Reason
from . import html


def read(data: bytes) -> Iterator[Part]:
    """The chapters in the order of the book's spine."""
    with Archive(data) as archive:
        name = attribute(archive.xml("META-INF/container.xml").find(".//{*}rootfile"), "full-path")
        package = archive.xml(name)
        items = {item.get("id"): item.get("href", "") for item in package.iterfind(".//{*}item")}
        spine = (items.get(each.get("idref"), "") for each in package.iterfind(".//{*}itemref"))
        chapters = list(dict.fromkeys(resolve(name, address) for address in spine))
        if not any(chapter in archive for chapter in chapters):
            raise ParseError(Reason.DAMAGED)
        # Fonts are often scrambled in a book that anyone can read.
        locked = archive.xml("META-INF/encryption.xml").iterfind(".//{*}CipherReference")
        if any(resolve("", each.get("URI", "")) in chapters for each in locked):
            raise ParseError(Reason.PASSWORD_PROTECTED)
        outline = Outline()
        for chapter in chapters:
            if chapter in archive:
                text, doubts = decode(archive.read(chapter), unreadable=Reason.DAMAGED)
                yield from doubts
                yield from html.read(text, partial(_fetch, archive, chapter), outline)
            else:
                yield Gap("Chapters are missing from the file", chapter[:100])


def _fetch(archive: Archive, chapter: str, address: str) -> bytes:
    return archive.content(resolve(chapter, address))
