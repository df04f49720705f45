"""A ModelAdmin that reads from a selector and has none of Django's own ways to write."""

from abc import abstractmethod
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial, reduce
from operator import or_
from types import MethodType
from typing import Any
from urllib.parse import urlencode
from uuid import UUID

from django.contrib import admin, messages
from django.db.models import Model, Q, QuerySet
from django.http import HttpResponse, HttpResponseBase, HttpResponseNotAllowed
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.urls import path, reverse
from unfold.admin import ModelAdmin

from apps.audit import services as audit
from apps.core.errors import NotFound, Problem
from apps.workspaces import access
from apps.workspaces.admin_site import cells, navigation
from apps.workspaces.admin_site.lists import Filters, ScopedList
from apps.workspaces.api.paging import Page
from apps.workspaces.callers import Caller
from apps.workspaces.models import Subject
from apps.workspaces.pages.base import page_from

Facts = Callable[[Caller, Any], dict[str, Any]]

# What the apps above a model's own have added to its admin.
_added_views: defaultdict[type[Model], list[Any]] = defaultdict(list)
_added_facts: defaultdict[type[Model], list[Facts]] = defaultdict(list)


def adds_facts(model: type[Model]) -> Callable[[Facts], Facts]:
    """Show what a function returns on the page of a lower app's row."""

    def register(facts: Facts) -> Facts:
        _added_facts[model].append(facts)
        return facts

    return register


@dataclass(frozen=True)
class Button:
    """Marks an admin's method as the view behind a button, on a row's page or on the list.

    With ``of`` it marks a function, which becomes a method of a lower app's admin.
    """

    label: str
    path: str
    on_list: bool = False
    at_once: bool = False  # it acts on a POST, with no page of its own
    tone: str = ""
    when: Callable[[Any], object] = lambda row: True
    of: type[Model] | None = None

    do_not_call_in_templates = True

    def __call__(self, view: Any) -> Any:
        view.button = self
        if self.of:
            _added_views[self.of].append(view)
        return view


