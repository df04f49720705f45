"""Fixed SQL, for what runs before every reply. PostgreSQL plans it once for each connection.

Composing a query with the ORM and planning it anew costs several times what running it does.

One plan serves small and huge owners alike. So a lookup by ids checks the owner with
IS NOT DISTINCT FROM, which uses no index: no plan can then read all that the owner has.
PostgreSQL plans anew each time if the values let it expect less work; a subselect hides them.
"""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

import psycopg
from django.db import DEFAULT_DB_ALIAS, connections
from django.db.models import Model

Params = Sequence[Any] | Mapping[str, Any]


def run(sql: str, params: Params) -> list[tuple[Any, ...]]:
    """The rows of a statement, if it has any. It joins Django's connection and transaction."""
    database: Any = connections[DEFAULT_DB_ALIAS]
    database.ensure_connection()
    sql, binding = _cursor_for(database.connection, sql)
    wrap = database.make_debug_cursor if database.queries_logged else database.make_cursor
    try:
        wrap(binding).execute(sql, params)
        return binding.fetchall() if binding.rownumber is not None else []
    finally:  # the cursor stays, but neither the rows nor the values may
        if binding.pgresult:
            binding.pgresult.clear()
        binding._reset()


def _cursor_for(connection: psycopg.Connection, sql: str) -> tuple[str, psycopg.Cursor]:
    """A cursor that is given the very same string again keeps its adapters, which halves its work.

    Django's own cursors put the values into the text, which then cannot be prepared.
    """
    kept = vars(connection).setdefault("kept_cursors", {})
    if sql not in kept:
        cursor = psycopg.Cursor(connection)
        cursor.format = psycopg.pq.Format.BINARY
        kept[sql] = sql, cursor
    return kept[sql]


def columns(model: type[Model], alias: str) -> str:
    """All of a model's columns, in the order that ``instances`` reads them."""
    return ", ".join(f'{alias}."{field.column}"' for field in model._meta.concrete_fields)


def instances(row: Sequence[Any], *models: type[Model]) -> list[Any]:
    """One of each model, from its ``columns``; None where an outer join found no row."""
    start, found = 0, []
    for model in models:
        names = _names(model)
        own, start = row[start : start + len(names)], start + len(names)
        found.append(None if own[0] is None else model.from_db(DEFAULT_DB_ALIAS, names, own))
    return found


@cache
def _names(model: type[Model]) -> list[str]:
    return [field.attname for field in model._meta.concrete_fields]
