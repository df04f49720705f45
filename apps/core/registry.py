"""Whose data each table holds. Erasure and export work from these declarations alone.

Each app declares its models in its ``stores`` module, parents first. A test fails for a model
that is neither declared nor exempted.
"""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from enum import Enum
from typing import Any
from uuid import UUID

from django.db.models import Model, QuerySet

from apps.core.serving import Rule


class Owner(Enum):
    SUBJECT = "subject"
    AGENT = "agent"
    WORKSPACE = "workspace"


@dataclass(frozen=True)
class Table:
    model: type[Model]
    owner: Owner
    path: str  # the lookup from a row to its owner's id
    store: str  # the name under which a receipt counts its rows
    exported: bool
    erase: Callable[[Collection[UUID]], int] | None
    expires: Rule | None

    def rows(self, owner_id: UUID) -> QuerySet[Any]:
        return self.model._default_manager.filter(**{self.path: owner_id})


tables: list[Table] = []
exemptions: dict[type[Model], str] = {}


def declare(
    model: type[Model],
    owner: Owner,
    path: str,
    *,
    store: str,
    exported: bool = True,
    erase: Callable[[Collection[UUID]], int] | None = None,
    expires: Rule | None = None,
) -> None:
    """Rows are deleted with their owner, unless ``erase`` does the job and returns a count.

    A model whose rows have different kinds of owner is declared once for each. A per-user model
    names the rule that ``expires`` it, unless its rows go with a parent that does.
    """
    tables.append(Table(model, owner, path, store, exported, erase, expires))


def exempt(model: type[Model], *, because: str) -> None:
    exemptions[model] = because
