from django.urls import path, register_converter
from django.urls.converters import PathConverter

from apps.teams.api import entries, teams


class KeyConverter(PathConverter):
    """An entry's key: slashes, line breaks and all. WSGI has already percent-decoded it, once."""

    regex = r"[\s\S]+"


register_converter(KeyConverter, "entry_key")

TEAM = "teams/<slug:team_slug>"

urlpatterns = [
    path("teams", teams.Teams.as_view()),
    path(TEAM, teams.OneTeam.as_view()),
    path(f"{TEAM}/members", teams.TeamMembers.as_view()),
    path(f"{TEAM}/members/<slug:slug>", teams.OneTeamMember.as_view()),
    path(f"{TEAM}/entries", entries.TeamEntries.as_view()),
    path(f"{TEAM}/entries/<entry_key:key>", entries.OneTeamEntry.as_view()),
    path("team-blueprints", teams.TeamBlueprints.as_view()),
]
