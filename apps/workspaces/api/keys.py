from typing import Any
from uuid import UUID

from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from apps.workspaces import access, selectors, services
from apps.workspaces.api.base import ApiView, IdentityIn, operation
from apps.workspaces.api.serializers import Input, TimeField
from apps.workspaces.callers import Ability
from apps.workspaces.models import ApiKey


class KeyOut(serializers.ModelSerializer[ApiKey]):
    agent = serializers.CharField(source="agent.slug", allow_null=True)
    pinned = serializers.SerializerMethodField()
    granted_by = serializers.UUIDField(
        source="granted_by_id", allow_null=True, help_text="The member who allowed it by OAuth."
    )

    class Meta:
        model = ApiKey
        fields = [
            *("id", "name", "prefix", "agent", "read_only", "reaches_subscribers"),
            *("pinned", "pinned_user", "created_at", "expires_at", "last_used_at", "revoked_at"),
            "granted_by",
        ]

    def get_pinned(self, key: ApiKey) -> bool:
        return bool(key.pinned_digest)


class NewKeyOut(KeyOut):
    key = serializers.SerializerMethodField(help_text="Shown this once.")

    class Meta(KeyOut.Meta):
        fields = [*KeyOut.Meta.fields, "key"]

    def get_key(self, key: ApiKey) -> str:
        return str(self.context["secret"])


class ManagementKeyIn(Input):
    name = serializers.CharField(max_length=200)
    read_only: Any = serializers.BooleanField(default=False)
    expires_at = TimeField(required=False, allow_null=True)


class AgentKeyIn(ManagementKeyIn, IdentityIn):
    reaches_subscribers = serializers.BooleanField(default=False)
    pinned = serializers.BooleanField(
        default=False, help_text="Without a `user`, pins the key to a user of its own."
    )


def _created(key: ApiKey, secret: str) -> Response:
    return Response(NewKeyOut(key, context={"secret": secret}).data, 201)


class Keys(ApiView):
    tag = "Keys"

    @operation(Ability.MANAGE, lists=KeyOut)
    def get(self, request: Request) -> Response:
        """List the workspace's keys"""
        return self.respond_with(self.page(selectors.keys(self.caller)))

    @operation(
        Ability.ADMINISTER, body=ManagementKeyIn, returns={201: NewKeyOut}, keep_answer=False
    )
    def post(self, request: Request) -> Response:
        """Create a management key"""
        return _created(*services.create_key(self.caller, **self.body))


class AgentKeys(ApiView):
    tag = "Keys"

    @operation(Ability.MANAGE, lists=KeyOut)
    def get(self, request: Request, slug: str) -> Response:
        """List an agent's keys"""
        return self.respond_with(self.page(selectors.keys(self.caller).filter(agent=self.agent)))

    @operation(Ability.MANAGE, body=AgentKeyIn, returns={201: NewKeyOut}, keep_answer=False)
    def post(self, request: Request, slug: str) -> Response:
        """Create an agent key

        Naming a `user` pins the key to that person.
        """
        pin = self.identify() if self.names_someone() else None
        own_user = self.body.pop("pinned")
        return _created(
            *services.create_key(
                self.caller, agent=self.agent, pin=pin, pin_to_own_user=own_user, **self.body
            )
        )


class OneKey(ApiView):
    tag = "Keys"

    @operation(Ability.MANAGE, returns=KeyOut)
    def delete(self, request: Request, key_id: UUID) -> Response:
        """Revoke a key"""
        key = access.one(selectors.keys(self.caller), id=key_id)
        return Response(KeyOut(services.revoke_key(self.caller, key)).data)
