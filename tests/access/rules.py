"""A rule says who may call a route, and gives a request that succeeds for them."""

import json
import re
from dataclasses import dataclass, field
from urllib.parse import urlencode

from django.core.files.uploadedfile import SimpleUploadedFile
from django.test.client import BOUNDARY, MULTIPART_CONTENT, encode_multipart

from tests.support.world import PEOPLE

PLACEHOLDER = re.compile(r"\{(\w+)\}")


@dataclass
class Rule:
    """``{names}`` in the address, body and headers stand for ids of the world or of a person.

    A rule that names a person, or anything of theirs, holds only for people the caller reaches.
    """

    line: str  # the method and the address
    allowed: frozenset
    body: dict | None = None
    named: bool = False  # whether the identity fields are added
    headers: dict = field(default_factory=dict)
    file: bytes | None = None
    form: bool = False
    reads: bool = False  # it changes nothing, although it is not a GET
    status: int | None = None  # for those allowed, if the request cannot succeed in this world
    people: tuple = tuple(PEOPLE)  # whom the protocol can name

    def __post_init__(self):
        self.method, self.address = self.line.split(" ", 1)
        self.reads = self.reads or self.method == "GET"
        self.names = set(PLACEHOLDER.findall(f"{self.address} {self.body} {self.headers}"))

    @property
    def names_a_row(self):
        return any(name.endswith("_id") for name in self.names)

    def is_personal(self, world):
        return self.named or bool(self.names - set(world.ids))

    def request(self, world, person):
        """The arguments of the test client's ``generic``."""
        values = world.ids | person.ids | person.named

        def filled(text):
            return PLACEHOLDER.sub(lambda match: str(values.get(match[1], "")), text)

        path, body = filled(self.address), json.loads(filled(json.dumps(self.body or {})))
        identity = person.named if self.named else {}
        headers = {name: filled(value) for name, value in self.headers.items() if filled(value)}
        request = {"method": self.method, "path": path, "headers": headers}
        if self.method in ("GET", "DELETE") and not body:
            joint = "&" if "?" in path else "?"
            return request | {"path": f"{path}{joint}{urlencode(identity)}".rstrip("?&")}
        body |= identity
        if self.file is not None:
            body["file"] = SimpleUploadedFile("upload.txt", self.file)
        if self.form or self.file is not None:
            data = encode_multipart(BOUNDARY, body)
            return request | {"data": data, "content_type": MULTIPART_CONTENT}
        return request | {"data": json.dumps(body), "content_type": "application/json"}
