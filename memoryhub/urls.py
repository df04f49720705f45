from django.contrib import admin
from django.urls import include, path
from drf_spectacular.views import SpectacularAPIView, SpectacularSwaggerSplitView

from apps.workspaces.admin_site.site import to_admin

admin.autodiscover()

urlpatterns = [
    path("api/v1/", include("memoryhub.api_urls")),
    path("v1/workspaces/", include("apps.teams.api.fleet_protocol")),
    path("", include("apps.integrations.urls")),
    path("api/schema", SpectacularAPIView.as_view(), name="schema"),
    path("api/docs", SpectacularSwaggerSplitView.as_view(), name="api-docs"),
    path("admin", to_admin),
    path("admin/", admin.site.urls),
    path("", include("apps.dashboard.urls")),
]

handler404 = "apps.workspaces.pages.base.not_found"
