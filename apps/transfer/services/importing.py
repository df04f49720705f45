"""Reads an export line by line, in one transaction."""

import base64
import binascii
import io
import json
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from typing import IO, Any

import orjson
from django.conf import settings
from django.core.files.base import File
from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import Model

from apps.audit import services as audit
from apps.core import limits
from apps.core.errors import Forbidden, Invalid, Problem, TooLarge
from apps.core.registry import Owner, Table
from apps.jobs import services as jobs
from apps.jobs.models import Job
from apps.knowledge import files
from apps.knowledge.services import check_upload_size
from apps.privacy import locking, tables
from apps.transfer.services import history, layout, mem0, uploads, values
from apps.transfer.services.erased import Since
from apps.transfer.services.finishing import finish
from apps.transfer.services.homes import Homes
from apps.transfer.services.layout import Imported, Progress, at
from apps.transfer.services.rows import Rows
from apps.workspaces import access
from apps.workspaces.api.json import check_depth
from apps.workspaces.callers import Ability, Caller
from apps.workspaces.identities import Identity
from apps.workspaces.models import Agent, Subject

IMPORT = "transfer.import"
LINE_BYTES = 64 * limits.MIB

_SCOPES = {
    layout.USER: (Ability.WRITE_MEMORY, {Owner.SUBJECT}),
    layout.AGENT: (Ability.MANAGE, {Owner.SUBJECT, Owner.AGENT}),
    layout.WORKSPACE: (Ability.ADMINISTER, set(Owner)),
}


def queue_import(caller: Caller, file: IO[bytes], **options: Any) -> Job:
    """``import_file`` as a job."""
    return uploads.enqueue(caller, IMPORT, file, **options)


def run(
    job: Job, caller: Caller, who: Identity | None, upload: uploads.Received
) -> dict[str, Any] | jobs.Next:
    if upload.is_staged or history.is_history(upload.open()):
        _check_caller(caller, upload.agent, who)
        return history.import_a_slice(job, caller, who, upload)
    with jobs.reporting(job) as progress:
        target: dict[str, Any] = {"agent": upload.agent, "who": who, **upload.options}
        return vars(import_file(caller, upload.open(), progress=progress, **target))


def import_file(
    caller: Caller,
    file: IO[bytes],
    *,
    agent: Agent | None = None,
    who: Identity | None = None,
    slug: str = "",
    restore_erased: bool = False,
    progress: Progress | None = None,
) -> Imported:
    """Add what a file holds, all of it or nothing. Rows that are here already stay as they are.

    A user's file, a history or mem0's goes into ``agent``, under ``who`` if given. An agent's
    goes into ``agent``, or else the agent with ``slug`` or the file's, which is made if need be.
    What has been erased since the file was made is skipped, unless ``restore_erased`` is set.
    """
    agent = who.agent if who else agent
    _check_caller(caller, agent, who)
    if history.is_history(file):
        return history.import_at_once(caller, file, agent, who, restore_erased, progress)
    scope, made_at = _read_header(file)
    since = Since(caller.workspace_id, made_at, ignored=restore_erased)

    def close(result: Imported) -> Imported:
        event = "file.import_erased" if restore_erased else "file.import"
        added = +result.added
        audit.stored(caller, event, agent_id=agent.id if agent else None, counts=dict(added))
        return Imported(added, +result.already_there, +result.skipped)

    if not scope:
        file.seek(0)
        return close(mem0.import_memories(caller, _whole(file), agent, who, since, progress))
    _check_target(caller, scope, agent, who, slug)
    stored = _StoredFiles()
    try:
        with transaction.atomic():
            if not (who or scope == layout.USER):
                locking.in_any_order(caller)
            rows = Rows(Homes(caller, agent, who, slug, since), agent, stored.keep)
            return close(_import_rows(caller, scope, rows, stored, _lines(file, progress)))
    except BaseException:
        stored.delete()
        raise
    finally:
        stored.drop_pending()


def _check_caller(caller: Caller, agent: Agent | None, who: Identity | None) -> None:
    caller.require(Ability.WRITE_MEMORY)
    if caller.kind == "user":
        raise Forbidden("A user may not import: the file could set their private fields.")
    if agent:
        access.check_agent(caller, agent)
    if who:
        access.check_identity(caller, who)


def _read_header(file: IO[bytes]) -> tuple[str | None, datetime | None]:
    """The scope and time of one of our exports; None for any other file."""
    header = None
    with suppress(Problem):
        header = _parse(file.readline(limits.MIB))
    if not isinstance(header, dict) or header.get("format") != layout.FORMAT:
        return None, None
    with at("line", 1):
        if header.get("version") != layout.VERSION:
            raise Invalid(f"This installation reads version {layout.VERSION} of the format.")
        if header.get("scope") not in list(_SCOPES):
            raise Invalid(f"'scope' is one of {', '.join(_SCOPES)}.")
        return str(header["scope"]), values.time_in(header, "exported_at")


def _check_target(
    caller: Caller, scope: str, agent: Agent | None, who: Identity | None, slug: str
) -> None:
    caller.require(_SCOPES[scope][0])
    if scope == layout.USER and agent is None:
        raise Invalid("This is one user's export. Name the agent to import it into.")
    if scope != layout.USER and who:
        raise Invalid(f"This is a whole {scope}'s export, and cannot go under one user.")
    if scope == layout.WORKSPACE and (agent or slug):
        raise Invalid("This is a whole workspace's export, and cannot go into one agent.")


