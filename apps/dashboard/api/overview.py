from typing import Any

from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from apps.dashboard.api.reports import by_day, counts
from apps.dashboard.selectors.overview import overview
from apps.workspaces.api.base import ApiView, operation
from apps.workspaces.callers import Ability


class AgentFiguresOut(serializers.Serializer[Any]):
    slug = serializers.CharField(source="agent.slug")
    users = serializers.IntegerField()
    notes = serializers.IntegerField(help_text="Active, and within retention.")
    documents = serializers.IntegerField()
    failed_documents = serializers.IntegerField()
    open_contradictions = serializers.IntegerField()
    open_requests = serializers.IntegerField(help_text="Requests to forget that erased nothing.")
    undoable_erasures = serializers.IntegerField()


class LanguageModelOut(serializers.Serializer[Any]):
    name = serializers.CharField()
    tokens = by_day("Tokens spent on each day.")
    daily_cap = serializers.IntegerField(allow_null=True)


class OverviewOut(serializers.Serializer[Any]):
    agents = AgentFiguresOut(many=True)
    totals = counts("The agents' figures, added up.")
    days = serializers.ListField(child=serializers.DateField(), source="activity.days")
    learned = by_day("Notes still kept, by the day they were said.", source="activity.learned")
    recalled = by_day("Notes handed to an agent on each day.", source="activity.recalled")
    failed_jobs = serializers.IntegerField(help_text="Apart from those that parse documents.")
    failed_deliveries = serializers.IntegerField(help_text="To webhooks.")
    language_model = LanguageModelOut(allow_null=True)
    embedding = serializers.CharField(help_text="`loading`, `ready`, `failed` or `off`.")
    embedded_percent = serializers.IntegerField(
        allow_null=True, help_text="Null unless vectors are being filled in."
    )


class Overview(ApiView):
    tag = "Insights"

    @operation(Ability.READ_SETTINGS, returns=OverviewOut)
    def get(self, request: Request) -> Response:
        """Count the workspace's memory, and what needs attention"""
        return Response(OverviewOut(overview(self.caller)).data)
