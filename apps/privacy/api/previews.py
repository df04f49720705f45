from typing import Any
from uuid import UUID

from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from apps.privacy import previews
from apps.privacy.api.forgetting import PrivacyView, ThreadView
from apps.privacy.api.serializers import CountsOut
from apps.workspaces.api.base import IdentityIn, operation
from apps.workspaces.api.serializers import Input
from apps.workspaces.api.subscribers import SubscriberView
from apps.workspaces.callers import Ability
from apps.workspaces.models.agents import RETENTION_CHOICES


class RetentionIn(Input):
    days = serializers.ChoiceField([days for days, _ in RETENTION_CHOICES])


class GoingNoteOut(serializers.Serializer[Any]):
    id = serializers.UUIDField()
    text = serializers.CharField()


class GoingValueOut(serializers.Serializer[Any]):
    name = serializers.CharField()
    value = serializers.JSONField()


class ThreadPreviewOut(CountsOut):
    notes = GoingNoteOut(many=True, help_text=f"The latest {previews.NOTES_NAMED}.")
    values = GoingValueOut(many=True, help_text="Present and past profile values.")
    attachments = serializers.ListField(child=serializers.CharField(), help_text="Their names.")


class OfUser(PrivacyView):
    @operation(Ability.READ_MEMORY, query=IdentityIn, returns=CountsOut)
    def get(self, request: Request, slug: str) -> Response:
        """Count what forgetting a user would erase"""
        return Response({"counts": previews.of_subject(self.caller, self.identify())})


class OfThread(ThreadView):
    @operation(Ability.READ_MEMORY, query=IdentityIn, returns=ThreadPreviewOut)
    def get(self, request: Request, slug: str, thread_id: UUID) -> Response:
        """List what forgetting a thread would erase"""
        return Response(ThreadPreviewOut(previews.of_thread(self.caller, self.thread())).data)


class OfSubscriber(PrivacyView, SubscriberView):
    @operation(Ability.MANAGE, returns=CountsOut)
    def get(self, request: Request, slug: str, subscriber_id: UUID) -> Response:
        """Count what forgetting a subscriber would erase"""
        return Response({"counts": previews.of_subscriber(self.caller, self.subscriber())})


class OfAgent(PrivacyView):
    @operation(Ability.MANAGE, returns=CountsOut)
    def get(self, request: Request, slug: str) -> Response:
        """Count what erasing an agent would take"""
        return Response({"counts": previews.of_agent(self.caller, self.agent)})


class OfWorkspace(PrivacyView):
    @operation(Ability.ADMINISTER, returns=CountsOut)
    def get(self, request: Request) -> Response:
        """Count what erasing the workspace would take"""
        return Response({"counts": previews.of_workspace(self.caller)})


class OfRetention(PrivacyView):
    @operation(Ability.READ_SETTINGS, query=RetentionIn, returns=CountsOut)
    def get(self, request: Request, slug: str) -> Response:
        """Count what a shorter retention would expire"""
        days = self.params["days"]
        return Response({"counts": previews.of_retention(self.caller, self.agent, days)})
