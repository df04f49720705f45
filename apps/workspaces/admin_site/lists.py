"""Lists that page by id and never count, with filters that stay inside the caller's scope."""

from typing import Any

import django_filters
from django import forms
from django.contrib.admin.views.main import ChangeList
from django.db.models import QuerySet

from apps.workspaces import access


class Filters(django_filters.FilterSet):
    """A list's own filters, and ``agent`` and ``user`` where its rows have one."""

    def __init__(self, request: Any, rows: QuerySet[Any], admin: Any) -> None:
        super().__init__(request.GET, rows, request=request)
        owners = {}
        if admin.agent_path:
            agents = access.agents(request.caller).order_by("slug")
            owners["agent"] = owner(admin.agent_path, agents, label="Agent", empty_label="Any")
        if admin.user_path:
            users = access.subjects(request.caller).select_related("agent")
            owners["user"] = owner(admin.user_path, users, label="User", widget=forms.HiddenInput)
        self.filters: dict[str, Any] = {**owners, **self.filters}

    @property
    def qs(self) -> QuerySet[Any]:
        """A filter that is not valid selects nothing, where django-filter would drop it."""
        return super().qs if self.is_valid() else self.queryset.none()


def owner(path: str, choices: QuerySet[Any], **options: Any) -> django_filters.Filter:
    def narrow(rows: QuerySet[Any], name: str, chosen: Any) -> QuerySet[Any]:
        return rows.filter(**{path: chosen.id})

    return django_filters.ModelChoiceFilter(path, queryset=choices, method=narrow, **options)


def choice(label: str, choices: Any, field: str | None = None, **options: Any) -> Any:
    return django_filters.ChoiceFilter(
        field, label=label, choices=choices, empty_label="Any", **options
    )


def day(label: str, method: Any) -> Any:
    widget = forms.DateInput({"type": "date"})
    return django_filters.DateFilter(label=label, method=method, widget=widget)


class ScopedList(ChangeList):
    model_admin: Any

    def get_filters(self, request: Any) -> Any:
        """Django's own would take any column's name from the address, hidden ones too."""
        return [], False, {}, False, False

    def get_ordering(self, request: Any, queryset: Any) -> list[Any]:
        return ["-id"]

    def get_queryset(self, request: Any, exclude_parameters: Any = None) -> QuerySet[Any]:
        rows = super().get_queryset(request, exclude_parameters)
        self.filterset = self.model_admin.filters(request, rows, self.model_admin)
        return self.filterset.qs

    def get_results(self, request: Any) -> None:
        self.result_list, self.next_cursor = self.model_admin.page(request, self)
        self.result_count = len(self.result_list)
        self.show_admin_actions = True
        self.can_show_all = self.multi_page = self.show_full_result_count = False

    @property
    def owner(self) -> Any:
        """The user or the agent that the list is narrowed to."""
        chosen = self.filterset.form.cleaned_data
        return chosen.get("user") or chosen.get("agent")

    @property
    def is_narrowed(self) -> bool:
        chosen = self.filterset.form.changed_data
        return bool(self.query or set(chosen) - {"agent", "user", "team"})
