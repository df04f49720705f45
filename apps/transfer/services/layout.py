"""What export and import agree on."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from django.core.exceptions import ValidationError
from django.db.models import BinaryField, Field

from apps.conversations.models import Message
from apps.core import registry
from apps.core.errors import Invalid, Problem
from apps.core.registry import Owner, Table
from apps.workspaces.api.problems import as_problem
from apps.workspaces.models import LinkedIdentity, Subject

FORMAT, VERSION = "memoryhub", 1
USER, AGENT, WORKSPACE = "user", "agent", "workspace"
MEDIA_TYPE = "application/x-ndjson"

_FIELD_NAME = re.compile("[a-z_][A-Za-z0-9_]{0,31}")

Progress = Callable[[int, int], None]  # how much is done, out of how much


@dataclass
class Imported:
    """Rows by store."""

    added: Counter[str] = field(default_factory=Counter)
    already_there: Counter[str] = field(default_factory=Counter)
    skipped: Counter[str] = field(default_factory=Counter)  # erased since the file was made

    def take_back(self, erased: Mapping[str, int], *stores: str) -> None:
        """Count as skipped what was added and then found to have been erased."""
        for store in stores:
            count = min(erased.get(store, 0), self.added[store])
            self.added[store] -= count
            self.skipped[store] += count


def exported_tables() -> list[Table]:
    return [table for table in registry.tables if table.exported]


def owner_link(table: Table) -> str:
    """The column by which a row leads to its owner, directly or through a parent."""
    return table.path.split("__")[0].removesuffix("_id")


@cache
def columns(table: Table) -> dict[str, "Field[Any, Any]"]:
    """Without the links to what is never exported, such as logins and keys."""
    exported = {each.model for each in exported_tables()}
    found = {
        column.name: column
        for column in table.model._meta.concrete_fields
        if not column.is_relation or column.related_model in exported
        if not isinstance(column, BinaryField)  # these are worked out from the text
    }
    if table.model is Subject:  # they follow from the identity and from the rows
        del found["digest"], found["standing"], found["oldest_at"], found["has_open_request"]
    if table.model is LinkedIdentity:
        del found["digest"], found["agent"]
    if table.model is Message:  # a file must not vouch for an erasure
        del found["guest_in_reach"]
    if table.owner is Owner.AGENT and table.path == "id":
        del found["workspace"]
    return found


def shown(key: str) -> str:
    """A key of the file for a refusal, which is kept in its job and must hold nobody's words."""
    return key if _FIELD_NAME.fullmatch(key) else "(name withheld)"


@contextmanager
def at(place: str, number: int) -> Iterator[None]:
    """Say where in the file a refusal arose."""
    try:
        yield
    except (Problem, ValidationError) as error:
        problem = as_problem(error) or Invalid("")
        if place not in problem.extra:
            problem.detail = f"{place.title()} {number}: {problem.detail} Nothing was imported."
            problem.extra[place] = number
        raise problem from None
