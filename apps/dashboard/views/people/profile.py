from typing import Any
from uuid import UUID

from django import forms
from django.contrib import messages
from django.db.models import QuerySet
from django.http import HttpResponse

from apps.audit import services as audit
from apps.core.errors import NotFound
from apps.dashboard.views.inputs import lines
from apps.dashboard.views.people.base import Person, person_page
from apps.dashboard.views.receipts import show_receipt
from apps.privacy.services import forget_field
from apps.schemas import selectors, services
from apps.schemas.fields import Field, readable
from apps.schemas.models import FieldValue, Progress
from apps.workspaces import access
from apps.workspaces.callers import Ability
from apps.workspaces.pages.base import FORM, PageRequest, go_to, page_from, problems_in, reload
from apps.workspaces.pages.forms import EditForm

NOT_SET = ("", "Not set")


class ValueForm(EditForm, forms.Form):
    """It only collects text. The service reads that as the field's type, and says what is wrong."""

    def __init__(self, data: Any, field: Field, current: Any) -> None:
        shown = "" if current is None else readable(current)
        widget: forms.Widget = forms.TextInput({"dir": "auto"})
        hint = f"Takes {field.takes}. Leave it empty to clear it."
        if field.type == "list":
            widget, shown = forms.Textarea({"rows": 4}), "\n".join(current or ())
            hint = f"One on each line. {hint}"
        elif field.type in ("choice", "boolean"):
            choices = [(each, each) for each in field.choices or ("yes", "no")]
            widget, hint = forms.Select(choices=[NOT_SET, *choices]), ""
        widget.attrs["autofocus"] = True
        super().__init__(data, initial={"value": shown})
        self.is_list = field.type == "list"
        self.fields["value"] = forms.CharField(required=False, widget=widget, help_text=hint)

    def clean_value(self) -> Any:
        text = self.cleaned_data["value"]
        return (lines(text) if self.is_list else text) or None


class ProgressForm(EditForm, forms.Form):
    def __init__(self, data: Any, profile: selectors.Profile) -> None:
        super().__init__(data)
        self.goals = {f"goal{place}": name for place, name in enumerate(profile.schema.goals)}
        if stages := [(stage, stage) for stage in profile.schema.stages]:
            self.fields["stage"] = forms.ChoiceField(
                choices=[NOT_SET, *stages], required=False, initial=profile.stage
            )
        for key, name in self.goals.items():
            self.fields[key] = forms.ChoiceField(
                choices=Progress.Status.choices, label=name, initial=profile.goals.get(name, "open")
            )

    def progress(self) -> dict[str, Any]:
        changed = {name: value or None for name, value in self.changes.items()}
        goals = {name: changed.pop(key) for key, name in self.goals.items() if key in changed}
        return {**changed, "goals": goals}


@person_page(Ability.READ_MEMORY)
def profile(request: PageRequest, person: Person) -> HttpResponse:
    show_private = not person.is_reader or "private" in request.GET
    found = selectors.profile_of(person.caller, person.who, show_private=show_private)
    stored = {row.name: row for row in _values(person)}
    fields = found.schema.by_name
    rows = [(name, fields.get(name), stored.get(name)) for name in {**fields, **stored}]
    public = [(name, field, row) for name, field, row in rows if field and field.is_public]
    shown = rows if show_private else public
    history = selectors.history_of(person.caller, person.who, show_private=show_private)
    listed = page_from(request, history)
    ids = [row.id for _, _, row in shown if row] + [change.id for change in listed.rows]
    audit.retrieved(person.caller, "profile.read", ids + found.progress_ids, **person.audit_ids)
    return person.render(
        request,
        "profile",
        tab="profile",
        profile=found,
        rows=shown,
        has_private=len(public) < len(rows),
        show_private=show_private,
        goals=[(name, found.goals.get(name, "open")) for name in found.schema.goals],
        page=listed,
    )


@person_page(Ability.WRITE_MEMORY, methods=FORM)
def edit_value(request: PageRequest, person: Person) -> HttpResponse:
    found = selectors.profile_of(person.caller, person.who, with_expired=True)
    field = found.schema.by_name.get(request.GET.get("field", ""))
    if field is None or (person.is_reader and not field.is_public):
        raise NotFound("There is no such field.")
    services.record_read(person.caller, found)
    form = ValueForm(request.POST or None, field, found.as_dict()["values"].get(field.name))
    if form.is_valid():
        with problems_in(form):
            if form.changes or not form.is_outdated("value"):  # saving it as it is confirms it
                values = {field.name: form.cleaned_data["value"]}
                services.update_profile(person.caller, person.who, values=values)
            messages.success(request, "Profile saved.")
            return reload(request, person.url("profile"))
    return person.render(request, "dialogs/value", form=form, field=field)


@person_page(Ability.WRITE_MEMORY, methods=FORM)
def forget_value(request: PageRequest, person: Person, value_id: UUID) -> HttpResponse:
    row = access.one(_values(person), id=value_id)
    if request.method == "POST":
        show_receipt(request, forget_field(person.caller, person.who, row.name))
        return go_to(request, person.url("profile"))
    counts = {"profile": 1, "profile_history": row.history.count()}
    return person.render(request, "dialogs/forget_value", name=row.name, counts=counts)


@person_page(Ability.WRITE_MEMORY, methods=FORM)
def edit_progress(request: PageRequest, person: Person) -> HttpResponse:
    found = selectors.profile_of(person.caller, person.who)
    services.record_read(person.caller, found)
    form = ProgressForm(request.POST or None, found)
    if form.is_valid():
        with problems_in(form):
            services.update_profile(person.caller, person.who, **form.progress())
            messages.success(request, "Progress saved.")
            return reload(request, person.url("profile"))
    return person.render(request, "dialogs/progress", form=form)


def _values(person: Person) -> QuerySet[FieldValue]:
    return selectors.values(person.caller).filter(subject=person.subject_id)
