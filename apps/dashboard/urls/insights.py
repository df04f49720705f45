from django.urls import include, path

from apps.dashboard.views import diagnosis, insights, playground

of_agent = [
    path("insights", insights.of_agent, name="agent-insights"),
    path("contradictions/<uuid:contradiction_id>", insights.resolve, name="resolve-contradiction"),
    path("playground", playground.playground, name="agent-playground"),
    path("playground/transcript", playground.transcript, name="playground-transcript"),
    path("diagnosis", diagnosis.diagnosis, name="agent-diagnosis"),
]

urlpatterns = [path("agents/<slug:slug>/", include(of_agent))]
