from datetime import UTC, datetime
from typing import Any

import django_filters
from django.core.exceptions import ValidationError
from django_filters.fields import IsoDateTimeField
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from apps.audit import selectors
from apps.audit.models import ACTION_NAMES, Entry
from apps.workspaces.api.base import ApiView, operation
from apps.workspaces.callers import Ability
from apps.workspaces.selectors import actor_name, ids_of_users_named


class AuditEntryOut(serializers.ModelSerializer[Entry]):
    at = serializers.DateTimeField(source="timestamp")
    action = serializers.SerializerMethodField()
    user_id = serializers.UUIDField(source="subject_id", allow_null=True)
    actor_name = serializers.CharField(
        allow_null=True, help_text="A member's email or a key's name."
    )

    class Meta:
        model = Entry
        fields = [
            *("id", "at", "action", "event", "actor_kind", "actor_id", "actor_name"),
            *("agent_id", "user_id", "object_ids", "counts", "changes"),
        ]

    def get_action(self, entry: Entry) -> str:
        return ACTION_NAMES[entry.action]


class UtcField(IsoDateTimeField):
    """PostgreSQL refuses offsets of 16 hours or more, which Python reads."""

    def to_python(self, value: Any) -> datetime | None:
        moment = super().to_python(value)
        try:
            return moment and moment.astimezone(UTC)
        except OverflowError:
            raise ValidationError("This time is out of range.") from None


class TimeFilter(django_filters.IsoDateTimeFilter):
    field_class = UtcField


class AuditFilter(django_filters.FilterSet):
    action = django_filters.ChoiceFilter(choices=[(a, a) for a in ACTION_NAMES], method="by_action")
    user_id = django_filters.UUIDFilter(method="by_user_id")
    user = django_filters.CharFilter(
        method="by_user", strip=False, help_text="Your id for a person, on any channel."
    )
    object_id = django_filters.UUIDFilter(method="by_object")
    since = TimeFilter("timestamp", "gte")
    until = TimeFilter("timestamp", "lt")

    class Meta:
        model = Entry
        fields = ["event", "actor_kind", "actor_id", "agent_id"]

    def by_action(self, entries: Any, name: str, value: str) -> Any:
        return entries.filter(action=ACTION_NAMES.index(value))

    def by_user_id(self, entries: Any, name: str, value: Any) -> Any:
        return entries.filter(selectors.about([value]))

    def by_user(self, entries: Any, name: str, value: str) -> Any:
        return entries.filter(selectors.about(ids_of_users_named(self.request.auth, value)))

    def by_object(self, entries: Any, name: str, value: Any) -> Any:
        return entries.filter(object_ids__contains=[value])


class AuditLog(ApiView):
    tag = "Audit"

    @operation(Ability.ADMINISTER, filters=AuditFilter, lists=AuditEntryOut)
    def get(self, request: Request) -> Response:
        """Read the audit log"""
        entries = selectors.entries(self.caller).annotate(actor_name=actor_name("actor_id"))
        return self.respond_with(self.page(entries))
