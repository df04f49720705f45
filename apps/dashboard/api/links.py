import re
from datetime import timedelta
from typing import Any
from uuid import UUID

from django.urls import reverse
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from apps.core.network import public_url
from apps.dashboard.services import links
from apps.recall.items import Kind
from apps.workspaces.api.base import ApiView, IdentityIn, operation
from apps.workspaces.callers import Ability

_KINDS = "|".join(kind for kind in Kind if kind != Kind.NOTE)
_MEMORY = re.compile(rf"(?:.*/memory/({_KINDS})/|.*/memory/)?([0-9a-fA-F-]{{36}})")


class LinkIn(IdentityIn):
    memory = serializers.CharField(
        required=False, max_length=500, help_text="Where it leads: a note's id or a citation's URL."
    )
    expires_in = serializers.IntegerField(
        min_value=10,
        max_value=int(links.LONGEST_LIFETIME.total_seconds()),
        default=int(links.LIFETIME.total_seconds()),
        help_text="In seconds.",
    )

    def validate_memory(self, given: str) -> str:
        """The path is built anew, so a link can lead nowhere but to a memory's page."""
        match = _MEMORY.fullmatch(given)
        try:
            kind, memory_id = (match[1], UUID(match[2])) if match else (None, UUID(given))
        except ValueError:
            raise serializers.ValidationError("Give a note's id or a citation's URL.") from None
        return reverse(f"cited-{kind}" if kind else "memory", args=[memory_id])


class LinkOut(serializers.Serializer[Any]):
    url = serializers.URLField()
    expires_at = serializers.DateTimeField()


class Links(ApiView):
    tag = "Users"

    @operation(Ability.WRITE_MEMORY, body=LinkIn, returns={201: LinkOut}, keep_answer=False)
    def post(self, request: Request, slug: str) -> Response:
        """Make a link to a user's own page

        It works once. Whoever opens it can read, change and erase that user's memory, so send it
        in private. A chat app that fetches it for a preview does not use it up.
        """
        link, token = links.create_link(
            self.caller,
            self.identify(),
            leads_to=self.body.get("memory", ""),
            lifetime=timedelta(seconds=self.body["expires_in"]),
        )
        url = public_url(request, reverse("open-link", args=[token]))
        return Response(LinkOut({"url": url, "expires_at": link.expires_at}).data, 201)
