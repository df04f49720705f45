"""Makes a small workspace large, by copying a row of each table in SQL."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from uuid import UUID

from django.db import connection
from django.db.models import Model

from apps.audit.models import Entry as AuditEntry
from apps.conversations.models import Message, Thread
from apps.dashboard.models import RecallTally
from apps.dashboard.services.tallies import tally_recalls
from apps.index.models import Entry as IndexEntry
from apps.jobs.models import Job
from apps.memories.models import Evidence, Note, Revision

NOTES, AUDIT_ROWS, USERS = 100_000, 1_000_000, 2000
HEAVY = 20  # one user has this part of everything: a twentieth
THREAD_LENGTH = 20

# Row n of `total` is dated within the last 29 days, and its id begins with that time.
_FUNCTIONS = """
    CREATE FUNCTION pg_temp.at(n int, total int) RETURNS timestamptz LANGUAGE sql STABLE
    RETURN current_setting('fill.end')::timestamptz - interval '29 days' * (1 - n::float / total);
    CREATE FUNCTION pg_temp.id(tag int, n int, total int) RETURNS uuid LANGUAGE sql STABLE
    RETURN (lpad(to_hex((date_part('epoch', pg_temp.at(n, total)) * 1000)::bigint), 12, '0')
        || '700' || to_hex(tag) || '80000000' || lpad(to_hex(n), 8, '0'))::uuid;
    SELECT set_config('fill.end', (now() - interval '1 minute')::text, false);
