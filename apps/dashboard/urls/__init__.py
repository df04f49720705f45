"""The pages. Each area lists its own addresses."""

from django.urls import include, path

urlpatterns = [
    path("", include("apps.dashboard.urls.account")),
    path("", include("apps.dashboard.urls.people")),
    path("", include("apps.dashboard.urls.insights")),
    path("", include("apps.dashboard.urls.setup")),
    path("", include("apps.dashboard.urls.shared")),
]
