"""The log as CSV that a spreadsheet opens as text, never as formulas."""

import csv
import io
import json
from collections.abc import Iterator
from typing import Any

from django.db.models import QuerySet

from apps.audit.models import ACTION_NAMES
from apps.workspaces.api.paging import paginate

BATCH = 2000
COLUMNS = [
    *("id", "at", "action", "event", "actor_kind", "actor_id", "actor_name"),
    *("agent_id", "user_id", "object_ids", "counts", "changes"),
]


def as_text(value: object) -> str:
    text = "" if value is None else str(value)
    starts_formula = text.lstrip().startswith(tuple("=+-@＝＋－＠")) or text.startswith(
        ("\t", "\r")
    )
    return f"'{text}" if starts_formula else text


def stream(entries: QuerySet[Any]) -> Iterator[str]:
    """Newest first, a batch at a time. The entries must be annotated with ``actor_name``."""
    yield "\ufeff" + _lines([COLUMNS])  # the mark tells Excel that it is UTF-8
    cursor = None
    while True:
        rows, cursor = paginate(entries, limit=BATCH, cursor=cursor)
        yield _lines([_values(entry) for entry in rows])
        if cursor is None:
            return


def _values(entry: Any) -> list[Any]:
    return [
        *(entry.id, entry.timestamp.isoformat(), ACTION_NAMES[entry.action], entry.event),
        *(entry.actor_kind, entry.actor_id, entry.actor_name, entry.agent_id, entry.subject_id),
        " ".join(map(str, entry.object_ids)),
        *(json.dumps(each) if each else "" for each in (entry.counts, entry.changes)),
    ]


def _lines(rows: list[list[Any]]) -> str:
    out = io.StringIO()
    # All quoted, or a spreadsheet that splits at semicolons would start a cell inside a name.
    csv.writer(out, quoting=csv.QUOTE_ALL).writerows(map(as_text, row) for row in rows)
    return out.getvalue()