"""


def fill(note: Note, message: Message, scale: float) -> None:
    """The owner of both rows becomes the heavy user."""
    notes, entries, users = (int(size * scale) for size in (NOTES, AUDIT_ROWS, USERS))
    _run(_FUNCTIONS, "SET session_replication_role = replica", "SET maintenance_work_mem = '256MB'")
    _fill_memory(note, message, notes, users)
    _fill_log(note, entries, notes, users)
    _run("SET session_replication_role = DEFAULT", "VACUUM ANALYZE", "CHECKPOINT")
    RecallTally.objects.all().delete()  # it has already passed the rows' times
    tally_recalls()  # as beat does every minute


def _owner(heavy: UUID, users: int, n: str) -> str:
    other = _id(1, f"({n}) / {HEAVY} * 7 % {users}", users)
    return f"CASE WHEN ({n}) % {HEAVY} = 0 THEN '{heavy}'::uuid ELSE {other} END"


def _fill_memory(note: Note, message: Message, count: int, users: int) -> None:
    """Each note comes with its message, quote, history, index entry and job."""
    named = {"external_id": "'customer-' || n", "digest": "md5(n::text)"}
    _copy(note.subject, users, id=_id(1, "n", users), **named)
    threads, at = count // THREAD_LENGTH, f"pg_temp.at(n, {count})"
    owner = _owner(note.subject_id, users, f"n / {THREAD_LENGTH}")
    note_id, message_id = _id(2, "n", count), _id(4, "n", count)
    words = "'I met Person' || n % 97 || ' in Town' || n % 31 || ' about the order ' || n || '.'"
    _copy(
        Thread.objects.get(id=message.thread_id),
        threads,
        id=_id(3, "n", threads),
        subject_id=_owner(note.subject_id, users, "n"),
        name="'thread-' || n",
        length=str(THREAD_LENGTH),
        review_due_at="NULL",
    )
    _copy(
        message,
        count,
        id=message_id,
        subject_id=owner,
        thread_id=_id(3, f"n / {THREAD_LENGTH}", threads),
        position=f"n % {THREAD_LENGTH}",
        external_id="''",
        content=words,
        **dict.fromkeys(["at", "received_at", "processed_at"], at),
    )
    is_replaced = "n % 10 = 3"
    _copy(
        note,
        count,
        id=note_id,
        subject_id=owner,
        text_digest="md5(n::text)",
        key="''",
        lesson_of_id="NULL",
        source="'extracted'",
        kind="CASE WHEN n % 10 = 1 THEN 'preference' ELSE 'fact' END",
        status=f"CASE WHEN {is_replaced} THEN 'superseded' ELSE 'active' END",
        superseded_by_id=f"CASE WHEN {is_replaced} THEN {_id(2, 'n + 1', count)} END",
        recall_count="n % 7",
        **dict.fromkeys(["title", "text"], words),
        **dict.fromkeys(["created_at", "said_at", "last_said_at", "updated_at"], at),
    )
    quoted = {"note_id": note_id, "message_id": message_id, "quote": words}
    _copy(Evidence.objects.earliest("id"), count, id=_id(5, "n", count), **quoted)
    step = {"note_id": note_id, "text": words, "created_at": at}
    created = {"event": "'created'", "actor_kind": "'system'"}
    _copy(Revision.objects.earliest("id"), count, id=_id(6, "n", count), **step, **created)
    edited = {"event": "'edited'", "actor_kind": "'member'"}
    _copy(Revision.objects.earliest("id"), count, every=50, id=_id(7, "n", count), **step, **edited)
    indexed = IndexEntry.objects.get(item_id=note.id)
    _copy(indexed, count, id=f"n + {indexed.id + 10**6}", scope_id=owner, item_id=note_id)
    job = Job.objects.filter(subject_id=note.subject_id).earliest("id")
    _copy(job, count, every=2, id=_id(8, "n", count), subject_id=owner, status="'done'")


def _fill_log(note: Note, count: int, notes: int, users: int) -> None:
    """Four in five entries are recalls of ten notes, and the others are writes."""
    served = [str(it) for it in note.subject.notes.order_by("id").values_list("id", flat=True)[:10]]
    is_write = "n % 5 = 4"
    with _without_indexes(AuditEntry):
        _copy(
            AuditEntry.objects.filter(subject_id=note.subject_id).earliest("id"),
            count,
            id=_id(9, "n", count),
            timestamp=f"pg_temp.at(n, {count})",
            subject_id=_owner(note.subject_id, users, "n"),
            actor_kind="'key'",
            action=f"CASE WHEN {is_write} THEN 0 ELSE 3 END",
            event=f"CASE WHEN {is_write} THEN 'note.store' ELSE 'recall.context' END",
            object_ids=f"CASE WHEN {is_write} THEN ARRAY[{_id(2, f'n % {notes}', notes)}] "
            f"ELSE '{{{','.join(served)}}}'::uuid[] END",
            counts=f"""CASE WHEN {is_write} THEN '{{}}'::jsonb ELSE '{{"note": 10}}' END""",
        )


def _id(tag: int, n: str, total: int) -> str:
    return f"pg_temp.id({tag}, {n}, {total})"


def _copy(row: Model, count: int, every: int = 1, **given: str) -> None:
    """`given` has SQL, in terms of n, for the columns that are to differ from the row's."""
    columns = [str(field.column) for field in row._meta.concrete_fields]
    values = ", ".join(given.get(column, f't."{column}"') for column in columns)
    names, table = ", ".join(f'"{column}"' for column in columns), row._meta.db_table
    _run(
        f"INSERT INTO {table} ({names}) SELECT {values} "
        f"FROM (SELECT * FROM {table} WHERE id = '{row.pk}' LIMIT 1) t, "
        f"generate_series(0, {count - 1}, {every}) n"
    )


@contextmanager
def _without_indexes(model: Any) -> Iterator[None]:
    """Building them afterwards is several times quicker."""
    with connection.schema_editor() as editor:
        for index in model._meta.indexes:
            editor.remove_index(model, index)
        yield
        for index in model._meta.indexes:
            editor.add_index(model, index)


def _run(*statements: str) -> None:
    with connection.cursor() as cursor:
        for statement in statements:
            cursor.execute(statement)
