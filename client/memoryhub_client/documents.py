"""An agent's knowledge and a user's attachments."""

from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

from ._handles import Handle, Mode, Pages, action, answer_to, listing, read, segment
from ._transport import Call, Plan
from .results import Document

File = str | PathLike[str] | tuple[str, bytes]  # a path, or a name with the content


def _given(**fields: Any) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value is not None}


def with_file(call: Call, file: File) -> Call:
    if not isinstance(file, tuple):
        file = Path(file).name, Path(file).read_bytes()
    return replace(call, file=file)


class _Documents(Handle[Mode]):
    @action
    def get(self, document_id: str) -> Plan[Document]:
        return read(Document, self._about("GET", document_id))

    @action
    def text(self, document_id: str) -> Plan[str]:
        """What was read from the file."""
        return (yield from answer_to(self._about("GET", document_id, "/text")))["text"]

    @action
    def download(self, document_id: str) -> Plan[bytes]:
        return (yield self._about("GET", document_id, "/file")).content

    @action
    def delete(self, document_id: str) -> Plan[None]:
        return answer_to(self._about("DELETE", document_id))

    def _about(self, method: str, document_id: str, part: str = "") -> Call:
        return self._call(method, f"/documents/{segment(document_id)}{part}")


class Knowledge(_Documents[Mode]):
    """A call by id names the handle's user, since an id may be another user's attachment."""

    @action
    def upload(
        self,
        file: File,
        *,
        public: bool | None = None,
        encoding: str | None = None,
        path: str | None = None,
    ) -> Plan[Document]:
        """For the agent's users, and anonymous visitors if `public`. `wait` for it to be parsed."""
        fields = _given(public=public, encoding=encoding, path=path)
        return read(Document, with_file(Call("POST", f"{self._path}/documents", fields), file))

    @action
    def update(self, document_id: str, *, public: bool) -> Plan[Document]:
        path = f"{self._path}/documents/{segment(document_id)}"
        return read(Document, Call("PATCH", path, {"public": public}))

    @action
    def replace(
        self, document_id: str, file: File, *, encoding: str | None = None, path: str | None = None
    ) -> Plan[Document]:
        address = f"{self._path}/documents/{segment(document_id)}"
        call = Call("PUT", address, _given(encoding=encoding, path=path))
        return read(Document, with_file(call, file))

    @listing
    def list(self, **filters: Any) -> Pages[Document]:
        """Filters: status, reason, format, q."""
        return Pages(Document, Call("GET", f"{self._path}/documents", filters))


class Attachments(_Documents[Mode]):
    @action
    def upload(
        self, file: File, *, thread: str, throwaway: bool | None = None, encoding: str | None = None
    ) -> Plan[Document]:
        """For this user alone. `wait` for it to be parsed."""
        call = self._call(
            "POST", "/attachments", thread=thread, throwaway=throwaway, encoding=encoding
        )
        return read(Document, with_file(call, file))

    @listing
    def list(self, **filters: Any) -> Pages[Document]:
        """Filters: thread, status, reason, format, q."""
        return Pages(Document, self._call("GET", "/attachments", **filters))
