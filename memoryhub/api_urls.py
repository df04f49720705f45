"""The native API. Each app lists its own routes."""

from django.http import HttpRequest, HttpResponse
from django.urls import include, path, re_path
from django.views.decorators.csrf import csrf_exempt

from apps.core.api.problems import problem_response
from apps.core.errors import NotFound


@csrf_exempt
def no_such_route(request: HttpRequest) -> HttpResponse:
    hint = "Routes have no trailing slash, and ids are UUIDs; /api/docs lists them all."
    return problem_response(NotFound(f"There is nothing at this address. {hint}"))


urlpatterns = [
    path("", include("apps.workspaces.api.urls")),
    path("", include("apps.conversations.api.urls")),
    path("", include("apps.memories.api.urls")),
    path("", include("apps.schemas.api.urls")),
    path("", include("apps.teams.api.urls")),
    path("", include("apps.knowledge.api.urls")),
    path("", include("apps.privacy.api.urls")),
    path("", include("apps.recall.api.urls")),
    path("", include("apps.integrations.api.urls")),
    path("", include("apps.learning.api.urls")),
    path("", include("apps.audit.api")),
    re_path("", no_such_route),
]
