"""Lists are paged by id, so writes between two pages neither skip nor repeat a row."""

from functools import cache
from typing import Any, NamedTuple
from uuid import UUID

from django.db.models import QuerySet
from rest_framework import serializers

from apps.workspaces.api.serializers import Input


class PageIn(Input):
    limit = serializers.IntegerField(min_value=1, max_value=1000, default=100)
    cursor = serializers.UUIDField(required=False, help_text="The last page's `next_cursor`.")


class Page(NamedTuple):
    rows: list[Any]
    next_cursor: UUID | None


def paginate(
    rows: QuerySet[Any], *, limit: int, cursor: UUID | None = None, oldest_first: bool = False
) -> Page:
    if cursor:
        rows = rows.filter(id__gt=cursor) if oldest_first else rows.filter(id__lt=cursor)
    found = list(rows.order_by("id" if oldest_first else "-id")[: limit + 1])
    return Page(found[:limit], found[limit - 1].id if len(found) > limit else None)


@cache
def page_of(item: Any) -> type[serializers.Serializer[Any]]:
    """The shape of a page, for the OpenAPI schema."""
    fields = {"results": item(many=True), "next_cursor": serializers.UUIDField(allow_null=True)}
    return type(f"{item.__name__.removesuffix('Out')}Page", (serializers.Serializer,), fields)
