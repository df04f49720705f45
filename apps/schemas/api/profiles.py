from typing import Any

import django_filters
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from apps.audit import services as audit
from apps.schemas import adaptations, selectors, services
from apps.schemas.models import FieldChange, Source
from apps.workspaces.api.base import ApiView, IdentityIn, operation
from apps.workspaces.api.serializers import ProseField
from apps.workspaces.callers import Ability


class ProfileQuery(IdentityIn):
    expired = serializers.BooleanField(
        default=False, help_text="Include what is past retention but not deleted yet."
    )


class ProfileChange(IdentityIn):
    values = serializers.DictField(required=False, help_text="By field name; null clears one.")
    stage = serializers.CharField(required=False, allow_null=True)
    goals = serializers.DictField(
        required=False, help_text="By name: `open`, `in_progress`, `done` or null."
    )
    reason = ProseField(required=False, allow_blank=True, help_text="Kept in the history.")
    by_user = serializers.BooleanField(
        default=False,
        help_text="The user made this edit by hand: public fields only, and learning will not "
        "overwrite it.",
    )


class ProfileOut(serializers.Serializer[Any]):
    values = serializers.DictField()
    stage = serializers.CharField(allow_null=True)
    goals = serializers.DictField(child=serializers.CharField())


class ProfileChangeOut(serializers.ModelSerializer[FieldChange]):
    field = serializers.CharField(source="value.name")
    message_id = serializers.UUIDField(allow_null=True)
    feedback_id = serializers.UUIDField(allow_null=True)

    class Meta:
        model = FieldChange
        fields = (
            "id field event old new source actor_id reason quote message_id feedback_id said_at "
            "created_at"
        ).split()


class AdaptationsOut(serializers.Serializer[Any]):
    text = serializers.CharField()
    changes = ProfileChangeOut(many=True)


class HistoryFilter(django_filters.FilterSet):
    field = django_filters.CharFilter("value__name")

    class Meta:
        model = FieldChange
        fields = ["event", "source"]


class ProfileView(ApiView):
    tag = "Profiles"

    def record_read(self, event: str, changes: list[FieldChange]) -> None:
        rows = list({change.value for change in changes})
        audit.retrieved_rows(self.caller, event, rows, agent_id=self.agent.id)


class Profile(ProfileView):
    @operation(Ability.READ_MEMORY, query=ProfileQuery, returns=ProfileOut)
    def get(self, request: Request, slug: str) -> Response:
        """Read a user's profile"""
        who = self.identify()
        profile = selectors.profile_of(self.caller, who, with_expired=self.params["expired"])
        services.record_read(self.caller, profile)
        return Response(profile.as_dict())

    @operation(Ability.WRITE_MEMORY, body=ProfileChange, returns=ProfileOut)
    def patch(self, request: Request, slug: str) -> Response:
        """Change a user's values, stage or goals

        All of it is applied, or none. "yes", "12" and "3 March 2027" are read as the field's type.
        """
        who = self.identify()
        source = Source.USER if self.body.pop("by_user") else self.caller.kind
        origin = services.Origin(source, reason=self.body.pop("reason", ""))
        profile = services.update_profile(self.caller, who, origin=origin, **self.body)
        return Response(profile.as_dict())


class ProfileHistory(ProfileView):
    @operation(Ability.READ_MEMORY, query=IdentityIn, filters=HistoryFilter, lists=ProfileChangeOut)
    def get(self, request: Request, slug: str) -> Response:
        """List the changes to a user's values"""
        page = self.page(selectors.history_of(self.caller, self.identify()))
        self.record_read("profile.history", page.rows)
        return self.respond_with(page)


class Adaptations(ProfileView):
    @operation(Ability.READ_MEMORY, query=IdentityIn, returns=AdaptationsOut)
    def get(self, request: Request, slug: str) -> Response:
        """Read how a user's profile has changed, in sentences"""
        changes = selectors.recent_changes(self.caller, self.identify())
        self.record_read("profile.adaptations", changes)
        text = adaptations.summarise(changes)
        return Response(AdaptationsOut({"text": text, "changes": changes}).data)
