from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from apps.learning.services.drafts import propose_schema
from apps.schemas.api.schemas import DefinitionOut, SchemaView
from apps.workspaces import access
from apps.workspaces.api.base import operation
from apps.workspaces.api.serializers import Input
from apps.workspaces.callers import Ability


class DraftIn(Input):
    description = serializers.CharField(max_length=4000, help_text="What the agent does, for whom.")


class SchemaDraft(SchemaView):
    @operation(Ability.MANAGE, body=DraftIn, returns=DefinitionOut)
    def post(self, request: Request, slug: str) -> Response:
        """Have the language model draft a schema

        Nothing is saved: edit the draft, then PUT it.
        """
        access.check_agent(self.caller, self.agent)
        return Response(propose_schema(self.caller, self.body["description"]))
