"""Writes what the caller may read of a user, an agent or a workspace, as of one moment."""

import base64
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any

from django.conf import settings
from django.core.files.storage import default_storage
from django.db import connection, transaction
from django.db.models import Exists, F, OuterRef, QuerySet
from django.http import FileResponse
from django.utils import timezone

from apps.audit import services as audit
from apps.conversations.models import Message
from apps.core.limits import KIB
from apps.core.registry import Owner, Table
from apps.privacy import tables
from apps.transfer.services import layout
from apps.transfer.services.layout import Progress
from apps.workspaces import access
from apps.workspaces.api.json import dumps
from apps.workspaces.callers import Ability, Caller
from apps.workspaces.identities import Identity
from apps.workspaces.models import Agent, Pause, Subject, Workspace

FILE_BYTES_PER_LINE = 768 * KIB

Part = tuple[Table, QuerySet[Any]]


def export_subject(caller: Caller, who: Identity, progress: Progress | None = None) -> IO[bytes]:
    """An open temporary file, which is gone once closed. For an unknown user it has no rows."""
    caller.require(Ability.READ_MEMORY)
    with _snapshot():
        subject = access.find_subject(caller, who)
        parts = _parts(Owner.SUBJECT, who.agent.subjects.filter(digest=who.digest))
        ids: dict[str, Any] = {
            "agent_id": who.agent.id,
            "subject_id": subject.id if subject else None,
        }
        return _write(caller, layout.USER, parts, progress, **ids)


def export_agent(caller: Caller, agent: Agent, progress: Progress | None = None) -> IO[bytes]:
    caller.require(Ability.MANAGE)
    access.check_agent(caller, agent)
    with _snapshot():
        parts = _of_agents(caller, access.agents(caller).filter(id=agent.id))
        left_out = users_left_out(caller, agent)
        return _write(caller, layout.AGENT, parts, progress, left_out, agent_id=agent.id)


def export_workspace(caller: Caller, progress: Progress | None = None) -> IO[bytes]:
    caller.require(Ability.ADMINISTER)
    with _snapshot():
        own, *shared = _parts(Owner.WORKSPACE, Workspace.objects.filter(id=caller.workspace_id))
        # Shared stores come last, since they link to agents, users and notes.
        parts = [own, *_of_agents(caller, access.agents(caller)), *shared]
        return _write(caller, layout.WORKSPACE, parts, progress, users_left_out(caller))


def users_left_out(caller: Caller, agent: Agent | None = None) -> int:
    """How many users of the workspace, or of one agent, the caller may not read."""
    everyone = Subject.objects.filter(agent__in=[agent] if agent else access.agents(caller))
    return everyone.exclude(standing__in=caller.reach).count()


def download(export: IO[bytes]) -> FileResponse:
    return FileResponse(
        export,
        as_attachment=True,
        filename=f"memoryhub-{timezone.now():%Y-%m-%d}.jsonl",
        content_type=layout.MEDIA_TYPE,
        headers={"Cache-Control": "no-store"},
    )


@contextmanager
def _snapshot() -> Iterator[None]:
    is_outermost = not connection.in_atomic_block
    with transaction.atomic(), connection.cursor() as cursor:
        if is_outermost:
            cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
        yield


def _parts(owner: Owner, owners: QuerySet[Any]) -> list[Part]:
    exported = (table for table in tables.owned_by(owner) if table.exported)
    return [(table, tables.rows_of(table, owners)) for table in exported]


def _of_agents(caller: Caller, agents: QuerySet[Agent]) -> list[Part]:
    subjects = access.subjects(caller).filter(agent__in=agents)
    parts = [*_parts(Owner.AGENT, agents), *_parts(Owner.SUBJECT, subjects)]
    if caller.can(Ability.ADMINISTER):
        return parts
    return [(table, rows) for table, rows in parts if table.model is not Pause]


def _write(
    caller: Caller,
    scope: str,
    parts: list[Part],
    progress: Progress | None,
    left_out: int = 0,
    **ids: Any,
) -> IO[bytes]:
    # Through a file, so that a slow reader holds no transaction open.
    out = tempfile.TemporaryFile(dir=settings.DATA_DIR)  # noqa: SIM115
    counts = {table.store: rows.count() for table, rows in parts}
    total, done = sum(counts.values()), 0
    header = {"format": layout.FORMAT, "version": layout.VERSION, "scope": scope}
    _put(
        out, {**header, "exported_at": timezone.now(), "counts": counts, "users_left_out": left_out}
    )
    for table, rows in parts:
        for row in _readable_rows(caller, table, rows):
            for column in tables.file_fields(table.model):
                row[column] = _put_file(out, row[column], column)
            _put(out, {"store": table.store, "row": row})
            done += 1
            if progress:
                progress(done, total)
    _put(out, {"end": done})
    people = next(rows for table, rows in parts if table.model is Subject).values_list(
        "id", flat=True
    )
    audit.retrieved(caller, f"{scope}.export", subject_ids=people, counts=counts, **ids)
    out.seek(0)
    return out


def _readable_rows(caller: Caller, table: Table, rows: QuerySet[Any]) -> Iterator[dict[str, Any]]:
    names = list(layout.columns(table))
    if table.model is Agent and not caller.can(Ability.ADMINISTER):
        names.remove("identity_key")
    if table.model is Subject:
        pause = Pause.objects.filter(agent=OuterRef("agent"), digest=OuterRef("digest"))
        rows = rows.annotate(paused=Exists(pause), under=F("subscriber__external_id"))
        names += ["paused", "under"]
    # A row with a file also has that file's whole text.
    chunk = 5 if tables.file_fields(table.model) else 200
    for row in rows.order_by(table.path, "id").values(*names).iterator(chunk):
        if table.model is Subject:
            row["subscriber"] = row.pop("under")
        if table.model is Message and caller.kind == "user" and row["role"] == Message.Role.SYSTEM:
            row["content"] = ""  # the operator's prompt is not the user's to read
        yield row


def _put_file(out: IO[bytes], name: str, column: str) -> bool:
    """Write a file's bytes ahead of its row, and say whether there is one."""
    try:
        file = default_storage.open(name) if name else None
    except FileNotFoundError:
        return False
    if file is None:
        return False
    with file:
        while data := file.read(FILE_BYTES_PER_LINE):
            _put(out, {"file": column, "data": base64.b64encode(data).decode()})
    return True


def _put(out: IO[bytes], line: dict[str, Any]) -> None:
    out.write(dumps(line) + b"\n")
