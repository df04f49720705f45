from typing import Any

from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from apps.core import limits
from apps.learning.recoveries.finding import fixes_for
from apps.recall.api.serializers import ItemOut
from apps.workspaces.api.base import ApiView, IdentityIn, operation
from apps.workspaces.api.serializers import ProseField
from apps.workspaces.callers import Ability


class FailureIn(IdentityIn):
    output = ProseField(allow_blank=True, help_text="What the failed call printed, up to 256 KiB.")
    metadata = serializers.DictField(
        default=dict, help_text="Leaves out fixes that have another value for one of these keys."
    )


class FixesOut(serializers.Serializer[Any]):
    text = serializers.CharField(help_text="Ready for the model; empty if no fix is known.")
    items = ItemOut(many=True)


class Fixes(ApiView):
    tag = "Recall"

    @operation(Ability.READ_MEMORY, body=FailureIn, returns=FixesOut)
    def post(self, request: Request, slug: str) -> Response:
        """Get the fixes that worked for this error before"""
        output, metadata = self.body["output"], self.body["metadata"]
        limits.check_size(output, limits.MESSAGE_BYTES, "output")
        return Response(fixes_for(self.caller, self.identify(), output, metadata))
