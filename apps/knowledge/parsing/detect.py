"""Decides a file's format from its content. The name only chooses among kinds of plain text."""

import re
from collections.abc import Iterable
from importlib import import_module
from itertools import chain
from pathlib import PurePath
from typing import Any

from . import archives
from .blocks import Part
from .encodings import decode
from .failures import ParseError, Reason
from .formats import csv, json
from .results import Limits

READERS = {
    **dict.fromkeys(["odt", "ods", "odp"], "opendocument"),
    **dict.fromkeys(["png", "jpeg", "tiff"], "image"),
    "jsonl": "json",
}
TEXT_SUFFIXES = {
    ".csv": "csv",
    ".tsv": "csv",
    ".md": "markdown",
    ".markdown": "markdown",
    ".json": "json",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
}
BINARY_SUFFIXES = set(
    ".pdf .docx .pptx .xlsx .xls .odt .ods .odp .epub .rtf .eml .png .jpg .jpeg .tif .tiff".split()
)
OPENINGS = {
    "pdf": (b"%PDF-",),
    "rtf": (b"{\\rtf", b"\xef\xbb\xbf{\\rtf"),
    "png": (b"\x89PNG",),
    "jpeg": (b"\xff\xd8\xff",),
    "tiff": (b"II*\0", b"MM\0*", b"II+\0"),
}
COMPOUND_FILE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
WORKBOOK_STREAMS = ("Workbook".encode("utf-16-le"), "Book\0".encode("utf-16-le"))
# PostScript and gzip: whole or cut short, these could pass for text.
UNSUPPORTED_OPENINGS = (b"%!PS", b"\x1f\x8b")
SAMPLE_LENGTH = 8192

MAIL_HEADERS = re.compile(rb"(?:From .*\n)?(?:[!-9;-~]+:.*\n(?:[ \t].*\n)*+)++")
# A memo may open with From and Subject too, but it has none of these.
MAIL_SERVER_HEADER = re.compile(rb"^(mime-version|message-id|received|content-type):", re.I | re.M)
HTML_PAGE = re.compile(r"<(!doctype html|html|head|body)[\s>]", re.IGNORECASE)
HTML_FRAGMENT = re.compile(r"</(p|div|h[1-6]|li|td|title|span|a|pre)>|<br ?/?>", re.IGNORECASE)
MARKDOWN_HEADING = re.compile(r"^#{1,6} \S", re.MULTILINE)


def open_file(
    data: bytes, name: str, limits: Limits, encoding: str = ""
) -> tuple[str, Iterable[Part]]:
    """A file's format, and its parts in reading order."""
    if format_name := _binary_format(data, name, limits):
        return format_name, _reader(format_name).read(data)
    if _is_mail(data, name):
        return "eml", _reader("eml").read(data, limits, encoding)
    unreadable = Reason.DAMAGED if _suffix(name) in BINARY_SUFFIXES else Reason.UNSUPPORTED
    text, doubts = decode(data, encoding, unreadable)
    format_name = _text_format(text, name)
    return format_name, chain(doubts, _reader(format_name).read(text))


def _reader(format_name: str) -> Any:
    """By name, so that a file pays only for importing its own format's library."""
    return import_module(f"{__package__}.formats.{READERS.get(format_name, format_name)}")


def _binary_format(data: bytes, name: str, limits: Limits) -> str | None:
    if data.startswith(b"PK\x03\x04"):
        return archives.format_of(data, limits)
    if data.startswith(COMPOUND_FILE):
        # The container of both the old Office formats and the new ones once encrypted.
        if "EncryptedPackage".encode("utf-16-le") in data:
            raise ParseError(Reason.PASSWORD_PROTECTED)
        if _suffix(name) == ".xls" or any(stream in data for stream in WORKBOOK_STREAMS):
            return "xls"
        raise ParseError(Reason.UNSUPPORTED)
    if data.startswith(UNSUPPORTED_OPENINGS):
        raise ParseError(Reason.UNSUPPORTED)
    for format_name, openings in OPENINGS.items():
        if data.startswith(openings):
            return format_name
    return "pdf" if b"%PDF-" in data[:1024] and b"startxref" in data[-1024:] else None


def _is_mail(data: bytes, name: str) -> bool:
    opening = data[: 8 * SAMPLE_LENGTH].removeprefix(b"\xef\xbb\xbf")
    headers = MAIL_HEADERS.match(b"\n".join([*opening.splitlines(), b""]))
    if headers is None or _suffix(name) == ".eml":
        return headers is not None
    return b"\nfrom:" in b"\n" + headers[0].lower() and bool(MAIL_SERVER_HEADER.search(headers[0]))


def _text_format(text: str, name: str) -> str:
    sample = text[:SAMPLE_LENGTH].lstrip()
    suffix = _suffix(name)
    if HTML_PAGE.match(sample):
        return "html"
    if suffix in TEXT_SUFFIXES:
        return TEXT_SUFFIXES[suffix]
    if (sample.startswith("<") or suffix in {".html", ".htm"}) and (
        HTML_PAGE.search(sample) or HTML_FRAGMENT.search(text)
    ):
        return "html"
    if sample.startswith(("{", "[")) and (format_name := json.kind_of(text)):
        return format_name
    if MARKDOWN_HEADING.search(sample):
        return "markdown"
    return "csv" if csv.is_table(text) else "text"


def _suffix(name: str) -> str:
    return PurePath(name).suffix.lower()
