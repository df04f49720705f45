"""Turns a file's rows into rows of ours. A link can only lead to an earlier row of that file."""

from collections.abc import Callable
from datetime import datetime
from typing import Any, NamedTuple
from uuid import UUID

from django.db import IntegrityError, models, transaction
from django.db.models import Model

from apps.conversations.models import Message
from apps.core.errors import Conflict, Invalid
from apps.core.registry import Owner, Table
from apps.memories.models import Evidence, Note
from apps.transfer.services import layout, values
from apps.transfer.services.homes import Home, Homes
from apps.transfer.services.layout import Imported, at
from apps.workspaces.models import (
    Agent,
    Attributed,
    LinkedIdentity,
    Pause,
    Subject,
    Subscriber,
    Workspace,
)

BATCH = 500


class Line(NamedTuple):
    number: int
    home: Home
    row: Any


class Rows:
    def __init__(
        self, homes: Homes, agent: Agent | None, keep_files: Callable[[Model], None]
    ) -> None:
        self.homes, self._agent, self._keep_files = homes, agent, keep_files
        self.result = Imported()
        self._known: dict[type[Model], dict[UUID, Home]] = {
            column.related_model: {}  # type: ignore[misc]
            for table in layout.exported_tables()
            for column in layout.columns(table).values()
            if column.is_relation
        }
        self._subscribers: dict[UUID, UUID] = {}
        self._skipped: set[tuple[Any, UUID]] = set()
        self._edited_at: dict[UUID, datetime] = {}
        self._pauses: list[Line] = []
        self._self_links: list[tuple[Line, str, UUID]] = []
        self._table: Table | None = None
        self._batch: list[Line] = []

    def add(self, number: int, table: Table, given: dict[str, Any], *, has_files: bool) -> None:
        if table is not self._table or len(self._batch) >= BATCH or has_files:
            self._flush()
        self._table = table
        if table.model is Subject:
            self._add_subject(table, given)
            return
        row = _plain_columns(table, given)
        if table.path == "id":
            is_workspace = isinstance(row, Workspace)
            self._register(
                table, self.homes.workspace(row) if is_workspace else self.homes.agent(row)
            )
            return
        if self._hangs_on_skipped(table, given):
            self._skip(table, row.id)
            return
        line = Line(number, self._home_of(table, given), row)
        if isinstance(row, Subscriber):
            self._add_subscriber(table, line)
        elif isinstance(row, LinkedIdentity):
            self._count(table.store, self.homes.link(line.home, row))
        elif isinstance(row, Pause):
            self._pauses.append(line)
        elif not self._survives(line, given):
            self._skip(table, row.id)
        else:
            self._link(table, line, given)
            values.check_row(row)
            self._mark_reworded(row, given)
            if table.expires:
                values.start_retention(table, row, given, line.home.agent)
            self._batch.append(line)
            if has_files:
                self._flush(with_files=True)

    def finish(self) -> None:
        self._flush()
        self._check_self_links()
        for number, home, pause in self._pauses:
            with at("line", number):
                self._count("pauses", self.homes.pause(home.row, pause))
        self.homes.pause_users()

    def _add_subject(self, table: Table, given: dict[str, Any]) -> None:
        paused, subscriber = given.pop("paused", False), given.pop("subscriber", None)
        if not isinstance(paused, bool) or not isinstance(subscriber, str | None):
            raise Invalid("'paused' is true or false, and 'subscriber' is a string or null.")
        row = _plain_columns(table, given)
        agent = self._agent or self._parent(Agent, "agent", given).row
        row.agent_id = _id(given["agent"], "agent") if given.get("agent") else None
        if home := self.homes.subject(agent, row, subscriber, paused):
            self._register(table, home)
        else:
            self._skip(table, row.id)

    def _add_subscriber(self, table: Table, line: Line) -> None:
        if found := self.homes.subscriber(line.home.row, line.row):
            self._subscribers[line.row.id] = found[0].id
            self._known[Subscriber][line.row.id] = line.home
            self._count(table.store, found[1])
        else:
            self._skip(table, line.row.id)

    def _mark_reworded(self, row: Model, given: dict[str, Any]) -> None:
        """In a file of version 0.1.0, only the dates show that a quote is of an earlier wording."""
        if isinstance(row, Note) and row.version > 1:
            self._edited_at[row.id] = row.said_at
        elif isinstance(row, Evidence) and "reworded" not in given:
            row.reworded = self._edited_at.get(row.note_id, row.said_at) > row.said_at

    def _survives(self, line: Line, given: dict[str, Any]) -> bool:
        """Whether no erasure has taken the row since. What it lost then, it loses now."""
        _, home, row = line
        if isinstance(row, Message) and not self.homes.carry_guest(home, row):
            return False
        if isinstance(row, Note):
            home.follow_succession(
                row, given.get("superseded_by") and _id(given["superseded_by"], "superseded_by")
            )
        for name, link in _links(type(row)):
            target = given.get(name) if link.related_model is type(row) else None
            if target is not None and home.erased.took(_id(target, name)):
                given[name] = None
        return self.homes.keep_closed(row) and home.erased.spares(row)

    def _hangs_on_skipped(self, table: Table, given: dict[str, Any]) -> bool:
        return bool(self._skipped) and any(
            (link.related_model, _id(given[name], name)) in self._skipped
            for name, link in _links(table.model)
            if link.remote_field.on_delete is models.CASCADE and given.get(name) is not None
        )

    def _skip(self, table: Table, source_id: UUID) -> None:
        self._skipped.add((table.model, source_id))
        self.result.skipped[table.store] += 1

    def _register(self, table: Table, home: Home) -> None:
        self._known[table.model][home.source_id] = home
        self._count(table.store, home.is_new)

    def _count(self, store: str, is_new: bool) -> None:
        (self.result.added if is_new else self.result.already_there)[store] += 1

    def _parent(self, model: Any, name: str, given: dict[str, Any]) -> Home:
        if home := self._known[model].get(_id(given.get(name), name)):
            return home
        raise Invalid(f"'{name}' must be the id of a {model._meta.verbose_name} above.", field=name)

    def _home_of(self, table: Table, given: dict[str, Any]) -> Home:
        name = layout.owner_link(table)
        home = self._parent(layout.columns(table)[name].related_model, name, given)
        if home.owner is not table.owner:
            raise Invalid(f"'{name}' leads to a row that has no {table.store}.", field=name)
        return home

    def _link(self, table: Table, line: Line, given: dict[str, Any]) -> None:
        _, home, row = line
        source_id, row.id = row.id, home.id_for(row.id)
        for name, column in layout.columns(table).items():
            if isinstance(column, models.ForeignKey):
                setattr(row, column.attname, self._target(line, column, given))
            elif name == "job_id":  # jobs stay behind, and the id must not name one that is here
                row.job_id = None if column.null else row.id
        if isinstance(row, Attributed):
            row.via = home.vias.get(row.via, home.vias.get(None))
        if table.model in self._known:
            self._known[table.model][source_id] = home

    def _target(self, line: Line, link: Any, given: dict[str, Any]) -> UUID | None:
        name, model = link.name, link.related_model
        if given.get(name) is None and link.null:
            return None
        source_id = _id(given.get(name), name)
        if model is link.model:  # it may point ahead
            self._self_links.append(
                (Line(line.number, line.home, (model, line.row.id)), name, source_id)
            )
            return line.home.id_for(source_id)
        if source_id not in self._known[model] and link.remote_field.on_delete is models.SET_NULL:
            return None  # it led to something that the exporter could not read
        home = self._parent(model, name, given)
        is_own_agent = model is Agent and home.row.id == getattr(line.home.row, "agent_id", None)
        if not (home is line.home or is_own_agent or line.home.owner is Owner.WORKSPACE):
            raise Invalid(f"'{name}' leads to a row of someone else.", field=name)
        if model is Subscriber:
            return self._subscribers[source_id]
        return home.row.id if isinstance(home.row, model) else home.id_for(source_id)

    def _check_self_links(self) -> None:
        leads_to = {line.row[1]: line.home.id_for(target) for line, _, target in self._self_links}
        for (number, home, (model, row_id)), name, target in self._self_links:
            with at("line", number):
                if self._known[model].get(target) is not home:
                    raise Invalid(f"'{name}' must be the id of a row of the same user.", field=name)
                passed: set[UUID] = set()
                while row_id in leads_to:
                    passed.add(row_id)
                    if (row_id := leads_to.pop(row_id)) in passed:
                        raise Invalid(f"'{name}' leads round in a circle.", field=name)

    def _flush(self, *, with_files: bool = False) -> None:
        table, lines, self._batch = self._table, self._batch, []
        if not (table and lines):
            return
        here = table.model._base_manager.filter(id__in=[line.row.id for line in lines])
        owners = dict(here.values_list("id", table.path))
        new = [line for line in lines if owners.get(line.row.id) != line.home.row.id]
        for line in new:
            with at("line", line.number):
                if line.home.was_paused:
                    raise Conflict(
                        "This user has paused memory, so nothing is added.", code="paused"
                    )
                line.home.has_gained = True
                if with_files:
                    self._keep_files(line.row)
        _insert(table, new)
        self.result.added[table.store] += len(new)
        self.result.already_there[table.store] += len(lines) - len(new)


