from typing import Any

from django.conf import settings
from django.http import HttpRequest, HttpResponseBase
from rest_framework.request import Request
from rest_framework.response import Response

from apps.core.errors import Invalid
from apps.core.turnstile import Turnstile
from apps.recall import services
from apps.recall.api import serializers
from apps.recall.services.search import INDEXED_KINDS, SHARED_KINDS
from apps.workspaces.api.base import ApiView, operation
from apps.workspaces.callers import Ability

TAG = "Recall"

# With an embedding endpoint, a call mostly waits for the network, which many can do at once.
_turnstile = Turnstile(settings.WEB_THREADS if settings.EMBEDDING_BASE_URL else 3, patience=0.1)


class InTurn(ApiView):
    tag = TAG

    def dispatch(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        with _turnstile.turn():
            return super().dispatch(request, *args, **kwargs)


class Context(InTurn):
    @operation(Ability.READ_MEMORY, body=serializers.ContextIn, returns=serializers.ContextOut)
    def post(self, request: Request, slug: str) -> Response:
        """Get what the agent should know for this turn"""
        if self.body["recent_messages"] and "thread" not in self.body:
            raise Invalid("'recent_messages' needs a 'thread'.", field="thread")
        who = self.identify(follow=False)
        return Response(services.context(self.caller, self.agent, who, **self.body).as_dict())


class Search(InTurn):
    @operation(Ability.READ_SHARED, body=serializers.SearchIn, returns=serializers.SearchOut)
    def post(self, request: Request, slug: str) -> Response:
        """Search memory

        `user` may be left out when `kinds` names only `passage`, `entry` or `project`.
        """
        shared_only = SHARED_KINDS.issuperset(self.body.get("kinds", INDEXED_KINDS))
        nobody = shared_only and not (self.names_someone() or self.caller.pin)
        who = None if nobody else self.identify(follow=False)
        found = services.search(self.caller, self.agent, who, **self.body)
        return Response({"results": [item.as_dict() for item in found]})


class Citations(ApiView):
    tag = TAG

    @operation(Ability.READ_MEMORY, body=serializers.CitationsIn, returns=serializers.CitationsOut)
    def post(self, request: Request, slug: str) -> Response:
        """Turn the handles in an answer into links, and count their use"""
        who, origin = self.identify(), request.build_absolute_uri("/")
        cited = services.cite(self.caller, self.agent, who, base_url=origin, **self.body)
        return Response(cited.as_dict())
