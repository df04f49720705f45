"""Fixed SQL, for what runs before every reply. PostgreSQL plans it once for each connection.

Composing a query with the ORM and planning it anew costs several times what running it does.

One plan serves small and huge owners alike. So a lookup by ids checks the owner with
IS NOT DISTINCT FROM, which uses no index: no plan can then read all that the owner has.
"""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

import psycopg
from django.db import connection
from django.db.models import Model


def run(sql: str, params: Sequence[Any] | Mapping[str, Any]) -> list[tuple[Any, ...]]:
    """The rows of a statement, if it has any. It joins Django's connection and transaction."""
    connection.ensure_connection()
    # Django's own cursors put the values into the text, which then cannot be prepared.
    binding = psycopg.Cursor(connection.connection)
    binding.format = psycopg.pq.Format.BINARY
    wrap: Any = (
        connection.make_debug_cursor if connection.queries_logged else connection.make_cursor
    )
    with wrap(binding) as cursor:
        cursor.execute(sql, params)
        return cursor.fetchall() if binding.rownumber is not None else []


def columns(model: type[Model], alias: str) -> str:
    """All of a model's columns, in the order that ``instances`` reads them."""
    return ", ".join(f'{alias}."{field.column}"' for field in model._meta.concrete_fields)


def instances(row: Sequence[Any], *models: type[Model]) -> list[Any]:
    """One of each model, from its ``columns``; None where an outer join found no row."""
    start, found = 0, []
    for model in models:
        names = _names(model)
        own, start = row[start : start + len(names)], start + len(names)
        found.append(None if own[0] is None else model.from_db(connection.alias, names, own))
    return found


@cache
def _names(model: type[Model]) -> list[str]:
    return [field.attname for field in model._meta.concrete_fields]
