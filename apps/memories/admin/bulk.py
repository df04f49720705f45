"""What can be done to the notes that are ticked in a list."""

from collections import Counter
from collections.abc import Callable
from typing import Any

from django.contrib import admin, messages
from django.db.models import QuerySet
from django.template.defaultfilters import pluralize

from apps.core.errors import Problem, Refused
from apps.memories import services
from apps.memories.models import Note
from apps.workspaces.pages.base import ROWS_PER_PAGE


@admin.action(description="Retire")
def retire(notes_admin: Any, request: Any, chosen: QuerySet[Note]) -> None:
    groups = [[note] for note in one_page(chosen)]
    apply(request, groups, lambda notes: services.retire_note(request.caller, *notes), "retired")


@admin.action(description="Reactivate")
def reactivate(notes_admin: Any, request: Any, chosen: QuerySet[Note]) -> None:
    groups = [[note] for note in one_page(chosen)]
    apply(request, groups, lambda notes: services.reactivate_note(request.caller, *notes), "active")


def one_page(chosen: QuerySet[Note]) -> list[Note]:
    notes = list(chosen[: ROWS_PER_PAGE + 1])
    if len(notes) > ROWS_PER_PAGE:
        raise Refused(f"Choose at most {ROWS_PER_PAGE} notes at a time.")
    return notes


def apply(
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
