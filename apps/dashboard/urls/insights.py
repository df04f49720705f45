from django.urls import include, path

from apps.dashboard.views import diagnosis, insights

of_agent = [
    path("insights", insights.of_agent, name="agent-insights"),
    path("contradictions/<uuid:contradiction_id>", insights.resolve, name="resolve-contradiction"),
    path(
        "contradictions/<uuid:contradiction_id>/reopen",
        insights.reopen,
        name="reopen-contradiction",
    ),
    path("diagnosis", diagnosis.diagnosis, name="agent-diagnosis"),
]

urlpatterns = [path("agents/<slug:slug>/", include(of_agent))]
