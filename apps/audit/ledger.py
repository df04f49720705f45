"""The ledger of erasures and revocations, which outlives the database.

An entry is written to the database with the change that it tells of, and to a file of its own
once that has committed. A restore replaces the rows but not the files, so the files that no row
matches are the changes to make again. Entries hold ids, offsets and keyed hashes, never content.
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import partial
from typing import Any
from uuid import UUID

import orjson
from django.core.exceptions import ValidationError
from django.core.files.base import ContentFile
from django.core.files.storage import storages
from django.db import transaction
from django.db.models import Model
from django.utils.crypto import salted_hmac

from apps.audit.models import LedgerEntry

Kind = LedgerEntry.Kind
STORAGE = "ledger"

_is_recording: ContextVar[bool] = ContextVar("is_recording", default=True)


class Unreadable(Exception):
    """Its argument says why."""


def record(kind: str, ids: Iterable[UUID] = (), *, agent: Any = None, **columns: Any) -> None:
    """Call it in the transaction of the change."""
    if not _is_recording.get():
        return
    if agent:
        columns |= {"workspace_id": agent.workspace_id, "agent_id": agent.id}
    entry = LedgerEntry.objects.create(kind=kind, ids=list(ids), **columns)
    transaction.on_commit(partial(_write, entry), robust=True)


@contextmanager
def not_recording() -> Iterator[None]:
    """For changes that are made because an entry says so."""
    token = _is_recording.set(False)
    try:
        yield
    finally:
        _is_recording.reset(token)


def record_deletion(
    model: type[Model], ids: Iterable[UUID], agent: Any = None, **owner: Any
) -> None:
    """For rows that go with all that hangs on them, and leave nothing to mend."""
    if ids := list(ids):
        record(Kind.ROWS, ids, agent=agent, details={"model": model._meta.label}, **owner)


def record_closing(workspace_id: UUID, row: Model, *switches: str, **more: Any) -> None:
    """For switches that let something be learned, read or written. Only closing is made again.

    ``removed`` says that the row itself gave the access, and ``origins`` has ``keyed`` ones.
    """
    if switches or any(more.values()):
        details = {"model": row._meta.label, "switches": switches, **more}
        record(Kind.CLOSED, [row.pk], workspace_id=workspace_id, details=details)


@contextmanager
def watching(workspace_id: UUID, row: Model, *switches: str) -> Iterator[None]:
    """Record those of a row's switches that are turned off within the block."""
    were_on = [name for name in switches if getattr(row, name)]
    yield
    record_closing(workspace_id, row, *(name for name in were_on if not getattr(row, name)))


def keyed(text: str) -> str:
    return salted_hmac("ledger", text, algorithm="sha256").hexdigest()[:32]


def write_missing_files() -> None:
    """For entries that a crash kept from their file, or that another machine wrote."""
    for entry in LedgerEntry.objects.filter(id__in=list(_rows() - _files())).iterator():
        _write(entry)


def unapplied() -> list[LedgerEntry]:
    """The entries that this database has not seen, oldest first. They are not saved yet."""
    return _read(_files() - _rows())  # files first: a row commits before its file is written


def check_files() -> None:
    _read(_files())


def _rows() -> set[UUID]:
    return set(LedgerEntry.objects.values_list("id", flat=True))


def _files() -> set[UUID]:
    try:
        names = storages[STORAGE].listdir("")[1]
    except FileNotFoundError:
        return set()
    except Exception as error:  # each storage has errors of its own
        raise Unreadable(f"it cannot be listed: {type(error).__name__}") from None
    found = set()
    for name in names:
        with suppress(ValueError):
            found.add(UUID(name.removesuffix(".json")))
    return found


def _write(entry: LedgerEntry) -> None:
    columns = {field.name: getattr(entry, field.name) for field in LedgerEntry._meta.fields}
    storages[STORAGE].save(f"{entry.id}.json", ContentFile(orjson.dumps(columns)))


def _read(ids: Iterable[UUID]) -> list[LedgerEntry]:
    entries = []
    for name in (f"{id_}.json" for id_ in ids):
        try:
            with storages[STORAGE].open(name) as file:
                entry = LedgerEntry(**orjson.loads(file.read()))
            entry.clean_fields()  # which also gives ids and times their types
            entry.ids = [UUID(str(each)) for each in entry.ids]
        except (TypeError, ValueError, ValidationError):
            raise Unreadable(f"{name} is damaged: copy it again, or delete it") from None
        entries.append(entry)
    return sorted(entries, key=lambda entry: (entry.created_at, entry.id))