def _links(model: type[Model]) -> list[tuple[str, Any]]:
    return [(column.name, column) for column in model._meta.fields if column.is_relation]


def _plain_columns(table: Table, given: dict[str, Any]) -> Any:
    columns = layout.columns(table)
    if unknown := next((name for name in given if name not in columns), None):
        detail = f"{table.store} have no column '{layout.shown(unknown)}'."
        raise Invalid(detail, code="unknown_field")
    found = {"id": _id(given.get("id"), "id")}
    for name, column in columns.items():
        if column.is_relation or isinstance(column, models.FileField) or name == "id":
            continue
        if name in given:
            found[name] = values.read(table, column, given[name])
        elif not (column.has_default() or column.blank or column.null or not column.editable):
            raise Invalid(f"'{name}' is missing.", field=name)
    return table.model(**found)


def _id(given: Any, name: str) -> UUID:
    try:
        return UUID(given if isinstance(given, str) else "")
    except ValueError:
        raise Invalid(f"'{name}' must be a UUID.", field=name) from None


def _insert(table: Table, lines: list[Line]) -> None:
    try:
        with transaction.atomic():
            table.model._base_manager.bulk_create([line.row for line in lines])
    except IntegrityError as error:
        if len(lines) > 1:
            for line in lines:
                _insert(table, [line])
            return
        rule = error.__cause__.diag.constraint_name  # type: ignore[union-attr]
        with at("line", lines[0].number):
            raise Conflict(
                f"This row of {table.store} clashes with another, here or in the file "
                f"(rule: {rule}). Import under another user or agent, or remove the other row."
            ) from None
