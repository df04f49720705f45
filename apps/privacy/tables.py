"""What follows from the stores' declarations and from the links between their models."""

from collections.abc import Collection, Iterator
from typing import Any
from uuid import UUID

from django.db import models
from django.db.models import FileField, ForeignKey, Model, QuerySet

from apps.core import registry
from apps.core.registry import Owner, Table
from apps.core.serving import Rule


def owned_by(owner: Owner) -> list[Table]:
    """Parents first."""
    return [table for table in registry.tables if table.owner is owner]


def expiring(owner: Owner = Owner.SUBJECT) -> list[tuple[Table, Rule]]:
    return [(table, table.expires) for table in owned_by(owner) if table.expires]


def rows_of(table: Table, owners: Collection[UUID] | QuerySet[Any]) -> QuerySet[Any]:
    ids = owners.values("id") if isinstance(owners, QuerySet) else owners
    return table.model._base_manager.filter(**{f"{table.path}__in": ids})


def store_of(model: type[Model], owner: Owner = Owner.SUBJECT) -> str | None:
    """A model that is declared for several owners has a name for each."""
    declared = [*owned_by(owner), *registry.tables]
    return next((table.store for table in declared if table.model is model), None)


def is_personal(model: type[Model]) -> bool:
    return any(table.model is model for table in owned_by(Owner.SUBJECT))


def file_fields(model: type[Model]) -> list[str]:
    return [field.name for field in model._meta.fields if isinstance(field, FileField)]


def links_to(model: type[Model], on_delete: Any) -> Iterator["ForeignKey[Any, Any]"]:
    for relation in model._meta.get_fields(include_hidden=True):
        if isinstance(relation, models.ManyToOneRel) and relation.on_delete is on_delete:
            yield relation.field


def shared_links_to(model: type[Model]) -> Iterator["ForeignKey[Any, Any]"]:
    """The links by which a shared item says that it came from a person's row."""
    if is_personal(model):
        for link in links_to(model, models.SET_NULL):
            if store_of(link.model) and not is_personal(link.model):
                yield link


def with_a_subject() -> list[type[Any]]:
    """The per-user models that name their subject themselves. The others follow a parent."""
    return [it.model for it in owned_by(Owner.SUBJECT) if it.path == "subject_id" and not it.erase]
