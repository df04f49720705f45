from django.urls import path

from apps.integrations.api import tools
from apps.integrations.chat import views as chat

urlpatterns = [
    path("agents/<slug:slug>/tools", tools.Tools.as_view()),
    path("agents/<slug:slug>/tools/<slug:name>", tools.CallTool.as_view()),
    path("agents/<slug:slug>/chat/completions", chat.Completions.as_view()),
    path("agents/<slug:slug>/models", chat.Models.as_view()),
]
