from typing import Any
from uuid import UUID

import django_filters
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from apps.audit import services as audit
from apps.workspaces import access, finding, selectors, services
from apps.workspaces.api.base import ApiView, IdentityIn, operation
from apps.workspaces.api.serializers import Input
from apps.workspaces.callers import Ability
from apps.workspaces.models import Subject


class UserOut(serializers.ModelSerializer[Subject]):
    user = serializers.CharField(source="external_id")
    subscriber = serializers.CharField(source="subscriber.external_id", allow_null=True)
    paused = serializers.BooleanField()

    class Meta:
        model = Subject
        fields = ["id", "user", "channel", "subscriber", "paused", "created_at", "last_seen_at"]


class UserFilter(django_filters.FilterSet):
    class Meta:
        model = Subject
        fields = ["channel"]


class UsersIn(Input):
    q = serializers.CharField(
        default="",
        allow_blank=True,
        help_text="Part of the user's id, name or email address, or of a public profile value.",
    )


class PausedOut(serializers.Serializer[Any]):
    paused = serializers.BooleanField()


class Users(ApiView):
    tag = "Users"

    @operation(Ability.READ_MEMORY, query=UsersIn, filters=UserFilter, lists=UserOut)
    def get(self, request: Request, slug: str) -> Response:
        """List the users an agent knows"""
        known = selectors.subjects(self.caller, self.agent)
        page = self.page(finding.matching(known, [self.agent], self.params["q"]))
        audit.retrieved(
            self.caller,
            "user.list",
            agent_id=self.agent.id,
            subject_ids=[user.id for user in page.rows],
            counts={"users": len(page.rows)},
        )
        return self.respond_with(page)


class OneUser(ApiView):
    tag = "Users"

    @operation(Ability.READ_MEMORY, returns=UserOut)
    def get(self, request: Request, slug: str, user_id: UUID) -> Response:
        """Find out who a `user_id` is

        Notes, attachments and the audit log name a user by this id.
        """
        user = access.one(selectors.subjects(self.caller, self.agent), id=user_id)
        audit.retrieved(
            self.caller, "user.read", [user.id], agent_id=self.agent.id, subject_id=user.id
        )
        return Response(UserOut(user).data)


class Pause(ApiView):
    tag = "Users"

    @operation(Ability.WRITE_MEMORY, body=IdentityIn, returns=PausedOut)
    def post(self, request: Request, slug: str) -> Response:
        """Pause learning about a user

        What is known is still served. What they say meanwhile is never learned, even later.
        """
        services.set_paused(self.caller, self.identify(), True)
        return Response({"paused": True})


class Resume(ApiView):
    tag = "Users"

    @operation(Ability.WRITE_MEMORY, body=IdentityIn, returns=PausedOut)
    def post(self, request: Request, slug: str) -> Response:
        """Resume learning about a user"""
        services.set_paused(self.caller, self.identify(), False)
        return Response({"paused": False})
