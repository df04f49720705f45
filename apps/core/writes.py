"""Writes whose results nobody waits for. Inside ``together`` they are sent as one statement.

They wait only until a statement names a table that they change, so the code around them reads
what it has written. A constraint that they break raises then, or at the end of the block.
"""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from datetime import UTC, datetime
from functools import cache
from typing import Any
from uuid import UUID

from django.db import DEFAULT_DB_ALIAS, connection, transaction
from django.db.models import Model

from apps.core import statements

_MOST_AT_ONCE = 12  # each combination is a statement for PostgreSQL to plan and keep
_CHANGED = re.compile(r"(?:INSERT INTO|DELETE FROM|UPDATE) (?!SET\b|SKIP\b)(\w+)")


class _Waiting:
    def __init__(self, *, unhurried: bool = False) -> None:
        self._result = "set_config('synchronous_commit', 'off', true)" if unhurried else ""
        self._clear()

    def add(self, steps: Sequence[str], params: Sequence[Any], *, only_inserts: bool) -> None:
        """The parts of one statement do not see each other, which only plain inserts can bear."""
        sql = " ".join(steps)
        in_the_way = self._revised if only_inserts else self._changed
        if len(self._steps) >= _MOST_AT_ONCE or any(table in sql for table in in_the_way):
            self.send()
        for step in steps:
            self._steps.append(step.replace("{before}", f"step{len(self._steps) - 1}"))
        self._params += params
        tables = _tables_changed_by(sql)
        self._changed |= tables
        self._revised |= frozenset() if only_inserts else tables

    def send(self) -> None:
        named = ", ".join(f"step{place} AS ({step})" for place, step in enumerate(self._steps))
        params = self._params
        self._clear()
        if named:
            statements.run(f"WITH {named} SELECT {self._result}", params)

    def __call__(self, execute: Callable[..., Any], sql: str, *rest: Any) -> Any:
        if sql.startswith("ROLLBACK TO"):  # what still waits was written after that savepoint
            self._clear()
        elif "SAVEPOINT" in sql or any(table in sql for table in self._changed):
            self.send()
        return execute(sql, *rest)

    def _clear(self) -> None:
        self._steps: list[str] = []
        self._params: list[Any] = []
        self._changed: set[str] = set()
        self._revised: set[str] = set()


def _waiting() -> _Waiting | None:
    return next((it for it in connection.execute_wrappers if isinstance(it, _Waiting)), None)


@contextmanager
def together(*, savepoint: bool = True) -> Iterator[None]:
    """As ``transaction.atomic``."""
    with transaction.atomic(savepoint=savepoint), _gathered():
        yield


def unhurried() -> AbstractContextManager[None]:
    """For what a read leaves behind. Unless they join a transaction, these writes wait for no disk.

    They are committed at the end of the block, and PostgreSQL flushes them within a second.
    """
    return _gathered(unhurried=not connection.in_atomic_block)


@contextmanager
def _gathered(*, unhurried: bool = False) -> Iterator[None]:
    if _waiting():
        yield
        return
    with connection.execute_wrapper(waiting := _Waiting(unhurried=unhurried)):
        yield
    waiting.send()


def write(*steps: str, params: Sequence[Any], only_inserts: bool = False) -> None:
    """Fixed SQL with positional values. A step reads what the last one returned as ``{before}``."""
    waiting = _waiting()
    batch = waiting or _Waiting()
    batch.add(steps, params, only_inserts=only_inserts)
    if not waiting:
        batch.send()


def insert(*rows: Model) -> None:
    """New rows of one model, which have their ids."""
    write(_insert_sql(type(rows[0])), params=[as_json(rows)], only_inserts=True)
    for row in rows:
        row._state.adding, row._state.db = False, DEFAULT_DB_ALIAS


def update(row: Model, fields: Sequence[str]) -> None:
    write(_update_sql(type(row), tuple(fields)), params=[as_json([row]), row.pk])


def rows_of(model: type[Model]) -> str:
    """SQL that turns ``as_json`` back into rows. One value costs far less than one for a cell."""
    return f"json_populate_recordset(NULL::{model._meta.db_table}, %s::json)"


def as_json(rows: Sequence[Model]) -> str:
    fields = rows[0]._meta.concrete_fields
    cells = [{it.column: getattr(row, it.attname) for it in fields} for row in rows]
    return json.dumps(cells, ensure_ascii=False, default=_as_text)


def _as_text(value: UUID | datetime | bytes | memoryview) -> str:
    if isinstance(value, UUID):
        return value.hex
    return value.astimezone(UTC).isoformat() if isinstance(value, datetime) else f"\\x{value.hex()}"


@cache
def _tables_changed_by(sql: str) -> frozenset[str]:
    return frozenset(_CHANGED.findall(sql))


@cache
def _insert_sql(model: type[Model]) -> str:
    return f"INSERT INTO {model._meta.db_table} SELECT * FROM {rows_of(model)}"


@cache
def _update_sql(model: type[Model], fields: tuple[str, ...]) -> str:
    names = ", ".join(f'"{it.column}"' for it in model._meta.concrete_fields if it.name in fields)
    return (
        f"UPDATE {model._meta.db_table} SET ({names}) = (SELECT {names} FROM {rows_of(model)}) "
        "WHERE id = %s"
    )
