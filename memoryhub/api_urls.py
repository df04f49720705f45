"""The native API. Each app lists its own routes."""

from django.urls import include, path, re_path

from apps.workspaces.api.problems import no_such_route

HINT = "Routes have no trailing slash, and ids are UUIDs; /api/docs lists them all."

urlpatterns = [
    path("", include("apps.recall.api.urls")),  # the busiest, so it is tried first
    path("", include("apps.workspaces.api.urls")),
    path("", include("apps.conversations.api.urls")),
    path("", include("apps.memories.api.urls")),
    path("", include("apps.schemas.api.urls")),
    path("", include("apps.teams.api.urls")),
    path("", include("apps.knowledge.api.urls")),
    path("", include("apps.privacy.api.urls")),
    path("", include("apps.transfer.api")),
    path("", include("apps.integrations.api.urls")),
    path("", include("apps.learning.api.urls")),
    path("", include("apps.dashboard.api.urls")),
    path("", include("apps.webhooks.api")),
    re_path("", no_such_route, {"hint": HINT}),
]
