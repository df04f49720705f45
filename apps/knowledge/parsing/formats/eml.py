"""A mail: who wrote to whom, the body as a mail program shows it, and the attached files."""

import re
from collections.abc import Iterator
from dataclasses import replace
from email import message_from_bytes, policy
from typing import Any

from ..blocks import Gap, Paragraph, Part, label
from ..detect import open_file
from ..encodings import decode, is_encoding
from ..failures import ParseError, Reason
from ..results import Limits, Location
from . import html
from . import text as plain_text

HEADERS = ("From", "To", "Cc", "Date", "Subject")
ENCRYPTED = ("multipart/encrypted", "application/pkcs7-mime", "application/x-pkcs7-mime")
SIGNATURES = ("application/pgp-signature", "application/pkcs7-signature")
MOST_ATTACHMENTS = 100
DEEPEST = 8


def read(data: bytes, limits: Limits, encoding: str) -> Iterator[Part]:
    message = message_from_bytes(data.removeprefix(b"\xef\xbb\xbf"), policy=policy.default)
    if message.get_content_type() in ENCRYPTED:
        raise ParseError(Reason.PASSWORD_PROTECTED)
    if any("Boundary" in type(it).__name__ for part in message.walk() for it in part.defects):
        yield Gap("The mail is cut short, so its end may be missing")
    yield from _Mail(message, limits, encoding).message(message, 0)


class _Mail:
    def __init__(self, message: Any, limits: Limits, encoding: str) -> None:
        self.limits, self.encoding = limits, encoding
        self.by_id = {
            f"cid:{it['Content-ID']}".replace("<", "").rstrip(">"): it for it in message.walk()
        }
        self.shown: set[int] = set()  # the pictures that the body has shown
        self.attachments = 0

    def message(self, message: Any, depth: int) -> Iterator[Part]:
        lines = (f"{name}: {value}" for name in HEADERS for value in message.get_all(name, []))
        yield Paragraph("\n".join(lines), Location())
        yield from self._part(message, depth)

    def _part(self, part: Any, depth: int) -> Iterator[Part]:
        kind = part.get_content_type()
        if depth > DEEPEST:
            yield Gap("Mail that is nested too deeply was not read")
        elif kind == "message/rfc822" and part.is_multipart():
            name = label(part.get_filename() or "Attached mail")
            yield from (_under(name, it) for it in self.message(part.get_payload(0), depth + 1))
        elif part.is_multipart():
            inner = part.get_payload()
            if kind == "multipart/alternative":  # The last one that we can read is the richest.
                readable = ("text/plain", "text/html", "multipart/")
                inner = [it for it in inner if it.get_content_type().startswith(readable)][-1:]
            for each in inner:
                yield from self._part(each, depth + 1)
        elif kind in ("text/plain", "text/html") and not part.get_filename():
            yield from self._body(part)
        elif kind.replace("/x-", "/") not in SIGNATURES and id(part) not in self.shown:
            yield from self._attachment(part)

    def _body(self, part: Any) -> Iterator[Part]:
        text, doubts = decode(_content(part), self.encoding or _charset(part))
        yield from doubts
        if part.get_content_subtype() == "html":
            yield from html.read(text, self._fetch)
            return
        if str(part.get_param("format")).lower() == "flowed":
            joint = "" if str(part.get_param("delsp")).lower() == "yes" else " "
            text = re.sub(r"(?<!\n--) \r?\n", joint, text)
        yield from plain_text.read(text)

    def _fetch(self, address: str) -> bytes:
        if (part := self.by_id.get(address)) is None:
            return b""
        self.shown.add(id(part))
        return _content(part)

    def _attachment(self, part: Any) -> Iterator[Part]:
        name = label(part.get_filename() or "Attachment")
        self.attachments += 1
        if self.attachments > MOST_ATTACHMENTS:
            yield Gap("Attached files were not read", name)
            return
        try:
            _, parts = open_file(_content(part), name, self.limits, _charset(part))
            yield from (_under(name, each) for each in parts)
        except (MemoryError, ImportError):
            raise
        except Exception as error:  # The rest of the mail is still worth having.
            reason = error.reason if isinstance(error, ParseError) else Reason.DAMAGED
            yield Gap("Attached files were not read", f"{name} ({reason.replace('_', ' ')})")


def _content(part: Any) -> bytes:
    return part.get_payload(decode=True) or b""


def _charset(part: Any) -> str:
    """Mail programs call text ASCII or Latin-1 when it is Windows-1252, and GB2312 when GBK."""
    stated = part.get_content_charset("")
    stated = {"us-ascii": "", "iso-8859-1": "cp1252", "gb2312": "gb18030"}.get(stated, stated)
    return stated if is_encoding(stated) else ""


def _under(name: str, part: Part) -> Part:
    if isinstance(part, Gap):
        return replace(part, where=", ".join(filter(None, [name, str(part.where)])))
    heading = " > ".join(filter(None, [name, part.location.heading]))
    return replace(part, location=replace(part.location, heading=heading))
