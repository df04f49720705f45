from datetime import UTC, date, datetime, time, timedelta
from typing import Any
from uuid import UUID

import auditlog.admin  # noqa: F401
import django_filters
from django.contrib import admin
from django.db.models import F, Q, QuerySet
from django.db.models.functions import Coalesce
from django.http import StreamingHttpResponse
from django.utils import timezone
from django.utils.html import format_html

from apps.audit import selectors
from apps.audit import services as audit
from apps.audit.models import ACTION_NAMES, Entry
from apps.core.errors import Invalid
from apps.workspaces.admin import spreadsheet
from apps.workspaces.admin_site import cells
from apps.workspaces.admin_site.base import Button, ScopedAdmin
from apps.workspaces.admin_site.lists import Filters, choice, day
from apps.workspaces.api.paging import Page, paginate
from apps.workspaces.callers import Caller
from apps.workspaces.models import Agent, Subject
from apps.workspaces.pages.base import ROWS_PER_PAGE, cursor_from
from apps.workspaces.selectors import actor_name, ids_of_users_named

ACTORS = ("member", "key", "user", "system")
# Most filters have no index, which would slow every recall. One page searches this many entries.
SEARCHED_AT_ONCE = 100_000

# django-auditlog's own page would show every workspace's rows.
admin.site.unregister(Entry)


def _since(entries: QuerySet[Entry], name: str, first: date) -> QuerySet[Entry]:
    return entries.filter(timestamp__gte=datetime.combine(first, time.min, UTC))


def _until(entries: QuerySet[Entry], name: str, last: date) -> QuerySet[Entry]:
    return entries.filter(timestamp__lte=datetime.combine(last, time.max, UTC))


def _mentioning(entries: QuerySet[Entry], name: str, id_: UUID) -> QuerySet[Entry]:
    as_owner = selectors.about([id_]) | Q(agent_id=id_)
    return entries.filter(as_owner | Q(actor_id=id_) | Q(object_ids__contains=[id_]))


def _latest_of_a_person(entries: QuerySet[Entry], cursor: UUID | None) -> QuerySet[Any]:
    """Sorted by an expression, so that PostgreSQL uses their index and not the whole log's."""
    earlier = entries.filter(id__lt=cursor) if cursor else entries
    return earlier.order_by(Coalesce("id", "id").desc()).values("id")[: ROWS_PER_PAGE + 1]


def _end_of_search(log: QuerySet[Entry], cursor: UUID | None) -> Entry | None:
    """None if the log ends first."""
    ids = (log.filter(id__lt=cursor) if cursor else log).order_by("-id").values("id")
    return log.filter(id__in=ids[SEARCHED_AT_ONCE - 1 : SEARCHED_AT_ONCE]).first()


def _first_after(log: QuerySet[Entry], last: date) -> UUID | None:
    """A minute later, since ids and times are in the same order only roughly."""
    midnight = datetime.combine(min(last, timezone.now().date()), time.max, UTC)
    later = log.filter(timestamp__gt=midnight + timedelta(minutes=1)).order_by("timestamp")
    return later.values_list("id", flat=True).first()


class EntryFilters(Filters):
    person = django_filters.CharFilter(label="Person", method="by_person")
    event = django_filters.CharFilter(label="Event starts with", lookup_expr="startswith")
    does = choice("Action", list(enumerate(map(str.capitalize, ACTION_NAMES))), "action")
    actor = choice("Actor", [(kind, kind.capitalize()) for kind in ACTORS], "actor_kind")
    id = django_filters.UUIDFilter(label="Mentions the id", method=_mentioning)
    since = day("From", _since)
    until = day("To", _until)

    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        self.filters["user"].method = lambda rows, name, user: rows.filter(
            selectors.about([user.id, *user.linked.values_list("id", flat=True)])
        )

    def by_person(self, entries: QuerySet[Entry], name: str, text: str) -> QuerySet[Entry]:
        return entries.filter(selectors.about(ids_of_users_named(self.request.caller, text)))


