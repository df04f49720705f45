from django.urls import path

from apps.dashboard.views import users

urlpatterns = [
    path("agents/<slug:slug>/users", users.users, name="agent-users"),
]
