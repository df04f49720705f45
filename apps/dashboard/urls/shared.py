"""The stores that are not one person's: knowledge, teams and fleets."""

from django.urls import include, path

from apps.dashboard.views import knowledge
from apps.dashboard.views.teams import entries, teams

documents = [
    path("upload", knowledge.upload, name="document-upload"),
    path("<uuid:document_id>", knowledge.document, name="document"),
    path("<uuid:document_id>/file", knowledge.download, name="document-download"),
    path("<uuid:document_id>/replace", knowledge.replace, name="document-replace"),
    path(
        "<uuid:document_id>/public", knowledge.set_public, {"public": True}, name="document-public"
    ),
    path(
        "<uuid:document_id>/private",
        knowledge.set_public,
        {"public": False},
        name="document-private",
    ),
    path("<uuid:document_id>/retry", knowledge.retry, name="document-retry"),
    path("<uuid:document_id>/delete", knowledge.delete, name="document-delete"),
]

team = [
    path("edit", teams.edit, name="team-edit"),
    path("delete", teams.delete, name="team-delete"),
    path("entries", entries.more, name="team-entries"),
    path("entries/new", entries.write, name="entry-add"),
    path("entries/<uuid:entry_id>", entries.write, name="entry-edit"),
    path("entries/<uuid:entry_id>/forget", entries.forget, name="entry-forget"),
]

urlpatterns = [
    path("agents/<slug:slug>/knowledge", knowledge.knowledge, name="agent-knowledge"),
    path("agents/<slug:slug>/knowledge/", include(documents)),
    path("teams", teams.teams, name="teams"),
    path("new-team", teams.create, name="team-create"),
    path("teams/<slug:slug>", entries.team, name="team"),
    path("teams/<slug:slug>/", include(team)),
]
