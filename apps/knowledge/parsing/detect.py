"""Decides a file's format from its content. The name only chooses among kinds of plain text."""

import re
from pathlib import PurePath

import chardet

from . import archives
from .failures import ParseError, Reason
from .results import Limits

TEXT_SUFFIXES = {".csv": "csv", ".tsv": "csv", ".md": "markdown", ".markdown": "markdown"}
BINARY_SUFFIXES = {".pdf", ".docx", ".pptx", ".xlsx"}
COMPOUND_FILE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
# RTF, PostScript, PNG, JPEG and gzip: whole or cut short, these could pass for text.
UNSUPPORTED_OPENINGS = (b"{\\rtf", b"%!PS", b"\x89PNG", b"\xff\xd8\xff", b"\x1f\x8b")
SAMPLE_LENGTH = 8192

HTML_PAGE = re.compile(r"<(!doctype html|html|head|body)[\s>]", re.IGNORECASE)
HTML_FRAGMENT = re.compile(r"</(p|div|h[1-6]|li|td|title|span|a|pre)>|<br ?/?>", re.IGNORECASE)
MARKDOWN_HEADING = re.compile(r"^#{1,6} \S", re.MULTILINE)


def binary_format(data: bytes, limits: Limits) -> str | None:
    """The format of a PDF or Office file; None for what may be text."""
    if data.startswith(b"PK\x03\x04"):
        return archives.office_format(data, limits)
    if data.startswith(COMPOUND_FILE):
        # The container of both the old Office formats and the new ones once encrypted.
        is_encrypted = "EncryptedPackage".encode("utf-16-le") in data
        raise ParseError(Reason.PASSWORD_PROTECTED if is_encrypted else Reason.UNSUPPORTED)
    if data.startswith(UNSUPPORTED_OPENINGS):
        raise ParseError(Reason.UNSUPPORTED)
    if data.startswith(b"%PDF-") or (b"%PDF-" in data[:1024] and b"startxref" in data[-1024:]):
        return "pdf"
    return None


def decode(data: bytes, name: str) -> str:
    # chardet takes text that starts like a binary format ("BMW,…") or holds colour codes for
    # binary, so valid UTF-8 does not go through it.
    if b"\0" not in data:
        try:
            return data.decode("utf-8-sig")
        except UnicodeDecodeError:
            pass
    found = chardet.detect(
        data,
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        max_bytes=len(data),
        prefer_superset=True,
    )
    if found["encoding"] is None:
        is_wreck = found["mime_type"] == "application/octet-stream" and (
            _suffix(name) in BINARY_SUFFIXES
        )
        raise ParseError(Reason.DAMAGED if is_wreck else Reason.UNSUPPORTED)
    return data.decode(found["encoding"], errors="replace")


def text_format(text: str, name: str) -> str:
    sample = text[:SAMPLE_LENGTH].lstrip()
    suffix = _suffix(name)
    starts_with_tag = sample.startswith("<")
    if HTML_PAGE.match(sample):
        return "html"
    if suffix in TEXT_SUFFIXES:
        return TEXT_SUFFIXES[suffix]
    if (starts_with_tag or suffix in {".html", ".htm"}) and (
        HTML_PAGE.search(sample) or HTML_FRAGMENT.search(text)
    ):
        return "html"
    return "markdown" if MARKDOWN_HEADING.search(sample) else "text"


def _suffix(name: str) -> str:
    return PurePath(name).suffix.lower()
