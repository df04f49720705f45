"""Changing a schema, and with it the values and progress that are stored under it."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import asdict, dataclass, field
from itertools import islice
from typing import Any

from django.db import transaction
from django.db.models import Case, Count, QuerySet, Value, When

from apps.audit import services as audit
from apps.core import idempotency
from apps.core.errors import Conflict, Invalid
from apps.schemas import definitions, selectors
from apps.schemas.coercion import convert
from apps.schemas.definitions import Definition
from apps.schemas.fields import Field
from apps.schemas.models import FieldChange, FieldValue, Progress, Schema, Source
from apps.schemas.services.locking import held_schema
from apps.workspaces import access
from apps.workspaces.callers import Ability, Caller
from apps.workspaces.models import Agent

BATCH = 1000


@dataclass
class Impact:
    """What a new schema does to one field, stage or goal, with the values stored under it."""

    part: str  # fields, stages or goals
    name: str
    changes: list[str] = field(default_factory=list)
    new_name: str | None = None  # None when it is removed
    values: int = 0
    converted: int = 0
    lost: int = 0

    @property
    def needs_confirming(self) -> bool:
        return bool(self.lost or self.converted or (self.values and "retyped" in self.changes))


def preview_schema(caller: Caller, agent: Agent, written: Mapping[str, Any]) -> list[Impact]:
    caller.require(Ability.MANAGE)
    access.check_agent(caller, agent)
    return _impacts(selectors.schema_of(agent), definitions.parse(written))


@transaction.atomic
def save_schema(
    caller: Caller,
    agent: Agent,
    written: Mapping[str, Any],
    *,
    confirm: bool = False,
    version: int | None = None,
) -> Schema:
    """Put ``{fields, stages?, goals?}`` in force. ``version`` is the one the caller last read."""
    caller.require(Ability.MANAGE)
    access.check_agent(caller, agent)
    definition = definitions.parse(written)
    current = held_schema(agent, to_change=True)
    if version not in (None, current.version):
        raise Conflict(
            f"The schema is now at version {current.version}. Read it again before changing it.",
            code="stale_version",
            field="version",
            version=current.version,
        )
    impacts = _impacts(current, definition)
    parts = definition.as_dict()
    if not impacts and all(getattr(current, part) == parts[part] for part in parts):
        return current
    if not confirm:
        _refuse_silent_change(impacts)
    schema = agent.schemas.create(version=current.version + 1, author_id=caller.id, **parts)
    _migrate(caller, schema, impacts)
    return schema


def _stored(agent: Agent, part: str) -> QuerySet[Any]:
    if part == "fields":
        return FieldValue.objects.filter(subject__agent=agent)
    return Progress.objects.filter(subject__agent=agent, kind=part.removesuffix("s"))


def _impacts(current: Schema, definition: Definition) -> list[Impact]:
    impacts = []
    for part, old in (
        ("fields", current.by_name),
        ("stages", current.stages),
        ("goals", current.goals),
    ):
        successors = _successors(part, old, getattr(definition, part), definition.renamed[part])
        rows = _stored(current.agent, part)
        counts = dict(rows.values_list("name").annotate(Count("id")))
        for name in old:
            impact = Impact(part, name, new_name=successors.get(name), values=counts.get(name, 0))
            if impact.new_name is None:
                impact.changes, impact.lost = ["removed"], impact.values
            elif impact.new_name != name:
                impact.changes = ["renamed"]
            if part == "fields" and impact.new_name:
                _weigh(impact, current.by_name[name], definition.fields[impact.new_name], rows)
            impacts.append(impact)
        fresh = [name for name in getattr(definition, part) if name not in successors.values()]
        impacts += [Impact(part, name, ["added"], name) for name in fresh]
    return [impact for impact in impacts if impact.changes]


def _successors(
    part: str, old: Collection[str], new: Collection[str], renamed: Mapping[str, str]
) -> dict[str, str]:
    """The new name of each old one that stays."""
    for name, former in renamed.items():
        # With the new name in place already, this is the same request sent again.
        if former not in old and name not in old:
            raise Invalid(f"'{name}' is renamed from '{former}', which is not among the {part}.")
    moves = {former: name for name, former in renamed.items() if former in old}
    return {name: name for name in old if name in new and name not in moves.values()} | moves


def _weigh(impact: Impact, old: Field, new: Field, rows: QuerySet[FieldValue]) -> None:
    if old.visibility != new.visibility:
        impact.changes.append(f"made_{new.visibility}")
    if (old.type, old.constraints) != (new.type, new.constraints):
        impact.changes.append("retyped" if old.type != new.type else "constrained")
        for _, value in _misfits(rows.filter(name=old.name), new):
            impact.lost += value is None
            impact.converted += value is not None


def _misfits(rows: QuerySet[FieldValue], spec: Field) -> Iterator[tuple[FieldValue, Any]]:
    """Each row that does not fit the field as it is, with what it converts to."""
    for row in rows.filter(value__isnull=False).iterator(BATCH):
        value = convert(spec, row.value)
        if value != row.value or type(value) is not type(row.value):
            yield row, value


def _refuse_silent_change(impacts: list[Impact]) -> None:
    if told := [
        f"'{each.name}' is {' and '.join(each.changes).replace('_', ' ')}: of {each.values} "
        f"stored, {each.converted} would be converted and {each.lost} deleted."
        for each in impacts
        if each.needs_confirming
    ]:
        raise Conflict(
            f"This change affects stored values. {' '.join(told)} Confirm it to go ahead "
            "('confirm': true); to rename, give 'renamed_from'.",
            code="confirmation_needed",
            impact=[asdict(each) for each in impacts],
        )


def _migrate(caller: Caller, schema: Schema, impacts: list[Impact]) -> None:
    for part in ("fields", "stages", "goals"):
        rows = _stored(schema.agent, part)
        own = [impact for impact in impacts if impact.part == part and impact.values]
        rows.filter(name__in=[each.name for each in own if each.new_name is None]).delete()
        if renames := {each.name: each.new_name for each in own if "renamed" in each.changes}:
            new_name = Case(*(When(name=old, then=Value(new)) for old, new in renames.items()))
            rows.filter(name__in=renames).update(name=new_name)
        for impact in own:
            if impact.new_name and (impact.lost or impact.converted):
                _convert(caller, schema, schema.by_name[impact.new_name])
    counts = {name: sum(getattr(each, name) for each in impacts) for name in ("converted", "lost")}
    counts["version"] = schema.version
    if counts["lost"]:
        idempotency.scrub([schema.agent_id])
    audit.changed(caller, "schema.save", [schema.id], agent_id=schema.agent_id, counts=counts)


def _convert(caller: Caller, schema: Schema, spec: Field) -> None:
    rows = _stored(schema.agent, "fields").filter(name=spec.name).select_for_update(of=["self"])
    misfits = _misfits(rows, spec)
    while batch := list(islice(misfits, BATCH)):
        FieldValue.objects.filter(id__in=[row.id for row, new in batch if new is None]).delete()
        changes = [
            FieldChange(
                value=row,
                event=FieldChange.Event.CONVERTED,
                old=row.value,
                new=new,
                source=Source(caller.kind),
                actor_id=caller.id,
                reason=f"The field changed in version {schema.version} of the schema.",
            )
            for row, new in batch
            if new is not None
        ]
        for change in changes:
            change.value.value = change.new
        FieldChange.objects.bulk_create(changes)
        FieldValue.objects.bulk_update([change.value for change in changes], ["value"])