@admin.register(Entry)
class AuditAdmin(ScopedAdmin):
    title = "Audit log"
    intro = "Ids and counts, never content, so the log outlives an erasure. Times are in UTC."
    empty = "Every store, read, change and delete appears here."
    filters = EntryFilters
    agent_path, user_path = "agent_id", "subject_id"
    list_display = ["at", "verb", "event", cells.actor, "about", "details"]

    def rows(self, caller: Caller) -> QuerySet[Entry]:
        return selectors.entries(caller).annotate(
            actor_name=actor_name("actor_id"), people=F("subject_ids__len")
        )

    def page(self, request: Any, found: Any) -> Page:
        chosen = {name: it for name, it in found.filterset.form.cleaned_data.items() if it}
        if chosen.keys() <= {"agent", "user", "person"}:
            return super().page(request, found)
        log, cursor = selectors.entries(request.caller), cursor_from(request)
        if chosen.keys() & {"user", "person"}:
            ids = _latest_of_a_person(found.queryset, cursor)
            return paginate(self.rows(request.caller).filter(id__in=ids), limit=ROWS_PER_PAGE)
        if "agent" in chosen:
            log = log.filter(agent_id=chosen["agent"].id)
        if not (end := _end_of_search(log, cursor)):
            return super().page(request, found)
        if not cursor and "until" in chosen and (cursor := _first_after(log, chosen["until"])):
            end = _end_of_search(log, cursor)
        rows = found.queryset.filter(id__gte=end.id) if end else found.queryset
        listed = paginate(rows, limit=ROWS_PER_PAGE, cursor=cursor)
        if listed.next_cursor or not end or end.timestamp.date() < chosen.get("since", date.min):
            return listed
        found.searched_to = end.timestamp
        return Page(listed.rows, end.id)

    @admin.display(description="When")
    def at(self, entry: Entry) -> Any:
        return format_html("<time>{}</time>", f"{entry.timestamp:%Y-%m-%d %H:%M:%S}")

    @admin.display(description="Action")
    def verb(self, entry: Entry) -> Any:
        return cells.badge(ACTION_NAMES[entry.action])

    @admin.display(description="User")
    def about(self, entry: Any) -> Any:
        return cells.link(Subject, entry.subject_id) or (
            f"{entry.people:,} users" if entry.people else "–"
        )

    @admin.display(description="Details")
    def details(self, entry: Entry) -> Any:
        changes = [f"{name}: {old} → {new}" for name, (old, new) in (entry.changes or {}).items()]
        return cells.excerpt(cells.counts(entry.counts) or ", ".join(changes) or "–")

    def heading(self, entry: Entry) -> str:
        return entry.event

    def facts(self, caller: Caller, entry: Entry) -> dict[str, Any]:
        changes = (entry.changes or {}).items()
        return {
            "When": self.at(entry),
            "Action": self.verb(entry),
            "By": cells.actor(entry),
            "Actor id": entry.actor_id,
            "Agent": cells.link(Agent, entry.agent_id, entry.agent_id),
            "User": cells.link(Subject, entry.subject_id, entry.subject_id),
            "Users": cells.lines(
                cells.link(Subject, each, each) for each in (entry.subject_ids or ())[:1000]
            ),
            "Objects": cells.lines(entry.object_ids),
            "Counts": cells.counts(entry.counts),
            "Changes": cells.lines(f"{name}: {old} → {new}" for name, (old, new) in changes),
        }

    @Button("Export CSV", "export", on_list=True)
    def export(self, request: Any) -> StreamingHttpResponse:
        chosen = self.filters(request, self.rows(request.caller), self)
        if not chosen.is_valid():
            raise Invalid(f"Nothing was exported. Check the filters: {', '.join(chosen.errors)}.")
        audit.retrieved(request.caller, "audit.export")
        name = f"audit-{timezone.now():%Y-%m-%d}.csv"
        return StreamingHttpResponse(
            spreadsheet.stream(chosen.qs),
            content_type="text/csv; charset=utf-8",
            headers={"Content-Disposition": f'attachment; filename="{name}"'},
        )
