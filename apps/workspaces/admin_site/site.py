"""An admin site for a workspace's admins. Django's staff flag and permissions play no part."""

from typing import Any

from django.http import HttpRequest
from django.template.response import TemplateResponse
from django.urls import include, path, re_path
from django.views.generic import RedirectView
from unfold.sites import UnfoldAdminSite

from apps.workspaces.admin_site import navigation
from apps.workspaces.callers import Ability
from apps.workspaces.pages.base import View, open_page, page


class WorkspaceSite(UnfoldAdminSite):
    def has_permission(self, request: HttpRequest) -> bool:
        return hasattr(request, "caller")  # which admin_view sets

    def admin_view(self, view: View, cacheable: bool = False) -> View:
        return page(Ability.ADMINISTER, methods=("GET", "HEAD", "POST"))(view)

    def get_urls(self) -> list[Any]:
        """Autocomplete, the command palette and the app index are left out: none is scoped."""
        to_login = RedirectView.as_view(pattern_name="login", query_string=True)
        models = [
            path(f"{model._meta.app_label}/{model._meta.model_name}/", include(each.urls))
            for model, each in self._registry.items()
        ]
        return [
            path("", self.admin_view(self.index), name="index"),
            re_path("^login/?$", open_page(None)(to_login), name="login"),
            path("jsi18n/", self.admin_view(self.i18n_javascript), name="jsi18n"),
            *models,
        ]

    def each_context(self, request: Any) -> dict[str, Any]:
        return {**super().each_context(request), "site_subheader": request.caller.workspace.name}

    def get_app_list(self, request: HttpRequest, app_label: str | None = None) -> list[Any]:
        return []

    def get_sidebar_list(self, request: HttpRequest) -> list[dict[str, Any]]:
        return navigation.sidebar(request)

    def index(self, request: Any, extra_context: Any = None) -> TemplateResponse:
        context = {**self.each_context(request), "title": request.caller.workspace.name}
        return TemplateResponse(request, "admin/index.html", context)


to_admin = open_page(None)(RedirectView.as_view(pattern_name="admin:index"))