class ScopedAdmin(ModelAdmin):
    """Subclasses give ``rows`` and ``facts``, and write only through services, behind Buttons."""

    title = ""
    intro = ""
    empty = ""  # what to do when there are no rows
    filters: type[Filters] = Filters
    agent_path = ""  # the lookups from a row to its agent's and its user's ids
    user_path = ""
    audited_as = ""  # for memory: reads are logged as NAME.list and NAME.read
    other_lists: dict[str, type["ScopedAdmin"]] = {}  # of the same model, by their path

    change_list_template = "admin/list.html"
    list_disable_select_all = True
    preserve_filters = False
    show_facets = admin.ShowFacets.NEVER
    sortable_by = ()
    empty_value_display = "–"

    @abstractmethod
    def rows(self, caller: Caller) -> QuerySet[Any]:
        """All that this caller may see."""

    def listed(self, rows: QuerySet[Any]) -> QuerySet[Any]:
        return rows

    def page(self, request: Any, found: ScopedList) -> Page:
        return page_from(request, found.queryset)

    def heading(self, row: Any) -> str:
        return str(self.opts.verbose_name).capitalize()

    def facts(self, caller: Caller, row: Any) -> dict[str, Any]:
        """What a row's page says of it. Empty values are left out."""
        return {}

    def tables(self, request: Any, row: Any) -> list[cells.Table]:
        return []

    def parent_of(self, row: Any) -> tuple[str, str]:
        """The address and the title of the list that a row belongs to."""
        return self.list_address, self.title

    def subject_id(self, row: Any) -> UUID | None:
        return row.id if isinstance(row, Subject) else getattr(row, "subject_id", None)

    # Django's hooks

    def has_view_permission(self, request: Any, obj: Any = None) -> bool:
        return self.admin_site.has_permission(request)

    def has_add_permission(self, request: Any, obj: Any = None) -> bool:
        return False

    has_change_permission = has_delete_permission = has_add_permission

    def get_queryset(self, request: Any) -> QuerySet[Any]:
        return self.listed(self.rows(request.caller))

    def get_changelist(self, request: Any, **kwargs: Any) -> Any:
        return ScopedList

    def get_search_results(self, request: Any, queryset: Any, search_term: str) -> Any:
        phrase = search_term.strip()
        matches = [Q(**{f"{field}__icontains": phrase}) for field in self.search_fields if phrase]
        return queryset.filter(reduce(or_, matches, Q())), False

    def get_urls(self) -> list[Any]:
        views: list[tuple[str, str, Any]] = [
            ("", "changelist", self.changelist_view),
            ("<uuid:object_id>/change/", "change", self.change_view),
            ("<uuid:object_id>/history/", "history", self.history_view),
        ]
        for name, other in self.other_lists.items():
            views.append((f"{name}/", name, other(self.model, self.admin_site).changelist_view))
        for button, view in self._buttons():
            route = f"{button.path}/" if button.on_list else f"<uuid:object_id>/{button.path}/"
            views.append((route, button.path, partial(self._press, view)))
        prefix = f"{self.opts.app_label}_{self.opts.model_name}"
        guard = self.admin_site.admin_view
        return [path(route, guard(view), name=f"{prefix}_{name}") for route, name, view in views]

    # Views

    def changelist_view(self, request: Any, extra_context: Any = None) -> HttpResponseBase:
        # Unfold's version would keep the request on this object, which threads share.
        response = admin.ModelAdmin.changelist_view(self, request, extra_context)
        context = getattr(response, "context_data", {})
        if found := context.get("cl"):
            self.record_read(request.caller, found.result_list, "list", found.owner)
            context.update(title=self.title, buttons=self.list_buttons(request))
            if found.owner:
                context.update(self._owner_context(request, found.owner))
        return response

    def change_view(self, request: Any, object_id: UUID) -> HttpResponse:
        if request.method == "POST":
            return HttpResponseNotAllowed(["GET"])
        row = self.open(request, object_id)
        self.record_read(request.caller, [row])
        facts = self.facts(request.caller, row)
        for added in _added_facts[self.model]:
            facts |= added(request.caller, row)
        buttons = [
            (button, cells.address(self.model, row.id, button.path))
            for button, _ in self._buttons()
            if not button.on_list and button.when(row)
        ]
        has_tabs = self.opts.label in ("workspaces.Agent", "workspaces.Subject")
        return self.show(
            request,
            "admin/detail.html",
            title=self.heading(row),
            facts=[(label, value) for label, value in facts.items() if value not in ("", None)],
            tables=[table for table in self.tables(request, row) if table.rows],
            buttons=buttons,
            history=cells.address(self.model, row.id, "history"),
            tabs=navigation.tabs(request, row) if has_tabs else (),
        )

    def history_view(self, request: Any, object_id: UUID) -> HttpResponse:
        row = self.open(request, object_id)
        user_id = self.subject_id(row)  # their entries are indexed, and those of an id are not
        is_theirs = user_id and access.subjects(request.caller).filter(id=user_id).exists()
        query = urlencode({"id": row.id, "user": user_id} if is_theirs else {"id": row.id})
        return redirect(f"{reverse('admin:audit_entry_changelist')}?{query}")

    # For subclasses

    def show(self, request: Any, template: str, **context: Any) -> TemplateResponse:
        parent = {"parent": getattr(request, "parent", self.parent_of(None))}
        return TemplateResponse(
            request, template, {**self.admin_site.each_context(request), **parent, **context}
        )

    def record_read(
        self, caller: Caller, rows: Sequence[Any], verb: str = "read", owner: Any = None
    ) -> None:
        """One entry for a page, under its users, and its agent if it has just one."""
        if not (self.audited_as and rows):
            return
        subjects = {self.subject_id(row) for row in rows}
        subject_id = next(iter(subjects)) if len(subjects) == 1 else None
        agents = {getattr(row, "agent_id", None) for row in rows}
        if owner is None and subject_id:
            owner = access.subjects(caller).filter(id=subject_id).first()
        if owner:
            agents = {getattr(owner, "agent_id", owner.id)}
        audit.retrieved(
            caller,
            f"{self.audited_as}.{verb}",
            [row.id for row in rows],
            agent_id=agents.pop() if len(agents) == 1 else None,
            subject_ids=subjects,
            counts={"rows": len(rows)},
        )

    @property
    def list_address(self) -> str:
        return reverse(f"admin:{self.opts.app_label}_{self.opts.model_name}_changelist")

    def done(self, request: Any, message: str, row: Any = None) -> HttpResponse:
        """The message travels in a cookie, so it must hold no content."""
        messages.success(request, message)
        list_address, _ = getattr(request, "parent", self.parent_of(None))
        return redirect(cells.address(type(row), row.id) if row else list_address)

    def open(self, request: Any, object_id: UUID) -> Any:
        row = access.one(self.rows(request.caller), id=object_id)
        request.parent = self.parent_of(row)
        return row

    def _buttons(self) -> list[tuple[Button, Any]]:
        own = [view for view in vars(type(self)).values() if hasattr(view, "button")]
        views = [*own, *_added_views[self.model]]
        views.sort(key=lambda view: view.button.tone == "danger")
        return [(view.button, MethodType(view, self)) for view in views]

    def list_buttons(self, request: Any) -> list[tuple[Button, str]]:
        query = f"?{request.GET.urlencode()}" if request.GET else ""
        return [
            (button, f"{self.list_address}{button.path}/{query}")
            for button, _ in self._buttons()
            if button.on_list
        ]

    def _owner_context(self, request: Any, owner: Any) -> dict[str, Any]:
        owners = self.admin_site.get_model_admin(type(owner))
        return {
            "title": owners.heading(owner),
            "parent": owners.parent_of(owner),
            "tabs": navigation.tabs(request, owner),
        }

    def _press(self, view: Any, request: Any, object_id: UUID | None = None) -> Any:
        rows = [self.open(request, object_id)] if object_id else []
        if view.button.at_once and request.method != "POST":
            return HttpResponseNotAllowed(["POST"])
        request.back = cells.address(self.model, object_id) if object_id else self.list_address
        try:
            response = view(request, *rows)
        except NotFound:
            raise
        except Problem as problem:
            messages.error(request, problem.detail)
            return redirect(request.back)
        if isinstance(response, TemplateResponse):  # a form, which may show the row
            self.record_read(request.caller, rows)
        return response
