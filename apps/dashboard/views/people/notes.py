from uuid import UUID

from django import forms
from django.contrib import messages
from django.db.models import Count, Q, QuerySet
from django.http import HttpResponse

from apps.audit import services as audit
from apps.conversations.selectors import readable_messages
from apps.dashboard.views.inputs import typed
from apps.dashboard.views.people.base import Person, cited_page, person_page
from apps.dashboard.views.receipts import show_receipt
from apps.learning.services import unmerge
from apps.memories import selectors, services, trust
from apps.memories.models import Note
from apps.privacy.services import forget_note
from apps.workspaces import access
from apps.workspaces.callers import Ability
from apps.workspaces.pages.base import FORM, PageRequest, go_to, page_from, problems_in, reload
from apps.workspaces.pages.forms import EditForm, ProseField

MOST_SHOWN = 20  # of a note's quotes, wordings and predecessors
FILTERS = [*Note.Kind.choices, ("pinned", "Pinned")]


class NoteForm(EditForm, forms.Form):
    text = ProseField(
        label="What to remember",
        widget=forms.Textarea({"rows": 4, "autofocus": True, "dir": "auto"}),
    )
    kind = forms.ChoiceField(
        choices=Note.Kind.choices,
        help_text="Preferences and corrections apply to every turn; the rest when relevant.",
    )


@person_page(Ability.READ_MEMORY)
def notes(request: PageRequest, person: Person) -> HttpResponse:
    status = request.GET.get("status") or Note.Status.ACTIVE
    found = _notes(person) if status == "all" else _notes(person).filter(status=status)
    if text := typed(request, "q"):
        found = found.filter(Q(text__icontains=text) | Q(entities__icontains=text))
    if kind := request.GET.get("kind"):
        found = found.filter(pinned=True) if kind == "pinned" else found.filter(kind=kind)
    listed = page_from(request, found)
    trust.attach(listed.rows)
    audit.retrieved(person.caller, "note.list", [it.id for it in listed.rows], **person.audit_ids)
    context = {"status": status, "kinds": FILTERS, "counts": _counts(person)}
    return person.render(request, "notes", tab="notes", page=listed, **context)


@cited_page(Ability.READ_MEMORY)
def memory(request: PageRequest, note_id: UUID) -> HttpResponse:
    known = selectors.notes(request.caller).select_related("superseded_by", "revised_by")
    note = access.one(known, id=note_id)
    person = Person.of(request.caller, note.subject_id)
    trust.attach([note])
    quoted = note.evidence.filter(reworded=False)
    evidence = list(quoted.select_related("feedback").reverse()[:MOST_SHOWN])
    sources = readable_messages(person.caller).select_related("thread")
    said_in = sources.in_bulk([each.message_id for each in evidence if each.message_id])
    earlier = list(note.predecessors.order_by("-id")[:MOST_SHOWN])
    disputes = selectors.contradictions_of(person.caller, person.who).filter(is_open=True)
    rivals = [each.second for each in disputes.filter(first=note)[:MOST_SHOWN]]
    rivals += [each.first for each in disputes.filter(second=note)[:MOST_SHOWN]]
    revised = list(note.may_revise.order_by("-id")[:MOST_SHOWN])
    shown = [
        note,
        note.superseded_by,
        note.revised_by,
        *revised,
        *earlier,
        *rivals,
        *said_in.values(),
    ]
    audit.retrieved(person.caller, "note.read", [it.id for it in shown if it], **person.audit_ids)
    return person.render(
        request,
        "memory",
        tab="notes",
        note=note,
        quotes=[(each, each.message_id and said_in.get(each.message_id)) for each in evidence],
        history=note.history.reverse()[:MOST_SHOWN],
        merged_from=[each for each in earlier if each.merged],
        replaced=[each for each in earlier if not each.merged],
        revised=revised,
        rivals=rivals,
        metadata=note.metadata.items(),
    )


@person_page(Ability.WRITE_MEMORY, methods=FORM)
def add(request: PageRequest, person: Person) -> HttpResponse:
    form = NoteForm(request.POST or None)
    if form.is_valid():
        with problems_in(form):
            _, created = services.write_note(person.caller, person.who, **form.cleaned_data)
            messages.success(request, "Note added." if created else "Already known, and confirmed.")
            return go_to(request, person.url("notes"))
    return person.render(request, "dialogs/note", form=form)


@person_page(Ability.WRITE_MEMORY, methods=FORM)
def edit(request: PageRequest, person: Person, note_id: UUID) -> HttpResponse:
    note = read_note(person, note_id)
    form = NoteForm(request.POST or None, initial={"text": note.text, "kind": note.kind})
    if form.is_valid():
        with problems_in(form):
            services.edit_note(person.caller, note, **form.changes)
            messages.success(request, "Note saved. Its earlier wording stays in its history.")
            return reload(request, person.url("notes"))
    return person.render(request, "dialogs/note", form=form, note=note)


@person_page(Ability.WRITE_MEMORY, methods=("POST",))
def set_status(request: PageRequest, person: Person, note_id: UUID, retire: bool) -> HttpResponse:
    change = services.retire_note if retire else services.reactivate_note
    return _changed(request, person, change(person.caller, read_note(person, note_id)))


@person_page(Ability.WRITE_MEMORY, methods=("POST",))
def pin(request: PageRequest, person: Person, note_id: UUID, pinned: bool) -> HttpResponse:
    note = services.edit_note(person.caller, read_note(person, note_id), pinned=pinned)
    return _changed(request, person, note)


def _changed(request: PageRequest, person: Person, note: Note) -> HttpResponse:
    if not (request.htmx and request.htmx.target == f"note-{note.id}"):
        return go_to(request, "memory", note.id)
    trust.attach([note])
    return person.render(request, "parts/changed_note", note=note, counts=_counts(person))


@person_page(Ability.WRITE_MEMORY, methods=("POST",))
def undo_merge(request: PageRequest, person: Person, note_id: UUID) -> HttpResponse:
    restored = unmerge(person.caller, access.one(_notes(person), id=note_id))
    messages.success(request, f"The merge is undone, and its {len(restored)} notes are back.")
    return go_to(request, person.url("notes"))


@person_page(Ability.WRITE_MEMORY, methods=FORM)
def forget(request: PageRequest, person: Person, note_id: UUID) -> HttpResponse:
    if request.method == "POST":
        note = access.one(_notes(person), id=note_id)
        show_receipt(request, forget_note(person.caller, note))
        return go_to(request, person.url("notes"))
    note = read_note(person, note_id)
    counts = {"notes": 1, "quotes": note.evidence.count(), "note_history": note.history.count()}
    return person.render(request, "dialogs/forget_note", note=note, counts=counts)


def _notes(person: Person) -> QuerySet[Note]:
    # By id, from which the planner can tell a user with very many notes.
    return selectors.notes(person.caller).filter(subject=person.subject_id)


def read_note(person: Person, note_id: UUID) -> Note:
    note = access.one(_notes(person), id=note_id)
    audit.retrieved(person.caller, "note.read", [note.id], **person.audit_ids)
    return note


def _counts(person: Person) -> list[tuple[str, str, int]]:
    counts = dict(_notes(person).values_list("status").annotate(Count("id")))
    return [(value, str(label), counts.get(value, 0)) for value, label in Note.Status.choices]
