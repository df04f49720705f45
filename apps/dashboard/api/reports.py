from typing import Any

from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from apps.dashboard.selectors.diagnosis import Verdict, diagnose
from apps.dashboard.selectors.insights import TRUST_SAMPLE, insights
from apps.recall.api.serializers import HighlightOut
from apps.workspaces.api.base import ApiView, IdentityIn, operation
from apps.workspaces.api.serializers import NameField
from apps.workspaces.callers import Ability


def counts(help_text: str) -> serializers.DictField:
    return serializers.DictField(child=serializers.IntegerField(), help_text=help_text)


def by_day(help_text: str, **options: Any) -> serializers.ListField:
    return serializers.ListField(child=serializers.IntegerField(), help_text=help_text, **options)


class CorrectionsOut(serializers.Serializer[Any]):
    learned = serializers.IntegerField(help_text="Notes learned in the 30 days, and still kept.")
    rejected = serializers.IntegerField(help_text="Of those, how many were marked wrong.")
    edited = serializers.IntegerField(help_text="How many others were reworded by hand.")
    retired = serializers.IntegerField(help_text="How many others were retired by hand.")
    rate = serializers.FloatField(allow_null=True, help_text="Those three as a share of `learned`.")
    missed = serializers.IntegerField(help_text="Notes that were picked from a message by hand.")


class InsightsOut(serializers.Serializer[Any]):
    users = serializers.IntegerField()
    statuses = counts("Notes by status. Those past retention are `expired`, not `active`.")
    kinds = counts("Active notes by kind.")
    never_recalled = serializers.IntegerField()
    trust = counts(f"The newest {TRUST_SAMPLE} active notes by level.")
    stages = counts("Users at each stage or past it.")
    goals = counts("Users who have reached each goal.")
    open_contradictions = serializers.IntegerField()
    corrections = CorrectionsOut()
    days = serializers.ListField(child=serializers.DateField(), source="activity.days")
    learned = by_day("Notes still kept, by the day they were said.", source="activity.learned")
    recalled = by_day("Notes handed to the agent on each day.", source="activity.recalled")
    growth = by_day("Notes kept, up to each day.")


class DiagnosisIn(IdentityIn):
    about = NameField(required=False, help_text="Words that the user's memory should hold.")


class CheckOut(serializers.Serializer[Any]):
    code = serializers.CharField()
    verdict = serializers.ChoiceField([verdict.value for verdict in Verdict])
    title = serializers.CharField()
    detail = serializers.CharField()
    fix = serializers.CharField()
    page = serializers.CharField(help_text="The path of the dashboard page for the fix, if any.")


class TraceStepOut(serializers.Serializer[Any]):
    name = serializers.CharField(help_text="`said`, `learned` or `served`.")
    happened = serializers.BooleanField()
    says = serializers.CharField()
    quote = HighlightOut(allow_null=True)
    page = serializers.CharField(help_text="The path of the dashboard page of what it quotes.")


class TraceOut(serializers.Serializer[Any]):
    match = serializers.CharField(help_text="What was found by: `words`, `meaning` or `none`.")
    stopped_at = serializers.CharField(
        allow_null=True, help_text="`said`, `learned` or `served`; null if it went all the way."
    )
    steps = TraceStepOut(many=True)
    block = serializers.CharField(source="context.text", help_text="The context for these words.")


class DiagnosisOut(serializers.Serializer[Any]):
    checks = CheckOut(many=True)
    trace = TraceOut(allow_null=True, help_text="How far the words in `about` got.")


class Insights(ApiView):
    tag = "Insights"

    @operation(Ability.READ_SETTINGS, query=IdentityIn, returns=InsightsOut)
    def get(self, request: Request, slug: str) -> Response:
        """Count an agent's memory, or one user's"""
        who = self.identify() if self.names_someone() else None
        return Response(InsightsOut(insights(self.caller, self.agent, who)).data)


class Diagnosis(ApiView):
    tag = "Insights"

    @operation(Ability.READ_SETTINGS, query=DiagnosisIn, returns=DiagnosisOut)
    def get(self, request: Request, slug: str) -> Response:
        """Find out why an agent does not remember

        Checks its settings, jobs, documents and teams, and the memory of a user if one is named.
        The worst comes first.
        """
        who = self.identify() if self.names_someone() or "about" in self.params else None
        found = diagnose(self.caller, self.agent, who, self.params.get("about", ""))
        return Response(DiagnosisOut(found).data)
