from typing import Any

from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from apps.dashboard.selectors.first_steps import first_steps
from apps.workspaces.api.base import ApiView, operation
from apps.workspaces.callers import Ability


class FirstStepsOut(serializers.Serializer[Any]):
    agent = serializers.BooleanField(help_text="There is an agent.")
    key = serializers.BooleanField(help_text="It has a key, or a management key has been used.")
    heard = serializers.BooleanField(help_text="A user's message or note has come in.")
    remembered = serializers.BooleanField(help_text="A user has a note.")
    recalled = serializers.BooleanField(help_text="A note has been served to an agent.")


class FirstSteps(ApiView):
    tag = "Insights"

    @operation(Ability.READ_SETTINGS, returns=FirstStepsOut)
    def get(self, request: Request) -> Response:
        """See how far the workspace has come towards its first memory"""
        return Response(first_steps(self.caller).done)
