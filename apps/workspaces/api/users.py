from typing import Any

import django_filters
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from apps.audit import services as audit
from apps.core.api.serializers import Input, NameField
from apps.workspaces import access, selectors, services
from apps.workspaces.api.base import ApiView, IdentityIn, operation
from apps.workspaces.callers import Ability
from apps.workspaces.models import Subject, Subscriber


class UserOut(serializers.ModelSerializer[Subject]):
    user = serializers.CharField(source="external_id")
    subscriber = serializers.CharField(source="subscriber.external_id", allow_null=True)
    paused = serializers.BooleanField()

    class Meta:
        model = Subject
        fields = ["id", "user", "channel", "subscriber", "paused", "created_at", "last_seen_at"]


class UserFilter(django_filters.FilterSet):
    q = django_filters.CharFilter("external_id", "icontains", help_text="Part of the user's id.")

    class Meta:
        model = Subject
        fields = ["channel"]


class PausedOut(serializers.Serializer[Any]):
    paused = serializers.BooleanField()


class SubscriberOut(serializers.ModelSerializer[Subscriber]):
    subscriber = serializers.CharField(source="external_id")
    email = serializers.EmailField(source="login.email", allow_null=True)
    visitors = serializers.IntegerField()

    class Meta:
        model = Subscriber
        fields = ["id", "subscriber", "name", "email", "visitors", "created_at"]


class SubscriberIn(Input):
    subscriber = NameField(source="external_id", help_text="Your id for them.")
    name = serializers.CharField(max_length=200, required=False)
    email = serializers.EmailField(
        max_length=254, required=False, help_text="With `password`, gives them a login."
    )
    password = NameField(required=False)


class Users(ApiView):
    tag = "Users"

    @operation(Ability.READ_MEMORY, filters=UserFilter, lists=UserOut)
    def get(self, request: Request, slug: str) -> Response:
        """List the users an agent knows"""
        page = self.page(selectors.subjects(self.caller, self.agent))
        audit.retrieved(
            self.caller, "user.list", agent_id=self.agent.id, counts={"users": len(page.rows)}
        )
        return self.respond_with(page)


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


class Subscribers(ApiView):
    tag = "Users"

    @operation(Ability.MANAGE, lists=SubscriberOut)
    def get(self, request: Request, slug: str) -> Response:
        """List an agent's subscribers"""
        return self.respond_with(self.page(selectors.subscribers(self.caller, self.agent)))

    @operation(Ability.MANAGE, body=SubscriberIn, returns={201: SubscriberOut})
    def post(self, request: Request, slug: str) -> Response:
        """Register a subscriber"""
        made = services.create_subscriber(self.caller, self.agent, **self.body)
        subscriber = access.one(selectors.subscribers(self.caller, self.agent), id=made.id)
        return Response(SubscriberOut(subscriber).data, 201)
