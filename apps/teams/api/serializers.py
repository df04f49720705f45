from typing import Any

from rest_framework import serializers

from apps.teams.blueprints import BLUEPRINTS
from apps.teams.models import Entry, Membership, Team
from apps.teams.services.entries import UPDATE_ENTRIES
from apps.workspaces.api.serializers import Input

MOST_MEMBERS = 1000


class GrantIn(Input):
    can_write = serializers.BooleanField(
        required=False, help_text="Default: true in a fleet and for a lead, otherwise false."
    )
    is_lead = serializers.BooleanField(required=False)


class TeamMemberIn(GrantIn):
    agent = serializers.SlugField(max_length=64)


class TeamChange(Input):
    name = serializers.CharField(required=False, max_length=200)
    members = serializers.ListField(
        child=TeamMemberIn(), required=False, max_length=MOST_MEMBERS, help_text="The whole list."
    )


class TeamIn(TeamChange):
    slug = serializers.SlugField(max_length=64)
    kind = serializers.ChoiceField(Team.Kind.values, default=Team.Kind.TEAM.value)
    blueprint = serializers.ChoiceField(
        list(BLUEPRINTS), required=False, help_text="Grants the lead: by default the first member."
    )


class VersionIn(Input):
    version = serializers.IntegerField(
        required=False,
        min_value=0,
        help_text="The version you read, or 0 for a key that must be new. A stale one is a 409.",
    )


class EntryIn(VersionIn):
    content = serializers.CharField(trim_whitespace=False)
    category = serializers.CharField(
        required=False,
        allow_null=True,
        allow_blank=True,
        help_text="`core`, `daily`, `conversation` (the default) or your own. A team ignores it.",
    )


class KeyedEntryIn(EntryIn):
    key = serializers.CharField(trim_whitespace=False)


class EntriesIn(Input):
    entries = serializers.ListField(child=KeyedEntryIn(), max_length=UPDATE_ENTRIES)


class StoredOut(serializers.Serializer[Any]):
    stored = serializers.IntegerField()
    evicted = serializers.IntegerField()


class TeamMemberOut(serializers.ModelSerializer[Membership]):
    agent = serializers.SlugField(source="agent.slug")

    class Meta:
        model = Membership
        fields = ["agent", "can_write", "is_lead"]


class ConcernOut(serializers.Serializer[Any]):
    code = serializers.ChoiceField(["similar_keys", "stale_keys"])
    detail = serializers.CharField()
    keys = serializers.ListField(child=serializers.CharField())


class TeamOut(serializers.ModelSerializer[Team]):
    workspace_id = serializers.UUIDField()
    members = TeamMemberOut(many=True)
    suggested_keys = serializers.DictField(child=serializers.CharField())
    entry_count = serializers.IntegerField()
    entry_bytes = serializers.IntegerField()

    class Meta:
        model = Team
        fields = (
            "id workspace_id slug name kind blueprint suggested_keys members entry_count "
            "entry_bytes created_at"
        ).split()


class TeamDetailOut(TeamOut):
    warnings = ConcernOut(many=True)

    class Meta(TeamOut.Meta):
        fields = [*TeamOut.Meta.fields, "warnings"]


class BlueprintOut(serializers.Serializer[Any]):
    slug = serializers.CharField()
    name = serializers.CharField()
    description = serializers.CharField()
    keys = serializers.DictField(child=serializers.CharField())


class BlueprintsOut(serializers.Serializer[Any]):
    results = BlueprintOut(many=True)
    next_cursor = serializers.UUIDField(allow_null=True)


class AuthorOut(serializers.Serializer[Any]):
    kind = serializers.CharField(source="author_kind")
    id = serializers.UUIDField(source="author_id", allow_null=True)
    agent = serializers.SlugField(source="author_agent.slug", allow_null=True)


class TeamEntryOut(serializers.ModelSerializer[Entry]):
    author = AuthorOut(source="*")
    expires_at = serializers.DateTimeField(allow_null=True)

    class Meta:
        model = Entry
        fields = "id key content category version author created_at updated_at expires_at".split()
