"""What concerns all of a person's memory."""

from django.http import HttpResponse, HttpResponseBase

from apps.audit import services as audit
from apps.dashboard.selectors import timeline as timelines
from apps.dashboard.views.people.base import Person, person_page
from apps.dashboard.views.receipts import show_receipt
from apps.privacy import previews
from apps.privacy.services import forget_subject
from apps.transfer import services as transfer
from apps.workspaces.callers import Ability
from apps.workspaces.pages.base import FORM, ROWS_PER_PAGE, PageRequest, cursor_from, go_to, reload
from apps.workspaces.services import set_paused


@person_page(Ability.READ_MEMORY)
def timeline(request: PageRequest, person: Person) -> HttpResponse:
    listed = timelines.timeline(
        person.caller, person.who, limit=ROWS_PER_PAGE, cursor=cursor_from(request)
    )
    ids = [row.id for row in listed.rows]
    audit.retrieved(person.caller, "timeline.read", ids, **person.audit_ids)
    events = [
        (row, row.timestamp, timelines.TOLD_FROM_LOG[row.event])
        if row.sort == "log"
        else (row, row.created_at, "")
        for row in listed.rows
    ]
    return person.render(request, "timeline", tab="timeline", page=listed, events=events)


@person_page(Ability.WRITE_MEMORY, methods=("POST",))
def pause(request: PageRequest, person: Person, paused: bool) -> HttpResponse:
    set_paused(person.caller, person.who, paused)
    return reload(request, person.url("notes"))


@person_page(Ability.READ_MEMORY)
def export(request: PageRequest, person: Person) -> HttpResponseBase:
    return transfer.download(transfer.export_subject(person.caller, person.who))


@person_page(Ability.WRITE_MEMORY, methods=FORM)
def forget(request: PageRequest, person: Person) -> HttpResponse:
    if request.method != "POST":
        counts = previews.of_subject(person.caller, person.who)
        return person.render(request, "dialogs/forget_everything", counts=counts)
    show_receipt(request, forget_subject(person.caller, person.who))
    if person.is_reader:
        return go_to(request, "me:notes")
    return go_to(request, "agent-users", person.who.agent.slug)