def _import_rows(
    caller: Caller,
    scope: str,
    rows: Rows,
    stored: "_StoredFiles",
    lines: Iterator[tuple[int, bytes]],
) -> Imported:
    stores = {t.store: t for t in layout.exported_tables() if t.owner in _SCOPES[scope][1]}
    # Two users or agents in a file for one would be pooled.
    single = {layout.USER: Subject, layout.AGENT: Agent}.get(scope)
    number, count, has_ended, seen = 1, 0, False, set()
    for number, raw in lines:
        with at("line", number):
            line = _parse(raw)
            keys = sorted(line) if isinstance(line, dict) and not has_ended else None
            if keys == ["data", "file"]:
                stored.receive(line["file"], line["data"])
            elif keys == ["row", "store"] and isinstance(line["row"], dict):
                table = _table(stores, line["store"], scope)
                if table.model is single and single in seen:
                    raise Invalid(f"A {scope}'s export holds one row of {table.store}.")
                seen.add(table.model)
                rows.add(number, table, line["row"], has_files=stored.match(table, line["row"]))
                stored.drop_pending()
                count += 1
            elif keys == ["end"]:
                if line["end"] != count:
                    raise Invalid(f"The file has {count} rows, which is not what 'end' says.")
                has_ended = True
            else:
                raise Invalid("Expected a row, a piece of a file, or the end as the last line.")
    with at("line", number):
        if not has_ended:
            raise Invalid("The file is cut short: its last line must give the 'end'.")
    rows.finish()
    for home in rows.homes.all:
        finish(caller, home, rows.result)
    return rows.result


def _table(stores: dict[str, Table], name: Any, scope: str) -> Table:
    if isinstance(name, str) and name in stores:
        return stores[name]
    raise Invalid(f"In a {scope}'s export, 'store' is one of {', '.join(stores)}.")


def _lines(file: IO[bytes], progress: Progress | None) -> Iterator[tuple[int, bytes]]:
    start, size, number = file.tell(), file.seek(0, io.SEEK_END), 1
    file.seek(start)
    while raw := file.readline(LINE_BYTES + 1):
        number += 1
        if not raw.isspace():
            yield number, raw
        if progress:
            progress(file.tell(), size)


def _whole(file: IO[bytes]) -> Any:
    try:
        raw = file.read(LINE_BYTES + 1)
        if len(raw) <= LINE_BYTES:  # Windows' tools save JSON with a BOM, or as UTF-16
            raw = raw.decode(json.detect_encoding(raw)).encode()
        return _parse(raw)
    except UnicodeError:
        raise Invalid("Line 1: this is not text in UTF-8 or UTF-16.", line=1) from None
    except Invalid as problem:
        raise Invalid(
            "Line 1: this is neither the header of a memoryhub export, nor a conversation or a "
            f"message, nor the start of what mem0's get_all returns. {problem.detail}",
            line=1,
        ) from None


def _parse(raw: bytes) -> Any:
    if len(raw) > LINE_BYTES:
        raise TooLarge(f"One JSON value may have {limits.describe_size(LINE_BYTES)}.")
    try:
        value = orjson.loads(raw)
    except orjson.JSONDecodeError as error:
        raise Invalid(f"It is not valid JSON: {error.msg}.", code="malformed_json") from None
    check_depth(value)
    if b"\\u0000" in raw and "\x00" in "".join(limits.strings(value)):
        raise Invalid("It holds a null character, which cannot be stored.")
    return value


class _StoredFiles:
    """The files that stand ahead of a row, and those that this import has stored."""

    def __init__(self) -> None:
        self._pending: dict[str, IO[bytes]] = {}
        self._names: list[str] = []

    def receive(self, column: Any, data: Any) -> None:
        known = [name for t in layout.exported_tables() for name in tables.file_fields(t.model)]
        if column not in known:
            raise Invalid(f"'file' is one of {', '.join(sorted(set(known)))}.")
        try:
            piece = base64.b64decode(data, validate=True)
        except (binascii.Error, TypeError, ValueError):
            raise Invalid("'data' must be Base64.") from None
        if column not in self._pending:
            self._pending[column] = tempfile.TemporaryFile(dir=settings.DATA_DIR)  # noqa: SIM115
        self._pending[column].write(piece)
        check_upload_size(self._pending[column].tell())

    def match(self, table: Table, row: dict[str, Any]) -> bool:
        """Whether the row has files. It can never name one that is stored already."""
        columns = tables.file_fields(table.model)
        if not all(isinstance(row.get(name, False), bool) for name in columns):
            raise Invalid(f"{' and '.join(columns)} are true or false; the bytes stand above.")
        if not all(name in columns and row.get(name) for name in self._pending):
            raise Invalid("The file above does not belong to this row.")
        for name in columns:
            if row.get(name):
                self._pending.setdefault(name, io.BytesIO())  # an empty file has no lines
        return bool(self._pending)

    def keep(self, row: Model) -> None:
        for column, content in self._pending.items():
            content.seek(0)
            with files.saved(File(content)) as name:
                self._names.append(name)
                setattr(row, column, name)

    def drop_pending(self) -> None:
        while self._pending:
            self._pending.popitem()[1].close()

    def delete(self) -> None:
        for name in self._names:
            default_storage.delete(name)
