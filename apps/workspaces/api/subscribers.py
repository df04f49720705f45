from typing import Any
from uuid import UUID

import django_filters
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from apps.audit import services as audit
from apps.workspaces import access, selectors, services
from apps.workspaces.api.base import ApiView, operation
from apps.workspaces.api.serializers import Input, NameField
from apps.workspaces.callers import Ability
from apps.workspaces.models import Subscriber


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
        max_length=254, required=False, help_text="With `password`, gives a new subscriber a login."
    )
    password = NameField(required=False)


class SubscriberNameIn(Input):
    name = serializers.CharField(max_length=200, allow_blank=True)


class SubscriberLoginIn(Input):
    email = serializers.EmailField(max_length=254)
    password = NameField()


class SubscriberFilter(django_filters.FilterSet):
    q = django_filters.CharFilter(method="matching", help_text="Part of their id, name or email.")

    class Meta:
        model = Subscriber
        fields: list[str] = []

    def matching(self, subscribers: Any, name: str, value: str) -> Any:
        return subscribers.filter(selectors.subscriber_matches(value))


class Subscribers(ApiView):
    tag = "Users"

    @operation(Ability.MANAGE, filters=SubscriberFilter, lists=SubscriberOut)
    def get(self, request: Request, slug: str) -> Response:
        """List an agent's subscribers"""
        page = self.page(selectors.subscribers(self.caller, self.agent))
        ids = [subscriber.id for subscriber in page.rows]
        audit.retrieved(self.caller, "subscriber.list", ids, agent_id=self.agent.id)
        return self.respond_with(page)

    @operation(Ability.MANAGE, body=SubscriberIn, returns={201: SubscriberOut})
    def post(self, request: Request, slug: str) -> Response:
        """Register a subscriber

        An id that is registered already is a 409, and so is a login for any id that exists.
        """
        made = services.create_subscriber(self.caller, self.agent, **self.body)
        subscriber = access.one(selectors.subscribers(self.caller, self.agent), id=made.id)
        return Response(SubscriberOut(subscriber).data, 201)


class SubscriberView(ApiView):
    tag = "Users"

    def subscriber(self) -> Subscriber:
        found = selectors.subscribers(self.caller, self.agent)
        return access.one(found, id=self.kwargs["subscriber_id"])


class OneSubscriber(SubscriberView):
    @operation(Ability.MANAGE, body=SubscriberNameIn, returns=SubscriberOut)
    def patch(self, request: Request, slug: str, subscriber_id: UUID) -> Response:
        """Rename a subscriber"""
        services.rename_subscriber(self.caller, self.subscriber(), **self.body)
        return Response(SubscriberOut(self.subscriber()).data)


class SubscriberLogin(SubscriberView):
    @operation(Ability.ADMINISTER, body=SubscriberLoginIn, returns={201: SubscriberOut})
    def post(self, request: Request, slug: str, subscriber_id: UUID) -> Response:
        """Give a subscriber a login

        It opens all that is remembered about them.
        """
        services.give_login(self.caller, self.subscriber(), **self.body)
        return Response(SubscriberOut(self.subscriber()).data, 201)
