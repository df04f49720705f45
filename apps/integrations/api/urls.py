from django.urls import path

from apps.integrations.api import tools

urlpatterns = [
    path("agents/<slug:slug>/tools", tools.Tools.as_view()),
    path("agents/<slug:slug>/tools/<slug:name>", tools.CallTool.as_view()),
]
