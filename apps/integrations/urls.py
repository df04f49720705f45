"""Other people's protocols, at the addresses that those expect, and the public chats."""

from django.urls import include, path, re_path

from apps.integrations.chat import playground, questions
from apps.integrations.mcp.views import Mcp
from apps.integrations.mem0 import bulk
from apps.integrations.mem0 import views as mem0
from apps.workspaces.api.problems import no_such_route

urlpatterns = [
    path("", include("apps.integrations.widget.urls")),
    path("agents/<slug:slug>/playground", playground.playground, name="agent-playground"),
    path(
        "agents/<slug:slug>/playground/transcript",
        playground.transcript,
        name="playground-transcript",
    ),
    path("agents/<slug:slug>/users/<uuid:subject_id>/ask", questions.ask, name="user-ask"),
    path("agents/<slug:slug>/playground/context", playground.context, name="playground-context"),
    path("mcp", Mcp.as_view()),
    path("", include("apps.integrations.oauth.urls")),
    path("v1/ping/", mem0.Ping.as_view()),
    path("v1/event/<uuid:job_id>/", mem0.Event.as_view()),
    path("v1/memories/", mem0.DeleteAll.as_view()),
    path("v1/memories/<uuid:note_id>/", mem0.Memory.as_view()),
    path("v1/memories/<uuid:note_id>/history/", mem0.History.as_view()),
    path("v1/batch/", bulk.Batch.as_view()),
    path("v1/entities/", bulk.Entities.as_view()),
    path("v2/entities/<str:kind>/<path:name>/", bulk.Entity.as_view()),
    path("v3/memories/", mem0.GetAll.as_view()),
    path("v3/memories/add/", mem0.Add.as_view()),
    path("v3/memories/search/", mem0.Search.as_view()),
    re_path(r"^v[123]/", no_such_route, {"hint": "This part of mem0's API is not supported."}),
]
