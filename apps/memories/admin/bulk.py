"""What can be done to the notes that are ticked in a list."""

from collections import Counter, defaultdict
from collections.abc import Callable
from typing import Any

from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpResponse
from django.template.defaultfilters import pluralize

from apps.core.errors import Problem, Refused
from apps.dashboard.views.base import ROWS_PER_PAGE
from apps.memories import services
from apps.memories.models import Note
from apps.privacy.services import forget_facts
from apps.workspaces.identities import Identity

FORGETTING = (
    "Forgetting erases the fact wherever it stands: in the note's history and quotes, in the "
    "profile, and in the messages that stated it. To stop serving a note but keep it, retire it."
)


@admin.action(description="Retire")
def retire(notes_admin: Any, request: Any, chosen: QuerySet[Note]) -> None:
    groups = [[note] for note in _one_page(chosen)]
    _apply(request, groups, lambda notes: services.retire_note(request.caller, *notes), "retired")


@admin.action(description="Reactivate")
def reactivate(notes_admin: Any, request: Any, chosen: QuerySet[Note]) -> None:
    groups = [[note] for note in _one_page(chosen)]
    _apply(
        request, groups, lambda notes: services.reactivate_note(request.caller, *notes), "active"
    )


@admin.action(description="Forget…")
def forget(notes_admin: Any, request: Any, chosen: QuerySet[Note]) -> HttpResponse | None:
    notes = _one_page(chosen)
    if not notes:
        messages.warning(request, "Those notes are gone already.")
        return None
    if "confirmed" not in request.POST:
        notes_admin.record_read(request.caller, notes)
        request.back = request.get_full_path()
        ticked = [("_selected_action", note.id) for note in notes]
        return notes_admin.show(
            request,
            "admin/ask.html",
            title=f"Forget {len(notes)} note{pluralize(len(notes))}?",
            says=FORGETTING,
            quotes=[note.text for note in notes],
            hidden=[("action", "forget"), ("confirmed", "yes"), *ticked],
            submit="Forget",
            danger=True,
        )

    def erase(theirs: list[Note]) -> None:
        who = Identity.of(theirs[0].subject)
        forget_facts(request.caller, who, notes=[note.id for note in theirs])

    by_user = defaultdict(list)
    for note in notes:
        by_user[note.subject_id].append(note)
    _apply(request, list(by_user.values()), erase, "forgotten, with a receipt for each user")
    return None


def _one_page(chosen: QuerySet[Note]) -> list[Note]:
    notes = list(chosen[: ROWS_PER_PAGE + 1])
    if len(notes) > ROWS_PER_PAGE:
        raise Refused(f"Choose at most {ROWS_PER_PAGE} notes at a time.")
    return notes


def _apply(
    request: Any, groups: list[list[Note]], change: Callable[[list[Note]], object], outcome: str
) -> None:
    changed = 0
    refusals: Counter[str] = Counter()
    for notes in groups:
        try:
            change(notes)
            changed += len(notes)
        except Problem as problem:
            refusals[problem.detail] += len(notes)
    if changed:
        messages.success(request, f"{changed} note{pluralize(changed, ' is,s are')} {outcome}.")
    for detail, count in refusals.items():
        messages.error(request, f"{count} left unchanged: {detail}")
