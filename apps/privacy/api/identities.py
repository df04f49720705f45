from typing import Any

from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from apps.audit import services as audit
from apps.core.errors import Invalid
from apps.privacy import services
from apps.workspaces import access, selectors
from apps.workspaces.api.base import IDENTITY_FIELDS, ApiView, IdentityIn, operation
from apps.workspaces.api.serializers import NameField
from apps.workspaces.callers import Ability
from apps.workspaces.identities import Identity
from apps.workspaces.models import Channel


class IdentityLinkIn(IdentityIn):
    also = IdentityIn(help_text="Another identity of the same person.")


class UnlinkIn(IdentityIn):
    also = IdentityIn(required=False)


class UnlinkQuery(IdentityIn):
    also = NameField(required=False, help_text="The `user` of the identity that is to leave.")
    also_channel = serializers.ChoiceField(Channel.values, required=False)


class IdentityOut(serializers.Serializer[Any]):
    user = serializers.CharField()
    channel = serializers.CharField()
    subscriber = serializers.CharField(allow_null=True)


class IdentitiesOut(serializers.Serializer[Any]):
    identities = IdentityOut(many=True, help_text="The memory is listed under the first.")


class Identities(ApiView):
    tag = "Users"

    @operation(Ability.READ_MEMORY, query=IdentityIn, returns=IdentitiesOut)
    def get(self, request: Request, slug: str) -> Response:
        """List a person's linked identities"""
        return self._show(self.identify())

    @operation(Ability.WRITE_MEMORY, body=IdentityLinkIn, returns=IdentitiesOut)
    def post(self, request: Request, slug: str) -> Response:
        """Link two identities of one person

        Both reach one memory from now on, which holds what each had.
        """
        who, also = self.identify(), access.identify(self.caller, self.agent, **self.body["also"])
        return self._show(services.link(self.caller, who, also))

    @operation(Ability.WRITE_MEMORY, query=UnlinkQuery, body=UnlinkIn, returns=IdentitiesOut)
    def delete(self, request: Request, slug: str) -> Response:
        """Take a link back

        Each side keeps what came through it. The body that made the link may be sent instead of
        the query string.
        """
        given = self.body or self.params
        if "also" not in given or (self.body and self.params):
            raise Invalid("Name both identities, in the query string or the body.", field="also")
        who = access.identify(self.caller, self.agent, *map(given.get, IDENTITY_FIELDS))
        in_query = {"user": given["also"], "channel": given.get("also_channel")}
        named = given["also"] if self.body else in_query | {"subscriber": who.subscriber or None}
        also = access.identify(self.caller, self.agent, **named)
        return self._show(services.unlink(self.caller, who, also))

    def _show(self, who: Identity) -> Response:
        subject = access.find_subject(self.caller, who)
        ids: dict[str, Any] = {"agent_id": self.agent.id, "subject_id": subject and subject.id}
        audit.retrieved(self.caller, "user.identities", **ids)
        found = [
            {"user": it.user, "channel": it.channel, "subscriber": it.subscriber or None}
            for it in selectors.identities_of(self.caller, who)
        ]
        return Response({"identities": found})
