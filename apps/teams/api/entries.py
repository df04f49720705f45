from typing import Any

import django_filters
from rest_framework.request import Request
from rest_framework.response import Response

from apps.teams import selectors, services
from apps.teams.api.serializers import EntriesIn, EntryIn, StoredOut, TeamEntryOut, VersionIn
from apps.teams.api.teams import TeamView
from apps.teams.models import Entry
from apps.workspaces import access
from apps.workspaces.api.base import operation
from apps.workspaces.callers import Ability


class EntryFilter(django_filters.FilterSet):
    q = django_filters.CharFilter(method="containing", help_text="Part of the key or the content.")

    class Meta:
        model = Entry
        fields = ["category"]

    def containing(self, entries: Any, name: str, value: str) -> Any:
        return selectors.containing(entries, value)


class TeamEntries(TeamView):
    @operation(Ability.READ_SHARED, filters=EntryFilter, lists=TeamEntryOut)
    def get(self, request: Request, team_slug: str) -> Response:
        """List or search entries"""
        team = self.team()
        page = self.page(selectors.entries(self.caller, team))
        services.record_read(self.caller, team, page.rows)
        return self.respond_with(page)

    @operation(Ability.WRITE_SHARED, body=EntriesIn, returns=StoredOut)
    def post(self, request: Request, team_slug: str) -> Response:
        """Write several entries

        All are stored, or none. A full fleet evicts to make room, and a full team refuses.
        """
        drafts = [services.Draft(**entry) for entry in self.body["entries"]]
        written = services.write_entries(self.caller, self.team(), drafts)
        return Response({"stored": len(written.entries), "evicted": written.evicted})


class OneTeamEntry(TeamView):
    @operation(Ability.READ_SHARED, returns=TeamEntryOut)
    def get(self, request: Request, team_slug: str, key: str) -> Response:
        """Read an entry"""
        team = self.team()
        entry = access.one(selectors.entries(self.caller, team), key=key)
        services.record_read(self.caller, team, [entry])
        return Response(TeamEntryOut(entry).data)

    @operation(Ability.WRITE_SHARED, body=EntryIn, returns=TeamEntryOut)
    def put(self, request: Request, team_slug: str, key: str) -> Response:
        """Write an entry, replacing what the key held"""
        written = services.write_entries(
            self.caller, self.team(), [services.Draft(key, **self.body)]
        )
        return Response(TeamEntryOut(written.entries[0]).data)

    @operation(Ability.WRITE_SHARED, query=VersionIn, returns={204: None})
    def delete(self, request: Request, team_slug: str, key: str) -> Response:
        """Forget an entry for good"""
        services.delete_entry(self.caller, self.team(), key, **self.params)
        return Response(status=204)
