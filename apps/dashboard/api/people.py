from typing import Any

from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from apps.conversations.selectors import messages
from apps.dashboard.api.reports import counts
from apps.dashboard.selectors import recalls
from apps.dashboard.selectors.glance import NOTES_READ, glance
from apps.memories.api.serializers import SideOut
from apps.recall.api.serializers import KINDS, ItemOut
from apps.workspaces import access
from apps.workspaces.api.base import ApiView, IdentityIn, operation
from apps.workspaces.api.paging import Page
from apps.workspaces.callers import Ability

MOST_RECALLS = 100


class ChangeOut(serializers.Serializer[Any]):
    at = serializers.DateTimeField()
    before = serializers.CharField()
    after = serializers.CharField(allow_blank=True, help_text="Empty if nothing took its place.")
    field = serializers.CharField(source="field_name", allow_blank=True)
    quote = serializers.CharField(allow_blank=True, help_text="The words that made the change.")
    message = serializers.UUIDField(source="message_id", allow_null=True)
    note = serializers.UUIDField(source="note_id", allow_null=True)


class GroupOut(serializers.Serializer[Any]):
    name = serializers.CharField()
    notes = SideOut(many=True, help_text="The latest few.")
    count = serializers.IntegerField(help_text=f"Among the user's latest {NOTES_READ} notes.")


class GlanceOut(serializers.Serializer[Any]):
    card = ItemOut(many=True, help_text="What `context` gives of this user whatever the query.")
    summary = serializers.CharField(source="summary.text", allow_null=True)
    changes = ChangeOut(many=True, help_text="The latest first.")
    groups = GroupOut(many=True)
    other_notes = SideOut(many=True, help_text="The latest that are in no group nor on the card.")
    note_count = serializers.IntegerField(help_text="Active, and within retention.")


class RecallsIn(IdentityIn):
    message = serializers.UUIDField(
        required=False, help_text="memoryhub's id for a message, to get only its turn's recalls."
    )


class SeenOut(serializers.Serializer[Any]):
    kind = serializers.CharField(help_text=f"One of {', '.join(KINDS)}.")
    id = serializers.UUIDField()
    text = serializers.CharField(help_text="A note or a profile value as it was then.")
    name = serializers.CharField(
        source="label", allow_blank=True, help_text="Its field, speaker, document or key."
    )
    since = serializers.CharField(
        allow_blank=True,
        help_text="Empty, or `edited`, `superseded`, `merged`, `retired` or `rejected`.",
    )


class RecallOut(serializers.Serializer[Any]):
    id = serializers.UUIDField(help_text="Of its entry in the audit log.")
    at = serializers.DateTimeField()
    call = serializers.ChoiceField(["context", "search"])
    thread_id = serializers.UUIDField(allow_null=True)
    items = SeenOut(many=True)
    gone = counts("By kind, how many items have since been erased or have expired.")


class Glance(ApiView):
    tag = "Users"

    @operation(Ability.READ_MEMORY, query=IdentityIn, returns=GlanceOut)
    def get(self, request: Request, slug: str) -> Response:
        """See one user at a glance

        Their card, what changed, and their notes by the names in them. It counts as no use.
        """
        found = glance(self.caller, self.identify())
        card = [item.as_dict() for item in found.card]
        return Response({**GlanceOut({**vars(found), "card": []}).data, "card": card})


class Recalls(ApiView):
    tag = "Recall"

    @operation(Ability.READ_MEMORY, query=RecallsIn, lists=RecallOut)
    def get(self, request: Request, slug: str) -> Response:
        """List what the agent was given about a user

        One result for each call of `context` or `search`, the latest first and at most 100 a page.
        """
        who, message = self.identify(), None
        if "message" in self.params:
            theirs = messages(self.caller).filter(access.person_scope(self.caller, who, "subject"))
            message = access.one(theirs, id=self.params["message"])
        self.params["limit"] = min(self.params["limit"], MOST_RECALLS)
        page = self.page(recalls.recalls_of(self.caller, who, message))
        return self.respond_with(Page(recalls.told(self.caller, who, page.rows), page.next_cursor))
