from typing import Any

from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from apps import llm
from apps.integrations.chat import asking
from apps.integrations.chat.views import problem_of
from apps.recall.api.serializers import CitationOut, ProseField
from apps.recall.rendering import FORMATS
from apps.workspaces.api.base import ApiView, IdentityIn, operation
from apps.workspaces.callers import Ability


class AskIn(IdentityIn):
    question = ProseField(help_text="About the user, up to 8 KiB.")
    format = serializers.ChoiceField(list(FORMATS), default="markdown", help_text="Of the links.")


class AskOut(serializers.Serializer[Any]):
    answer = serializers.CharField()
    citations = CitationOut(many=True)


class Ask(ApiView):
    tag = "Recall"

    @operation(Ability.READ_MEMORY, body=AskIn, returns=AskOut)
    def post(self, request: Request, slug: str) -> Response:
        """Ask a question about a user

        The language model answers from that user's memory. With no model the answer is a 503.
        """
        origin = request.build_absolute_uri("/")
        try:
            cited = asking.ask(self.caller, self.identify(), base_url=origin, **self.body)
        except llm.ModelError as error:
            raise problem_of(error) from None
        return Response({"answer": cited.text, "citations": cited.as_dict()["citations"]})
