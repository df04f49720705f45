from uuid import UUID

import django_filters
from rest_framework.request import Request
from rest_framework.response import Response

from apps.learning import selectors, services
from apps.learning.api import serializers as shapes
from apps.learning.models import CurationRun
from apps.memories.api.notes import NoteView
from apps.workspaces import access
from apps.workspaces.api.base import ApiView, IdentityIn, operation
from apps.workspaces.api.jobs import AcceptedOut
from apps.workspaces.callers import Ability


class RunFilter(django_filters.FilterSet):
    class Meta:
        model = CurationRun
        fields = ["job_id", "dry_run"]


class LearningView(ApiView):
    tag = "Learning"


class StartReview(LearningView):
    @operation(Ability.WRITE_MEMORY, body=shapes.ReviewIn, returns={202: AcceptedOut})
    def post(self, request: Request, slug: str) -> Response:
        """Review now

        Saves at most one lesson for each thread, or says why it saved nothing.
        """
        job = services.request_review(self.caller, self.identify(), **self.body)
        return Response({"job": job.id}, 202)


class Reviews(LearningView):
    @operation(Ability.READ_MEMORY, query=IdentityIn, lists=shapes.ReviewOut)
    def get(self, request: Request, slug: str) -> Response:
        """List the latest review of each of a user's threads"""
        theirs = access.person_scope(self.caller, self.identify(), "thread__subject")
        reviews = selectors.reviews(self.caller).filter(theirs).select_related("thread__lesson")
        return self.respond_with(self.page(reviews))


class StartCuration(LearningView):
    @operation(Ability.WRITE_MEMORY, body=shapes.CurateIn, returns={202: AcceptedOut})
    def post(self, request: Request, slug: str) -> Response:
        """Curate now

        One user's notes, or without an identity those of every user whom the caller reaches.
        """
        who = self.identify() if self.names_someone() else None
        job = services.request_curation(self.caller, self.agent, who, **self.body)
        return Response({"job": job.id}, 202)


class CurationRuns(LearningView):
    @operation(Ability.READ_MEMORY, query=IdentityIn, filters=RunFilter, lists=shapes.RunOut)
    def get(self, request: Request, slug: str) -> Response:
        """List what curation did, or in a dry run would do"""
        runs = selectors.curation_runs(self.caller, self.agent)
        if self.names_someone():
            runs = runs.filter(access.person_scope(self.caller, self.identify(), "subject"))
        return self.respond_with(self.page(runs))


class UnmergeNote(NoteView):
    @operation(Ability.WRITE_MEMORY, body=IdentityIn, returns=shapes.UnmergedOut)
    def post(self, request: Request, slug: str, note_id: UUID) -> Response:
        """Undo a merge or a compression

        The notes it was made from take its place, and are not merged again.
        """
        restored = services.unmerge(self.caller, self.note())
        return Response({"restored": [note.id for note in restored]})


class Catalog(LearningView):
    @operation(Ability.READ_SHARED, lists=shapes.CatalogObjectOut)
    def get(self, request: Request, slug: str) -> Response:
        """List the catalog"""
        names = selectors.catalog(self.caller, self.agent)
        return self.respond_with(self.page(names, oldest_first=True))

    @operation(Ability.WRITE_SHARED, body=shapes.CatalogIn, returns=shapes.CatalogOut)
    def put(self, request: Request, slug: str) -> Response:
        """Upload the catalog

        It replaces the last one. Curation retires the notes whose objects have all gone; an empty
        catalog retires nothing.
        """
        return Response(services.replace_catalog(self.caller, self.agent, **self.body))


class TokenUsages(LearningView):
    @operation(Ability.READ_SETTINGS, lists=shapes.UsageOut)
    def get(self, request: Request) -> Response:
        """List the language model's tokens by day"""
        return self.respond_with(self.page(selectors.token_usage(self.caller)))
